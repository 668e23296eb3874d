"""The audit as text. This, the figure and the report all read `AuditResult.to_dict()`."""

import textwrap
from typing import Any

import pandas as pd

from lupi.auditing.deciding.answers import ABOUT_THE_METHODS, HEADLINES
from lupi.auditing.deciding.rule import UNDECIDED
from lupi.auditing.names import label
from lupi.auditing.report import write_up
from lupi.auditing.report.advice import headline
from lupi.errors import listed, quoted
from lupi.evaluation.evidence import LEVEL, Interval, bonferroni
from lupi.evaluation.gains import digits
from lupi.evaluation.placebos import REAL, Arm
from lupi.evaluation.result import GAINS

MAX_PRINTED_COLUMNS = 30


def summary(result: dict[str, Any]) -> str:
    notes = [f"Note: {note}" for note in result["notes"] if note not in result["warnings"]]
    read_as = [f"  {name}: {how}" for name, how in result["setup"].get("columns", {}).items()]
    more = ["  The report and the JSON list the rest."] * (len(read_as) > MAX_PRINTED_COLUMNS)
    return "\n\n".join(
        [
            *(_wrapped(f"Warning: {warning}") for warning in result["warnings"]),
            *(_decision(result) if result["decision"] else []),
            *([_aligned(shown_z_columns(result))] if result["z_columns"] else []),
            *(_methods(result) if result["methods"] else []),
            "\n".join(map(_wrapped, [basis(result), *notes])),
            "\n".join(["How the columns were read:", *read_as[:MAX_PRINTED_COLUMNS], *more]),
        ]
    )


def shown_z_columns(result: dict[str, Any]) -> pd.DataFrame:
    spec = digits(result["setup"]["margin"])
    keep = "keep for now" if result["decision"] == UNDECIDED else "keep"
    return pd.DataFrame(
        {
            "Column of z": row["column"],
            "Advice": keep if row["keep"] else "can be dropped",
            "Its gain alone": f"{Interval(row['alone'], row['low'], row['high']):+{spec}}",
        }
        for row in result["z_columns"]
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
    setup, tried = result["setup"], len(result["methods"])
    task = f"{len(setup['classes'])} classes" if setup["classes"] else "regression"
    levels = f" The method's intervals are of {LEVEL:.0%}." * (tried == 1)
    if tried > 1:
        levels = (
            f" The methods' intervals are of {100 * bonferroni(tried):.3g}% each, so that all "
            f"{tried} hold together at {LEVEL:.0%}."
        )
    return (
        f"Target {quoted(setup['target'])} ({task}), {write_up.counts(setup)}. "
        f"Scores are {setup['metric']} on "
        f"{setup['folds']} folds, and the intervals allow for their overlap. The margin, below "
        f"which a gain does not count, is {setup['margin']:g}.{levels}"
    )


def _decision(result: dict[str, Any]) -> list[str]:
    decision, advice, setup = result["decision"], result["advice"], result["setup"]
    paragraphs = [
        f"Decision: {decision}. {headline(result)}",
        advice["reason"],
        f"Next step: {advice['next_step']}",
        f"The audit's model is {setup['model']}.",
    ]
    if report := result["model_report"]:
        most = listed([row["column"] for row in report["drivers"][:3]])
        paragraphs[-1] += f" It scores {write_up.score(result)}, and leans most on {most}."
    return list(map(_wrapped, paragraphs))


def _methods(result: dict[str, Any]) -> list[str]:
    questions = [
        f"{number}. {question}\n{_wrapped(answer, '   ')}"
        for number, (question, answer) in enumerate(result["answers"].items(), 1)
    ]
    verdict = f"Verdict: {result['verdict']}. {HEADLINES[result['verdict']]}"
    return [
        *[_wrapped(ABOUT_THE_METHODS)] * bool(result["decision"]),
        _wrapped(verdict),
        "\n".join(questions),
        _aligned(shown_table(result)),
    ]


def _aligned(cells: pd.DataFrame) -> str:
    widths = [max(len(name), cells[name].str.len().max()) for name in cells.columns]
    lines = [list(cells.columns), *cells.to_numpy()]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 100, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
