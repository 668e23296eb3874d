"""Reading the study `gain-maps`: gains in points of AUC."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lupi.evaluation.evidence import Interval, interval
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
        """Return the largest gain over the best model of x, of these arms at any size."""
        gains = [
            interval(self.scores.of(arm, n=n) - self.best_ordinary(n))
            for arm in arms
            for n in self.values("n", arm)
        ]
        return max(gains, key=lambda gain: gain.mean)

    def placebo_over_twin(self, n: float, m: float) -> Interval:
        better = max((self.scores.of(arm, n=n, m=m) for arm in PLACEBOS), key=np.mean)
        return interval(better - self.twin(n))

    def labels_to_match(self, n: float, m: float) -> float:
        """Return the labels with which the best model of x equals the student, or ∞ if none do."""
        sizes = self.values("n", "no_pi")
        curve = np.maximum.accumulate([self.best_ordinary(size).mean() for size in sizes])
        wanted = self.student(n, m).mean()
        return float(np.exp(np.interp(wanted, curve, np.log(sizes), right=np.inf)))
