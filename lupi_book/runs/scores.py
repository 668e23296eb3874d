"""The one reader of a study's table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lupi.arrays import Array
from lupi.evaluation.evidence import Interval, interval


@dataclass(frozen=True)
class Scores:
    """One column of a study's table, read by arm and seed so that differences are paired.

    Where a seed is scored on several parts, such as tables or blocks of test rows, `parts` names
    their column. `summary` then gets a frame from `by_part`, and else a series from `of`.
    """

    table: pd.DataFrame
    column: str
    parts: str | None = None
    summary: Callable[[Any], Interval] = interval

    def where(self, **values: Any) -> "Scores":
        """Keep the rows that have these values."""
        return replace(self, table=self.table[self._required(values)])

    def has(self, **values: Any) -> bool:
        return bool(self._having(values).any())

    def values(self, axis: str, **values: Any) -> list[Any]:
        """Return the distinct values of a column, in order."""
        return sorted(set(self.table[axis][self._having(values)]))

    def averaged(self) -> "Scores":
        """Keep one mean for each arm and seed."""
        means = self.table.groupby(["seed", "arm"])[[self.column]].mean()
        return Scores(means.reset_index(), self.column)

    def of(self, arm: str, **values: Any) -> "pd.Series[float]":
        """Return an arm's scores, indexed by seed and by any part."""
        scores = self._indexed[self._required({"arm": arm, **values})]
        if not scores.index.is_unique:
            raise LookupError(f"Arm {arm!r} with {values} has several rows a seed: narrow it down.")
        return scores

    def best_of(self, arms: Iterable[str], **values: Any) -> "pd.Series[float]":
        """Return the scores of the arm with the highest mean."""
        return max((self.of(arm, **values) for arm in arms), key=np.mean)

    def by_part(self, arm: str, over: str | None = None, **values: Any) -> pd.DataFrame:
        """Return a row for each seed and a column for each of the arm's parts, less `over`'s."""
        scores = self.of(arm, **values)
        frame = scores.unstack()[scores.index.unique(1)]
        return frame if over is None else frame - self.by_part(over, **values)[frame.columns]

    def mean(self, arm: str, **values: Any) -> Interval:
        return self.summary(self.by_part(arm, **values) if self.parts else self.of(arm, **values))

    def gain(self, arm: str, over: str, **values: Any) -> Interval:
        """Return the paired interval of `arm` minus `over`."""
        if self.parts:
            return self.summary(self.by_part(arm, over, **values))
        return self.summary(self.of(arm, **values) - self.of(over, **values))

    @cached_property
    def _indexed(self) -> "pd.Series[float]":
        return self.table.set_index(["seed", self.parts] if self.parts else "seed")[self.column]

    def _having(self, values: dict[str, Any]) -> Array:
        kept = np.ones(len(self.table), dtype=bool)
        for name, value in values.items():
            kept &= self.table[name].array == value
        return kept

    def _required(self, values: dict[str, Any]) -> Array:
        if not (kept := self._having(values)).any():
            raise LookupError(f"The table has no rows with {values}.")
        return kept
