"""`lupi audit`: its flags, and how a file's columns become what is audited."""

import argparse
import csv
import json
import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lupi.auditing.reading.flags import add_file_arguments
from lupi.errors import LupiError, quoted
from lupi.methods.registry import METHODS
from lupi.storage import check_outputs, write_atomically

if TYPE_CHECKING:
    from lupi.auditing.preparing.problem import Problem

ByName = dict[str, list[str]]
MAY_BE_FEATURES = (("--time", "--features"), ("--weights", "--features"))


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
    roles.add_argument(
        "--label-delay", metavar="SPAN", help="how late labels come: 180d, or in --time's units"
    )
    roles.add_argument("--weights", metavar="COL", help="how much each row counts")

    test = parser.add_argument_group("the test")
    test.add_argument("--quick", action="store_true", help="decide, and try no other method")
    test.add_argument(
        "--task", type=str.lower, choices=("auto", "classification", "regression"), default="auto"
    )
    test.add_argument(
        "--methods", metavar="NAME,NAME", type=_split, help=f"some of {', '.join(METHODS)}"
    )
    test.add_argument("--metric", type=str.lower, help="a scikit-learn scorer's name (AUC or R²)")
    test.add_argument(
        "--margin", type=float, help="a gain too small to want (0.01, for AUC and R²)"
    )
    test.add_argument("--folds", dest="cv", metavar="N", type=int, help="folds in each repeat (5)")
    test.add_argument("--tune", action="store_true", help="tune every model on inner folds; slow")
    test.add_argument("--learning-curve", action="store_true", help="ask what more labels would do")
    test.add_argument("--z-columns", action="store_true", help="ask which columns of z to keep")
    test.add_argument("--seed", type=int, default=0, help="(%(default)s)")
    parallelism = test.add_mutually_exclusive_group()
    parallelism.add_argument(
        "--jobs", dest="n_jobs", metavar="N", type=int, help="processes (the cores, up to 4)"
    )
    parallelism.add_argument("--scheduler", metavar="ADDRESS", help="compute on this Dask cluster")

    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print JSON in place of the summary")
    output.add_argument("--report", type=Path, metavar="FILE", help="also write one HTML page")
    output.add_argument(
        "--save", type=Path, metavar="FILE", help="save the model, for lupi predict"
    )

    add_file_arguments(parser)
    parser.set_defaults(command=run, progress=True)


def run(options: argparse.Namespace) -> None:
    check_outputs({"--report": options.report, "--save": options.save}, {"table": options.table})

    from lupi.auditing import workers

    trains_tram_here = not (options.quick or options.methods or options.scheduler)
    with_torch = trains_tram_here and not METHODS["tram"].lacks_torch
    with workers.starting(1 if options.scheduler else options.n_jobs, with_torch):
        import pyarrow

        from lupi.auditing.examine import Options, examine
        from lupi.auditing.predicting.saving import save_model
        from lupi.evaluation.cluster import cluster

        asked, problem = Options.among(vars(options)), _read(options)
        pyarrow.default_memory_pool().release_unused()  # the raw text was larger than the table
    with cluster(options.scheduler):
        result = examine(problem, asked)
    with ExitStack() as outputs:  # a full disk or a closed pipe must not stop the others
        outputs.callback(print, json.dumps(result.to_dict(), indent=2) if options.json else result)
        if options.report:
            page = partial(result.to_html, table=options.table.name, saved=options.save)
            outputs.callback(
                lambda: write_atomically(options.report, page().encode(errors="replace"))
            )
        if options.save:
            save_model(result.model, options.save)
            print(f"The model is in {options.save}. Use it with lupi predict.", file=sys.stderr)


def _read(options: argparse.Namespace) -> "Problem":
    from lupi.auditing.columns import label_columns
    from lupi.auditing.preparing.problem import read_problem
    from lupi.auditing.reading.columns import LABELS, Reading, as_spelled
    from lupi.auditing.reading.table import read_table
    from lupi.encoding.cells import CellError

    cells = read_table(
        options.table, encoding=options.encoding, sheet=options.sheet, decimal=options.decimal
    )
    known, notes = list(cells.columns), cells.attrs.pop("notes")
    roles = _roles(options, known)
    modelled = [*roles["--target"], *roles["--features"], *roles["--privileged"]]
    codes = _codes(options.missing, known, modelled, cells.attrs.get("decimal"))
    day_first = options.date_order and options.date_order == "day-first"
    readings = dict.fromkeys(known, Reading(None, options.decimal, day_first))
    spelled = _columns(options.categorical, known)
    readings |= dict.fromkeys(set(label_columns(cells)) - set(spelled), Reading(LABELS))
    for name in spelled:
        cells[name] = as_spelled(cells[name])
    parts = {flag: cells[names] if names else None for flag, names in roles.items()}
    try:
        problem = read_problem(
            parts["--features"],
            parts["--target"],
            parts["--privileged"],
            task=options.task,
            groups=parts["--groups"],
            time=parts["--time"],
            seed=options.seed,
            missing={name: codes[name] for name in modelled if name in codes},
            readings=readings,
            label_delay=options.label_delay,
            sample_weight=parts["--weights"],
        )
    except LupiError as error:  # without its advice for Python
        raise error.__cause__ if isinstance(error.__cause__, CellError) else error from None
    return replace(problem, notes=(*notes, *problem.notes))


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


def _roles(options: argparse.Namespace, known: list[str]) -> dict[str, list[str]]:
    from lupi.auditing.reading.columns import find_column

    roles = {
        f"--{flag}": [find_column(name, known)] if (name := getattr(options, flag)) else []
        for flag in ("target", "groups", "time", "weights")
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
            if first != flag and (first, flag) not in MAY_BE_FEATURES:
                raise LupiError(f"Column {quoted(name)} is in both {first} and {flag}.")
    del roles["--ignore"]
    roles["--features"] = roles["--features"] or [name for name in known if name not in taken]
    if not roles["--features"]:
        raise LupiError("No column is left to predict from.")
    return roles


def _split(text: str) -> list[str]:
    return next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))


def _columns(lists: Sequence[str], known: list[str]) -> list[str]:
    """Return the named columns in the table's order. A name with a comma is quoted, or alone."""
    from lupi.auditing.reading.columns import find_column

    whole = {name.casefold() for name in known}
    names = [
        name
        for text in lists
        for name in ([text] if text.strip().casefold() in whole else _split(text))
    ]
    found = {find_column(name, known) for name in names if name.strip()}
    return [name for name in known if name in found]
