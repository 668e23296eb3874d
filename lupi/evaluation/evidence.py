"""Intervals, and verdicts from them, for the book, the audit and `compare` alike.

Failing to show a thing is `inconclusive`, never its opposite.
"""

from collections.abc import Sequence, Sized
from dataclasses import astuple, dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

LEVEL = 0.95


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
    return format(number, spec.replace(".", "z.")).replace("-", "−")


def bonferroni(tried: int) -> float:
    """Return the level at which so many intervals all hold, with the usual confidence."""
    return 1 - (1 - LEVEL) / tried


class Overlap(NamedTuple):
    """How far repeated splits of one table are from independent.

    `test_share` is test rows over training rows, and `groups` counts the groups that are tested.
    """

    test_share: float = 0.0
    groups: int | None = None

    def counted(self, sample: Sized) -> int:
        return min(len(sample), self.groups or len(sample))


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
    quantile = stdtrit(overlap.counted(sample) - 1, (1 + level) / 2)
    mean, half = float(sample.mean()), float(quantile * standard_error(sample, overlap))
    return Interval(mean, mean - half, mean + half)


def standard_error(values: ArrayLike, overlap: Overlap) -> float:
    sample = np.asarray(values, dtype=float)
    return float(np.sqrt((1 / overlap.counted(sample) + overlap.test_share) * sample.var(ddof=1)))


class Verdict(StrEnum):
    """On a statement, in the order in which one part's verdict overrules another's."""

    REFUTED = "refuted"
    NOT_RUN = "not run"
    INCONCLUSIVE = "inconclusive"
    EXPLAINED = "explained"
    REPRODUCED = "reproduced"


def all_of(*parts: Verdict) -> Verdict:
    """A claim made of parts is as weak as its weakest."""
    return min(parts, key=list(Verdict).index)


def any_of(*parts: Verdict) -> Verdict:
    """A claim that needs one case is as strong as its strongest."""
    return max(parts, key=list(Verdict).index)


def exceeds(effect: Interval, threshold: float = 0.0) -> Verdict:
    """Judge "the effect is above `threshold`"."""
    return _decide(shown=effect.low > threshold, fails=effect.high <= threshold)


def all_exceed(samples: Sequence[ArrayLike], threshold: float) -> Verdict:
    """Judge "every sample's mean is above `threshold`".

    Among many intervals some miss by chance, so one that refutes must be Bonferroni's.
    """
    strict = bonferroni(len(samples))
    return _decide(
        shown=all(interval(sample).low > threshold for sample in samples),
        fails=any(interval(sample, strict).high <= threshold for sample in samples),
    )


def negligible(effect: Interval, margin: float) -> Verdict:
    """Judge "there is no difference": the whole interval must lie within ±`margin`."""
    return _decide(
        shown=-margin <= effect.low and effect.high <= margin,
        fails=effect.low > margin or effect.high < -margin,
    )


def matches(ours: Interval, published: float, tolerance: float) -> Verdict:
    """Judge a published mean: ours must lie within `tolerance` of it."""
    return _decide(
        shown=abs(ours.mean - published) <= tolerance,
        fails=ours.low > published + tolerance or ours.high < published - tolerance,
    )


def explained_by(figure: Verdict, other_cause: Verdict) -> Verdict:
    """A figure that reproduces is `explained` once a control has shown another cause."""
    return Verdict.EXPLAINED if figure == other_cause == Verdict.REPRODUCED else figure


def _decide(shown: bool, fails: bool) -> Verdict:
    if shown:
        return Verdict.REPRODUCED
    return Verdict.REFUTED if fails else Verdict.INCONCLUSIVE


def holds(verdict: Verdict) -> bool:
    return verdict == Verdict.REPRODUCED


def outcome(gain: Interval, margin: float, can_rule_out: bool = True) -> str:
    """Say whether one arm is "better" than another, "worse", the "same", or that is "unclear"."""
    if holds(negligible(gain, margin)):
        return "same" if can_rule_out else "unclear"
    return "better" if holds(exceeds(gain)) else "worse" if holds(exceeds(-gain)) else "unclear"


def method_verdict(over_twin: str, over_placebos: str, a_placebo_gains: bool) -> str:
    """Return one of the five verdicts on a method, from the `outcome` of its comparisons."""
    if over_twin != "better":
        return {"same": "no_gain", "worse": "harm"}.get(over_twin, "inconclusive")
    if over_placebos == "better":
        return "transfer"
    return "method_effect" if a_placebo_gains else "inconclusive"
