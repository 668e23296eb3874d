"""How fast an error falls with the number of rows, at its worst over a family of problems."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from lupi.arrays import Array
from lupi.evaluation.evidence import LEVEL, Interval, interval
from lupi.seeds import stream


def worst_case(errors: Array) -> list[Interval]:
    """Return each size's mean error on its hardest problem. `errors` is (seed, size, problem)."""
    hardest = errors.mean(axis=0).argmax(axis=1)
    return [interval(errors[:, size, problem]) for size, problem in enumerate(hardest)]


def slope(errors: Array, sizes: Sequence[int]) -> Interval:
    """Return the slope of log worst-case error on log n, with a bootstrap interval over seeds.

    A slope of −1 is a rate of 1/n. For one problem, give `errors` a last axis of length 1.
    """

    def fitted(seeds: Array) -> float:
        worst = errors[seeds].mean(axis=0).max(axis=1)
        if not (worst > 0).all():
            raise ValueError("An error of 0 has no logarithm, so it has no slope.")
        return float(np.polyfit(np.log(sizes), np.log(worst), 1)[0])

    seeds, rng = np.arange(len(errors)), stream(0, "bootstrap")
    value = fitted(seeds)
    draws = [fitted(rng.choice(seeds, len(seeds))) for _ in range(400)]
    half = float(stats.norm.ppf((1 + LEVEL) / 2) * np.std(draws, ddof=1))
    return Interval(value, value - half, value + half)
