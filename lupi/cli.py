"""The `lupi` command. Each subcommand imports what it needs, so that `--help` loads nothing."""

import argparse
import io
import json
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

from lupi.auditing.command import add_arguments as add_audit_arguments
from lupi.auditing.predict_command import add_arguments as add_predict_arguments
from lupi.errors import LupiError, look_up
from lupi.replication.benchmark.command import add_arguments as add_benchmark_arguments
from lupi.replication.studies import STUDIES, load_study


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

    data = commands.add_parser("data", help="list the data sets, and download missing files")
    data.add_argument("sets", nargs="*", type=str.lower, metavar="SET", help="default: all")
    data.add_argument("--list", action="store_true", help="download nothing")
    data.set_defaults(command=_data)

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
    return parser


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
    from lupi.replication.claims import scoreboard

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
    from lupi.replication.runs.batches import check_device
    from lupi.replication.runs.results import RECORDS, USER_RESULTS, result_paths
    from lupi.replication.runs.runner import run_study

    study = load_study(options.study)
    settings = study.settings.override(dict(options.set))
    if options.settings:
        print("\n".join(f"{name}={text}" for name, text in settings.as_text().items()))
        return
    if options.record and settings != study.settings:
        raise LupiError("A record uses the study's own settings: drop --set, or use --out.")
    if options.out and (out := options.out.resolve()).exists() and out.samefile(RECORDS):
        raise LupiError("Only --record writes to the package's records.")
    folder = RECORDS if options.record else options.out or USER_RESULTS
    replace = options.replace or options.record
    if options.scheduler is None:  # the workers may have a device that this machine lacks
        check_device(options.device)
    with cluster(options.scheduler):
        result = run_study(
            study, settings, folder, device=options.device, jobs=options.jobs, replace=replace
        )
    table, provenance = result_paths(study.name, folder)
    print(f"{len(result.table):,} rows are in {table}, and their provenance in {provenance.name}.")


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


def _book(options: argparse.Namespace) -> None:
    try:
        from lupi.replication.book.build import build
    except ModuleNotFoundError as error:
        raise LupiError(
            f'The book needs {error.name}. In a clone of lupi, run pip install ".[book]".'
        ) from error

    front_page = build(
        options.out, options.mode, options.device, options.repository, jobs=options.jobs
    )
    print(f"The book is built. Open {front_page.resolve().as_uri()}")
