"""Verdicts on published statements, from intervals.

Failing to show a thing is `inconclusive`, never its opposite.
"""

from collections.abc import Sequence
from enum import StrEnum

from numpy.typing import ArrayLike

from lupi.evaluation.evidence import Interval, bonferroni, interval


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
