"""The audit as text. This, the figure and the report all read `AuditResult.to_dict()`."""

import textwrap
from typing import Any

import pandas as pd

from lupi.auditing.names import label
from lupi.auditing.words import HEADLINES
from lupi.evaluation.evidence import LEVEL, Interval
from lupi.evaluation.gains import digits
from lupi.evaluation.placebos import REAL, Arm
from lupi.evaluation.result import GAINS

MAX_PRINTED_COLUMNS = 30


def summary(result: dict[str, Any]) -> str:
    questions = [
        f"{number}. {question}\n{_wrapped(answer, '   ')}"
        for number, (question, answer) in enumerate(result["answers"].items(), 1)
    ]
    cells = shown_table(result)
    widths = [max(len(name), cells[name].str.len().max()) for name in cells.columns]
    lines = [
        "  ".join(map(str.ljust, line, widths)).rstrip()
        for line in [list(cells.columns), *cells.to_numpy()]
    ]
    notes = [f"Note: {note}" for note in result["notes"] if note not in result["warnings"]]
    read_as = [f"  {name}: {how}" for name, how in result["setup"].get("columns", {}).items()]
    more = ["  The report and the JSON list the rest."] * (len(read_as) > MAX_PRINTED_COLUMNS)
    return "\n\n".join(
        [
            *(_wrapped(f"Warning: {warning}") for warning in result["warnings"]),
            _wrapped(f"Verdict: {result['verdict']}. {HEADLINES[result['verdict']]}"),
            "\n".join(questions),
            "\n".join(lines),
            "\n".join(map(_wrapped, [basis(result), *notes])),
            "\n".join(["How the columns were read:", *read_as[:MAX_PRINTED_COLUMNS], *more]),
        ]
    )


def shown_table(result: dict[str, Any]) -> pd.DataFrame:
    spec = digits(result["setup"]["margin"])
    return pd.DataFrame(
        {"Method": label(Arm(row["method"], REAL)), "Verdict": row["verdict"]}
        | {
            title: f"{Interval(*map(row.get, names)):+{spec}}"
            for title, names in GAINS.items()
            if names[0] in row
        }
        for row in result["methods"]
    )


def basis(result: dict[str, Any]) -> str:
    setup = result["setup"]
    task = f"{len(setup['classes'])} classes" if setup["classes"] else "regression"
    return (
        f"Target {setup['target']!r} ({task}), {setup['labelled_rows']:,} labelled rows and "
        f"{setup['unlabelled_rows']:,} unlabelled. Scores are {setup['metric']} on "
        f"{setup['folds']} folds; an interval within the margin, ±{setup['margin']:g}, is no gain. "
        f"The methods' {LEVEL:.0%} intervals allow for overlapping folds and for the "
        f"{len(result['methods'])} tried."
    )


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 100, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
