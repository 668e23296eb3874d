"""Intervals, and verdicts from them, for the book, the audit and `compare` alike.

Failing to show a thing is `inconclusive`, never its opposite.
"""

import re
from collections.abc import Sized
from dataclasses import astuple, dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

LEVEL = 0.95
# Under a drift, consecutive blocks are alike, and tell as little of their spread as three would.
DEGREES_IN_TIME = 2


@dataclass(frozen=True)
class Interval:
    """A mean with its confidence interval. A format such as `:+.3f` applies to all three."""

    mean: float
    low: float
    high: float

    def __neg__(self) -> "Interval":
        return Interval(-self.mean, -self.high, -self.low)

    def __format__(self, spec: str) -> str:
        mean, low, high = (typeset(value, spec or ".3f") for value in astuple(self))
        return f"{mean} [{low}, {high}]"


def typeset(number: float, spec: str) -> str:
    """Format a number with a true minus sign, and never as "−0.000"."""
    return format(number, re.sub(r",?\.", r"z\g<0>", spec)).replace("-", "−")


def bonferroni(tried: int) -> float:
    """Return the level at which so many intervals all hold, with the usual confidence."""
    return 1 - (1 - LEVEL) / tried


class Overlap(NamedTuple):
    """How far repeated splits of one table are from independent.

    `test_share` is test rows over training rows, and `groups` counts the groups that are tested.
    """

    test_share: float = 0.0
    groups: int | None = None
    is_in_time: bool = False

    def counted(self, sample: Sized) -> int:
        return min(len(sample), self.groups or len(sample))

    def degrees(self, sample: Sized) -> int:
        return min(self.counted(sample) - 1, DEGREES_IN_TIME if self.is_in_time else len(sample))


INDEPENDENT = Overlap()


def interval(values: ArrayLike, level: float = LEVEL, overlap: Overlap = INDEPENDENT) -> Interval:
    """Return Student's t interval for a mean; with an `overlap`, Nadeau and Bengio's.

    Folds share rows, so their scores are correlated and the plain interval is too short. However
    many folds are made of a few groups, they count for no more than those do.
    """
    sample = np.asarray(values, dtype=float)
    if len(sample) < 2 or not np.isfinite(sample).all():
        raise ValueError(
            "An interval needs two or more finite values; a difference needs both arms for "
            f"every seed. Got {np.isfinite(sample).sum()} finite values of {len(sample)}."
        )
    error = standard_error(sample, overlap)
    return around(float(sample.mean()), error, overlap.degrees(sample), level)


def around(mean: float, error: float, degrees: int, level: float = LEVEL) -> Interval:
    half = float(stdtrit(degrees, (1 + level) / 2) * error)
    return Interval(mean, mean - half, mean + half)


def standard_error(values: ArrayLike, overlap: Overlap) -> float:
    sample = np.asarray(values, dtype=float)
    return float(np.sqrt((1 / overlap.counted(sample) + overlap.test_share) * sample.var(ddof=1)))


def outcome(gain: Interval, margin: float, can_rule_out: bool = True) -> str:
    """Say whether one arm is "better" than another, "worse", the "same", or that is "unclear"."""
    if -margin <= gain.low and gain.high <= margin:
        return "same" if can_rule_out else "unclear"
    return "better" if gain.low > 0 else "worse" if gain.high < 0 else "unclear"


def method_verdict(over_twin: str, over_placebos: str, a_placebo_gains: bool) -> str:
    """Return one of the five verdicts on a method, from the `outcome` of its comparisons."""
    if over_twin != "better":
        return {"same": "no_gain", "worse": "harm"}.get(over_twin, "inconclusive")
    if over_placebos == "better":
        return "transfer"
    return "method_effect" if a_placebo_gains else "inconclusive"
