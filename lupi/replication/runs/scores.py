"""Reading a study's table by arm and seed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lupi.arrays import Array
from lupi.evaluation.evidence import Interval, interval


@dataclass(frozen=True)
class Scores:
    """One column of a study's table, read as one value a seed so that differences are paired."""

    table: pd.DataFrame
    column: str

    def where(self, **values: Any) -> "Scores":
        """Keep the rows that have these values."""
        return Scores(self.table[self._having(values)], self.column)

    def of(self, arm: str, **values: Any) -> "pd.Series[float]":
        """Return an arm's scores, indexed by seed."""
        scores = self._by_seed[self._having({"arm": arm, **values})]
        if not scores.index.is_unique:
            raise LookupError(f"Arm {arm!r} with {values} has several rows a seed: narrow it down.")
        return scores

    def mean(self, arm: str, **values: Any) -> Interval:
        return interval(self.of(arm, **values))

    def gain(self, arm: str, over: str, **values: Any) -> Interval:
        """Return the paired interval of `arm` minus `over`."""
        return interval(self.of(arm, **values) - self.of(over, **values))

    @cached_property
    def _by_seed(self) -> "pd.Series[float]":
        return self.table[self.column].set_axis(self.table["seed"])

    def _having(self, values: dict[str, Any]) -> Array:
        kept = np.ones(len(self.table), dtype=bool)
        for name, value in values.items():
            kept &= self.table[name].array == value
        if not kept.any():
            raise LookupError(f"The table has no rows with {values}.")
        return kept
