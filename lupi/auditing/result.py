"""What an audit returns."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import pandas as pd

from lupi.auditing.report.summary import summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 1


@dataclass(frozen=True, repr=False, eq=False)
class AuditResult:
    """The answers of `audit`. Print it for a summary; a notebook shows the whole report.

    Attributes
    ----------
    decision : str
        "use_z", "skip_z" or "undecided".
    advice : dict
        The decision's `reason` and `next_step` in words, and their numbers: the scores on held-out
        labels `with_z`, and of the best ordinary model (the `rival`) `without_z`; the expected
        `gain`, between `low` and `high`, and whether it was `judged_by_unlabelled` rows too; its
        `worth_in_labels`; the further `labels_to_settle` it; and the `gain_from_unlabelled` rows in
        a trial with fewer labels. The last three are None where they do not apply.
    z_columns : DataFrame or None
        A row for each column of z: whether to `keep` it, and its gain over the twin `alone`,
        between `low` and `high`.
    verdict : str
        On the methods of `table`: "transfer", "method_effect", "no_gain", "harm" or "inconclusive".
        A quick audit tries none, and has None here, no `answers` and an empty `table`.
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
        The model to use, fitted to all rows that the audit used. Print it to see which it is. Its
        `predict` takes the columns of X.
    model_report : dict
        That model on held-out rows: its `score`, between `low` and `high`, beside those of
        `guessing` and of a `perfect` model; and from so many `rows`, lists of its `calibration`, of
        `thresholds` for the `event` or sizes of `errors`, and of the columns that are `drivers`.
    notes : list of str
        What was left out or subsampled, and any doubts.
    warnings : tuple of str
        Those notes that may make the scores meaningless. They head the report.
    setup : dict
        The `task`, `target`, `classes`, the columns of `x` and `z`, the numbers of `labelled_rows`,
        `unlabelled_rows`, `groups` and `folds`, the `event` with its `event_rows` and
        `event_groups`, the `metric`, `margin` and `seed`, the `model`'s name, the `date` and lupi's
        `version`, how each of the `columns` was read, and whether the rows are `in_time`, have
        `late_labels` or are `weighted`.
    """

    verdict: str | None
    answers: dict[str, str]
    table: pd.DataFrame
    scores: pd.DataFrame
    learning_curve: pd.DataFrame | None
    model: Any
    notes: list[str]
    setup: dict[str, Any]
    warnings: tuple[str, ...]
    decision: str | None
    advice: dict[str, Any] | None
    z_columns: pd.DataFrame | None
    model_report: dict[str, Any] | None

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An earlier lupi saved fewer of the attributes."""
        vars(self).update({field.name: None for field in fields(self)} | {"warnings": ()} | state)

    def plot(self) -> "Figure":
        """Draw each method's gain and its placebos', and any learning curve; if quick, z's gain."""
        import matplotlib.pyplot as plt

        from lupi.auditing.report.figure import draw

        return draw(self.to_dict(), plt.figure())

    def to_html(self, *, table: str | None = None, saved: Any = None) -> str:
        """Return the report as one page that needs no other file.

        It names the `table`, and the file in which the model is `saved`, if you give them.
        """
        from lupi.auditing.report.html import render

        return render(self.to_dict(), whole_page=True, table=table, saved=saved)

    def to_dict(self) -> dict[str, Any]:
        """Return what `lupi audit --json` prints: all of the above but the model and the folds."""
        means = self.scores.groupby(["model", "given"], sort=False)["score"].mean().reset_index()
        curve, z = self.learning_curve, self.z_columns
        return {
            "format": FORMAT,
            "decision": self.decision,
            "advice": self.advice,
            "z_columns": None if z is None else z.reset_index().to_dict("records"),
            "model_report": self.model_report,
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
        from lupi.auditing.report.html import render

        return render(self.to_dict(), whole_page=False)

    def __repr__(self) -> str:
        return summary(self.to_dict())
