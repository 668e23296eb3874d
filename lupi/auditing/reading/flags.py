"""The flags that say how to read a file, for `lupi audit` and `lupi predict`."""

import argparse


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    file = parser.add_argument_group("where the file is ambiguous")
    file.add_argument("--encoding", help="if not UTF-8, UTF-16 or Windows-1252")
    file.add_argument("--sheet", help="the workbook's sheet")
    file.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="'.' or ','")
    file.add_argument("--date-order", choices=("day-first", "month-first"))
