"""The best that any rule can do on the spiral."""

import numpy as np
from scipy import stats

from lupi.datasets.spiral import CLASSES


def best_accuracy(noise: float) -> float:
    """Return the accuracy of the best rule on x, which picks the nearest arm at that radius."""
    turns, half_gap = 2 * np.pi * np.arange(-5, 6), np.pi / CLASSES
    below = stats.norm(scale=noise).cdf
    return float(np.sum(below(turns + half_gap) - below(turns - half_gap)))
