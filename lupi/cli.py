"""The `lupi` command. Each subcommand imports what it needs, so that `--help` loads nothing."""

import argparse
import io
import sys
from collections.abc import Sequence

from lupi.auditing.command import add_arguments as add_audit_arguments
from lupi.auditing.predicting.command import add_arguments as add_predict_arguments
from lupi.errors import LupiError, look_up
from lupi_book.commands import add_commands as add_book_commands


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Windows pipe cannot otherwise take "−", and a file's name may not be Unicode.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = _parser().parse_args(arguments)
    try:
        options.command(options)
    except BrokenPipeError:  # as in `lupi claims | head`
        return 1
    except (LupiError, OSError) as error:
        print(f"lupi: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("lupi: interrupted.", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lupi", description="Learning using privileged information: does it work?"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    add_audit_arguments(
        commands.add_parser("audit", help="decide whether privileged columns help on your table")
    )

    add_predict_arguments(
        commands.add_parser("predict", help="score a table with the model that an audit saved")
    )

    data = commands.add_parser("data", help="list the data sets, and download missing files")
    data.add_argument("sets", nargs="*", type=str.lower, metavar="SET", help="default: all")
    data.add_argument("--list", action="store_true", help="download nothing")
    data.set_defaults(command=_data)

    add_book_commands(commands)
    return parser


def _data(options: argparse.Namespace) -> None:
    from lupi.datasets.files import fetch, find
    from lupi.datasets.registry import SOURCES

    failures, width = 0, max(map(len, SOURCES)) + 2
    for name in [look_up(name, SOURCES, "data set") for name in options.sets] or SOURCES:
        source = SOURCES[name]
        if not source.files:
            print(f"{name:{width}}{'generated' if source.draw else 'comes with scikit-learn'}")
        for file in source.files:
            try:
                # A file that needs an account is a failure only if its set was asked for.
                wanted = not options.list and (file.mirrors or options.sets)
                path = fetch(file) if wanted else find(file)
                status = f"present  {path}" if path else f"missing  {file.source}"
            except LupiError as error:
                status = f"FAILED   {error}"
                failures += 1
            print(f"{name:{width}}{file.name:27} {status}", flush=True)
    if failures:
        raise LupiError(f"{failures} of the files cannot be used.")
