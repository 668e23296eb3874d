"""`lupi audit`: its flags, and how a file's columns become the arguments of `audit`."""

import argparse
import json
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lupi.errors import LupiError
from lupi.methods.registry import METHODS

if TYPE_CHECKING:
    import pandas as pd

ByName = dict[str, list[str]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, help="CSV or TSV (maybe compressed), Excel or Parquet")
    roles = parser.add_argument_group("columns")
    roles.add_argument(
        "--target", required=True, metavar="COL", help="what to predict; empty in unlabelled rows"
    )
    names = partial(roles.add_argument, action="append", default=[], metavar="COL,COL")
    names("--privileged", required=True, help="z: known in training only")
    names("--features", help="x: known at prediction (all other columns)")
    names("--ignore", help="leave these out")
    names("--categorical", help="read these as labels, exactly as they are spelled")
    names("--missing", metavar="[COL=]CODE,CODE", help="codes for a missing cell, such as -999")
    # argparse would take -999,-1 for a flag.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    roles.add_argument("--groups", metavar="COL", help="keep rows that share this in one fold")
    roles.add_argument("--time", metavar="COL", help="train on earlier rows, test on later ones")

    test = parser.add_argument_group("the test")
    test.add_argument(
        "--task", type=str.lower, choices=("auto", "classification", "regression"), default="auto"
    )
    test.add_argument("--methods", metavar="NAME,NAME", help=f"some of {', '.join(METHODS)}")
    test.add_argument("--metric", type=str.lower, help="a scikit-learn scorer's name (AUC or R²)")
    test.add_argument("--margin", type=float, help="a negligible gain (0.01, for AUC and R²)")
    test.add_argument("--folds", type=int, help="folds in each repeat (5)")
    test.add_argument("--tune", action="store_true", help="tune every model on inner folds; slow")
    test.add_argument("--learning-curve", action="store_true", help="ask what more labels would do")
    test.add_argument("--seed", type=int, default=0, help="(%(default)s)")
    parallelism = test.add_mutually_exclusive_group()
    parallelism.add_argument("--jobs", type=int, help="processes (the cores, up to 4)")
    parallelism.add_argument("--scheduler", metavar="ADDRESS", help="compute on this Dask cluster")

    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print JSON in place of the summary")
    output.add_argument("--report", type=Path, metavar="FILE", help="also write one HTML page")

    file = parser.add_argument_group("where the file is ambiguous")
    file.add_argument("--encoding", help="if not UTF-8, UTF-16 or Windows-1252")
    file.add_argument("--sheet", help="the workbook's sheet")
    file.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="'.' or ','")
    file.add_argument("--date-order", choices=("day-first", "month-first"))
    parser.set_defaults(command=run)


def run(options: argparse.Namespace) -> None:
    import pyarrow

    _check_report(options.report, options.table)
    table, roles, codes, notes = _read(options)
    pyarrow.default_memory_pool().release_unused()  # the raw text took more memory than the table
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)

    from lupi.auditing.names import cautions
    from lupi.auditing.run import audit
    from lupi.evaluation.cluster import cluster
    from lupi.storage import write_atomically

    with cluster(options.scheduler):
        result = audit(
            table[roles["--features"]],
            table[roles["--target"]],
            table[roles["--privileged"]],
            task=options.task,
            methods=options.methods and options.methods.split(","),
            metric=options.metric,
            margin=options.margin,
            cv=options.folds,
            groups=table[roles["--groups"]] if options.groups else None,
            time=table[roles["--time"]] if options.time else None,
            missing=codes,
            tune=options.tune,
            learning_curve=options.learning_curve,
            seed=options.seed,
            n_jobs=options.jobs,
            progress=True,
        )
    warnings = (*cautions(notes), *result.warnings)
    result = replace(result, notes=[*map(str, notes), *result.notes], warnings=warnings)
    try:  # a full disk must not stop the printing, nor a closed pipe the report
        if options.report:
            write_atomically(options.report, result.to_html().encode())
    finally:
        print(json.dumps(result.to_dict(), indent=2) if options.json else result)


def _read(options: argparse.Namespace) -> tuple["pd.DataFrame", ByName, ByName, list[str]]:
    """Return the typed columns in use, their names by flag, their missing codes, and notes."""
    from lupi.auditing.leaks import why_identifier
    from lupi.auditing.reading.columns import as_spelled, typed
    from lupi.auditing.reading.doubts import doubts
    from lupi.auditing.reading.missing import without_codes
    from lupi.auditing.reading.table import read_table

    cells = read_table(
        options.table, encoding=options.encoding, sheet=options.sheet, decimal=options.decimal
    )
    known, notes = list(cells.columns), cells.attrs.pop("notes")
    roles = _roles(options, known)
    modelled = [*roles["--target"], *roles["--features"], *roles["--privileged"]]
    codes = _codes(options.missing, known, modelled, cells.attrs.get("decimal"))
    cells = without_codes(cells, codes)
    labels = [*cells.select_dtypes("category").columns, *roles["--groups"]]
    spelled = _columns(options.categorical, known)
    for name in spelled:
        cells[name] = as_spelled(cells[name])
    table = typed(
        cells[list(dict.fromkeys(name for names in roles.values() for name in names))],
        categorical=[name for name in labels if name not in spelled],
        day_first=options.date_order and options.date_order == "day-first",
        decimal=options.decimal,
    )
    kept = [name for name in modelled if not why_identifier(table[name])]
    codes = {name: column_codes for name, column_codes in codes.items() if name in modelled}
    return table, roles, codes, notes + doubts(cells, table[kept])


def _codes(flags: list[str], known: list[str], modelled: list[str], decimal: str | None) -> ByName:
    """Return each column's codes. A flag's text counts both whole and split at its commas."""
    from lupi.auditing.reading.columns import find_column

    codes: dict[str, list[str]] = {}
    for text in flags:
        column, listed = re.findall(r"^(?:(.*\w.*)=)?(.*)", text)[0]
        if re.fullmatch(r"-?\d+,\d+" if decimal == "," else r"-?\d+,0\d+", listed):
            raise LupiError(
                f"--missing {listed} could be one code or two. Write a number with no comma, as "
                "in -99.5, and give the flag once for each code."
            )
        for name in [find_column(column, known)] if column else modelled:
            codes.setdefault(name, []).extend([listed, *listed.split(",")])
    return codes


def _check_report(report: Path | None, table: Path) -> None:
    if report is None:
        return
    if report.is_dir() or not report.parent.is_dir():
        raise LupiError(f"--report needs a file's name in a folder that exists, got {report}.")
    if report.exists() and table.exists() and report.samefile(table):
        raise LupiError("--report names the table itself. Choose another file.")


def _roles(options: argparse.Namespace, known: list[str]) -> dict[str, list[str]]:
    from lupi.auditing.reading.columns import find_column

    roles = {
        f"--{flag}": [find_column(name, known)] if (name := getattr(options, flag)) else []
        for flag in ("target", "groups", "time")
    }
    for flag in ("privileged", "features", "ignore"):
        roles[f"--{flag}"] = _columns(getattr(options, flag), known)
    for flag in ("--target", "--privileged"):
        if not roles[flag]:
            raise LupiError(f"{flag} names no column.")
    taken: dict[str, str] = {}
    for flag, names in roles.items():
        for name in names:
            first = taken.setdefault(name, flag)
            if first != flag and (first, flag) != ("--time", "--features"):
                raise LupiError(f"Column {name!r} is in both {first} and {flag}.")
    del roles["--ignore"]
    roles["--features"] = roles["--features"] or [name for name in known if name not in taken]
    if not roles["--features"]:
        raise LupiError("No column is left to predict from.")
    return roles


def _columns(lists: Sequence[str], known: list[str]) -> list[str]:
    """Return the named columns in the table's order. A name with a comma needs a flag to itself."""
    from lupi.auditing.reading.columns import find_column

    whole = {name.casefold() for name in known}
    names = [
        name
        for text in lists
        for name in ([text] if text.strip().casefold() in whole else text.split(","))
    ]
    found = {find_column(name, known) for name in names if name.strip()}
    return [name for name in known if name in found]
