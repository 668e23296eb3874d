"""Reading the study `gain-maps`: gains in points of AUC, and their maps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lupi.evaluation.evidence import Interval, interval, typeset
from lupi.replication.runs.scores import Scores

ORDINARY = ("no_pi", "logistic_l2", "logistic_strong", "boosting")
PLACEBOS = ("shuffled", "self")
# The arms of `gain-controls`, whose rows may share a table with the maps'.
OTHER_TEACHERS = ("student_z", "student_sparse")
WITHOUT_Z = ("self_training", "components_1", "components_2", "components_4")


@dataclass(frozen=True)
class GainMap:
    """One task's scores. n rows have labels, and m do not."""

    scores: Scores

    @classmethod
    def of(cls, table: pd.DataFrame, task: str) -> "GainMap":
        return cls(Scores(table.assign(auc=100 * table["auc"]), "auc").where(task=task))

    def values(self, axis: str, arm: str = "student") -> list[float]:
        return sorted(set(self.scores.where(arm=arm).table[axis]))

    def student(self, n: float, m: float, quality: float = 1) -> "pd.Series[float]":
        return self.scores.of("student", n=n, m=m, quality=quality)

    def twin(self, n: float) -> "pd.Series[float]":
        return self.scores.of("no_pi", n=n)

    def best_ordinary(self, n: float) -> "pd.Series[float]":
        return max((self.scores.of(arm, n=n) for arm in ORDINARY), key=np.mean)

    def over_twin(self, n: float, m: float, quality: float = 1) -> Interval:
        return interval(self.student(n, m, quality) - self.twin(n))

    def over_best(self, n: float, m: float) -> Interval:
        return interval(self.student(n, m) - self.best_ordinary(n))

    def best_of(self, arms: Sequence[str]) -> Interval:
        """Return the largest lead over the best model of x, of these arms at any size."""
        leads = [
            interval(self.scores.of(arm, n=n) - self.best_ordinary(n))
            for arm in arms
            for n in self.values("n", arm)
        ]
        return max(leads, key=lambda lead: lead.mean)

    def placebo_over_twin(self, n: float, m: float) -> Interval:
        better = max((self.scores.of(arm, n=n, m=m) for arm in PLACEBOS), key=np.mean)
        return interval(better - self.twin(n))

    def labels_to_match(self, n: float, m: float) -> float:
        """Return the labels with which the best model of x equals the student, or ∞ if none do."""
        sizes = self.values("n", "no_pi")
        curve = np.maximum.accumulate([self.best_ordinary(size).mean() for size in sizes])
        wanted = self.student(n, m).mean()
        return float(np.exp(np.interp(wanted, curve, np.log(sizes), right=np.inf)))

    def draw(self, ax: Axes, gain: Callable[[float, float], Interval], limit: float) -> None:
        """Colour each cell by its gain, up to ±`limit`. Bold where the interval excludes 0."""
        labelled, unlabelled = self.values("n"), self.values("m")
        cells = [[gain(n, m) for n in labelled] for m in unlabelled]
        means = [[cell.mean for cell in row] for row in cells]
        ax.imshow(means, cmap="RdBu", vmin=-limit, vmax=limit, origin="lower", aspect="auto")
        for y, row in enumerate(cells):
            for x, cell in enumerate(row):
                clear = (cell.low > 0 or cell.high < 0) and round(cell.mean, 1) != 0
                ax.text(
                    x,
                    y,
                    typeset(cell.mean, ".1f"),
                    color="white" if abs(cell.mean) > 0.6 * limit else "black",
                    weight="bold" if clear else "normal",
                    size=8,
                    ha="center",
                    va="center",
                )
        ax.set_xticks(range(len(labelled)), [f"{n:,.0f}" for n in labelled])
        ax.set_yticks(range(len(unlabelled)), [f"{m:,.0f}" for m in unlabelled])
        ax.grid(False)
