"""The book's part of the `lupi` command. Each subcommand imports what it needs."""

import argparse
import json
import textwrap
from pathlib import Path
from typing import Any

from lupi.errors import LupiError
from lupi_book.chapters.natural_tables.command import add_arguments as add_benchmark_arguments
from lupi_book.contents import STUDIES, load_study, records_of


def add_commands(commands: Any) -> None:
    add_benchmark_arguments(
        commands.add_parser("benchmark", help="put your estimator beside ours on natural tables")
    )

    claims = commands.add_parser("claims", help="print the published claims and their verdicts")
    claims.add_argument("--json", action="store_true", help="print a JSON list")
    claims.set_defaults(command=_claims)

    run = commands.add_parser(
        "run",
        help="run a study; the same command resumes one that was cut off",
        epilog="studies:\n" + "\n".join(f"  {name:20}{what}" for name, what in STUDIES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    run.add_argument("study", type=str.lower, choices=STUDIES, metavar="STUDY")
    run.add_argument(
        "--set",
        action="extend",
        nargs="+",
        default=[],
        type=_override,
        metavar="NAME=VALUE",
        help="override settings, as in --set seeds=5 sizes=200,500",
    )
    run.add_argument("--settings", action="store_true", help="print the settings and stop")
    where = run.add_mutually_exclusive_group()
    where.add_argument("--out", type=Path, help="folder (lupi-results)")
    where.add_argument("--record", action="store_true", help="replace the package's own record")
    run.add_argument("--replace", action="store_true", help="discard the folder's earlier result")
    spread = run.add_mutually_exclusive_group()
    spread.add_argument("--jobs", type=_positive, default=1, help="processes (%(default)s)")
    spread.add_argument("--scheduler", metavar="ADDRESS", help="compute on this Dask cluster")
    run.set_defaults(command=_run)

    book = commands.add_parser("book", help="run the chapters and build the HTML book")
    book.add_argument("--out", type=Path, default=Path("_build"), help="folder (%(default)s)")
    book.add_argument(
        "--mode",
        choices=("check", "quick", "full"),
        default="check",
        help="re-check the records (the default), draw a small run of each study beside them, "
        "or compute every study into lupi-results",
    )
    book.add_argument(
        "--repository",
        metavar="URL",
        help="the GitHub address for the Colab buttons (that of GitHub Actions, or the git remote)",
    )
    book.add_argument(
        "--jobs", type=_positive, help="processes (one for each core; in full mode, one in all)"
    )
    book.set_defaults(command=_book)

    for command in (run, book):
        command.add_argument("--device", default="auto", help="auto (the default), cpu or cuda")


def _override(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name.strip().lower().replace("-", "_"), value.strip().lower()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _claims(options: argparse.Namespace) -> None:
    from lupi_book.claims.scoreboard import scoreboard

    entries = scoreboard()
    if options.json:
        print(json.dumps(entries, indent=2))
        return
    for entry in entries:
        print(f"{entry['verdict'].upper():14}{entry['id']}  ({entry['source']})")
        labels = ("statement", "quote", "published", "measured", "departure")
        for label in filter(entry.get, labels):
            head = f"  {label:12}"
            print(textwrap.fill(entry[label], 100, initial_indent=head, subsequent_indent=" " * 14))
        print()


def _run(options: argparse.Namespace) -> None:
    from lupi.evaluation.cluster import cluster
    from lupi_book.runs.batches import check_device
    from lupi_book.runs.results import USER_RESULTS, result_paths
    from lupi_book.runs.runner import run_study

    study = load_study(options.study)
    settings = study.settings.override(dict(options.set))
    if options.settings:
        print("\n".join(f"{name}={text}" for name, text in settings.as_text().items()))
        return
    if options.record and settings != study.settings:
        raise LupiError("A record uses the study's own settings: drop --set, or use --out.")
    is_there = options.out and (out := options.out.resolve()).exists()
    if is_there and any(out.samefile(records_of(name)) for name in STUDIES):
        raise LupiError("Only --record writes to the package's records.")
    folder = records_of(study.name) if options.record else options.out or USER_RESULTS
    replace = options.replace or options.record
    if options.scheduler is None:  # the workers may have a device that this machine lacks
        check_device(options.device)
    with cluster(options.scheduler):
        result = run_study(
            study, settings, folder, device=options.device, jobs=options.jobs, replace=replace
        )
    table, provenance = result_paths(study.name, folder)
    print(f"{len(result.table):,} rows are in {table}, and their provenance in {provenance.name}.")


def _book(options: argparse.Namespace) -> None:
    try:
        from lupi_book.site.build import build
    except ModuleNotFoundError as error:
        raise LupiError(
            f'The book needs {error.name}. In a clone of lupi, run pip install ".[book]".'
        ) from error

    front_page = build(
        options.out, options.mode, options.device, options.repository, jobs=options.jobs
    )
    print(f"The book is built. Open {front_page.resolve().as_uri()}")
