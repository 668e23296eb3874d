"""What an audit returns."""

import textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from lupi.auditing.names import REAL_Z, label
from lupi.auditing.words import HEADLINES, digits
from lupi.evidence.intervals import LEVEL, Interval

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 1
MOST_PRINTED_COLUMNS = 30


@dataclass(frozen=True, repr=False, eq=False)
class AuditResult:
    """The answers of `audit`. Print it for a summary; a notebook shows the whole report.

    Attributes
    ----------
    verdict : str
        "transfer", "method_effect", "no_gain", "harm" or "inconclusive".
    answers : dict
        Each question, with its answer in words.
    table : DataFrame
        A row for each method: its `verdict` and `score`; its `effect` over its twin, between `low`
        and `high`; its closest `placebo`, and `over_placebo`, between `over_placebo_low` and
        `over_placebo_high`.
    scores : DataFrame
        Every fold's `score`, by `model` and by what it was `given`.
    learning_curve : DataFrame or None
        The mean `score` by `model` and number of training `labels`.
    model : estimator
        The best of the ordinary models and of the methods that showed transfer, fitted to all rows
        that the audit used. Its `predict` takes the columns of X; an SVM has no `predict_proba`.
        Its score on the folds is a little optimistic, since the same folds chose it.
    notes : list of str
        What was left out or subsampled, and any doubts.
    warnings : tuple of str
        Those notes that may make the scores meaningless. They head the report.
    setup : dict
        The `task`, `target`, `classes`, the columns of `x` and `z`, the numbers of `labelled_rows`,
        `unlabelled_rows` and `folds`, the `metric`, `margin` and `seed`, the `model`'s name, and
        how each of the `columns` was read.
    """

    verdict: str
    answers: dict[str, str]
    table: pd.DataFrame
    scores: pd.DataFrame
    learning_curve: pd.DataFrame | None
    model: Any
    notes: list[str]
    setup: dict[str, Any]
    warnings: tuple[str, ...] = ()

    def plot(self) -> "Figure":
        """Draw each method's gain with z and with its placebos, and any learning curve."""
        import matplotlib.pyplot as plt

        from lupi.auditing.figure import draw

        return draw(self, plt.figure())

    def to_html(self) -> str:
        """Return the report as one page that needs no other file."""
        from lupi.auditing.report import render

        return render(self, whole_page=True)

    def to_dict(self) -> dict[str, Any]:
        """Return what `lupi audit --json` prints: all of the above but the model and the folds."""
        means = self.scores.groupby(["model", "given"], sort=False)["score"].mean().reset_index()
        curve = self.learning_curve
        return {
            "format": FORMAT,
            "verdict": self.verdict,
            "warnings": list(self.warnings),
            "answers": self.answers,
            "methods": self.table.reset_index().to_dict("records"),
            "scores": means.to_dict("records"),
            "learning_curve": None if curve is None else curve.to_dict("records"),
            "notes": self.notes,
            "setup": self.setup,
        }

    def _repr_html_(self) -> str:
        from lupi.auditing.report import render

        return render(self, whole_page=False)

    def __repr__(self) -> str:
        def wrapped(text: str, indent: str = "") -> str:
            return textwrap.fill(
                text, 100, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
            )

        questions = [
            f"{number}. {question}\n{wrapped(answer, '   ')}"
            for number, (question, answer) in enumerate(self.answers.items(), 1)
        ]
        cells = shown_table(self)
        widths = [max(len(name), cells[name].str.len().max()) for name in cells.columns]
        lines = [
            "  ".join(map(str.ljust, line, widths)).rstrip()
            for line in [list(cells.columns), *cells.to_numpy()]
        ]
        notes = [note for note in self.notes if note not in self.warnings]
        read_as = [f"  {name}: {how}" for name, how in self.setup.get("columns", {}).items()]
        more = ["  The report and the JSON list the rest."] * (len(read_as) > MOST_PRINTED_COLUMNS)
        return "\n\n".join(
            [
                *(wrapped(f"Warning: {warning}") for warning in self.warnings),
                wrapped(f"Verdict: {self.verdict}. {HEADLINES[self.verdict]}"),
                "\n".join(questions),
                "\n".join(lines),
                "\n".join(map(wrapped, [basis(self), *(f"Note: {note}" for note in notes)])),
                "\n".join(["How the columns were read:", *read_as[:MOST_PRINTED_COLUMNS], *more]),
            ]
        )


def shown_table(result: AuditResult) -> pd.DataFrame:
    def gain(row: pd.Series, *names: str) -> str:
        return f"{Interval(*row[list(names)]):+{digits(result.setup['margin'])}}"

    return pd.DataFrame(
        {
            "Method": label((str(name), REAL_Z)),
            "Verdict": row["verdict"],
            "Over its twin": gain(row, "effect", "low", "high"),
            "Over its closest placebo": gain(
                row, "over_placebo", "over_placebo_low", "over_placebo_high"
            ),
        }
        for name, row in result.table.iterrows()
    )


def basis(result: AuditResult) -> str:
    setup = result.setup
    task = f"{len(setup['classes'])} classes" if setup["classes"] else "regression"
    return (
        f"Target {setup['target']!r} ({task}), {setup['labelled_rows']:,} labelled rows and "
        f"{setup['unlabelled_rows']:,} unlabelled. Scores are {setup['metric']} on "
        f"{setup['folds']} folds; an interval within the margin, ±{setup['margin']:g}, is no gain. "
        f"The methods' {LEVEL:.0%} intervals allow for overlapping folds and for the "
        f"{len(result.table)} tried."
    )
