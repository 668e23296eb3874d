"""A generalisation bound that falls as 1/n where the loss has little variance."""

import numpy as np

CONFIDENCE = 0.95


def gap_bound(variance: float, n: int, bits: int) -> float:
    """Bound how far the mean of a loss in [0, 1] over `n` rows lies from its expectation.

    This is Bernstein's inequality, with a union bound over the 2^`bits` models that can be stored.
    So it holds, with probability `CONFIDENCE`, for the model that was trained on those rows too.
    """
    size = bits * np.log(2) + np.log(2 / (1 - CONFIDENCE))
    return float(np.sqrt(2 * variance * size / n) + 2 * size / (3 * n))
