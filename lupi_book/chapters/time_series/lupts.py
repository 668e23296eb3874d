"""LuPTS: learning using privileged time series, after Karlsson et al. (2022).

`steps` holds a matrix for each time step, with a row for each series. The first is x.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.linalg import lstsq

from lupi.arrays import Array

# A full set of dummies is exactly collinear. Rounding must not pass for one more direction.
RANK_TOLERANCE = 1e-10


def shortest_fit(inputs: Array, targets: Array) -> Array:
    """Return the least-squares weights, and the shortest ones if several fit equally well."""
    return np.asarray(lstsq(inputs, targets, RANK_TOLERANCE, lapack_driver="gelsy")[0])


def fit_with_intercept(inputs: Array, y: Array) -> tuple[Array, float]:
    centre = inputs.mean(axis=0)
    weights = shortest_fit(inputs - centre, y - y.mean())
    return weights, float(y.mean() - centre @ weights)


def carried_back(steps: Sequence[Array], weights: Array) -> Array:
    """Turn weights on the last step into weights on the first, one regression at a time.

    A regression is linear in its targets. So going backwards needs one column of targets a step,
    where the product of the fitted transitions would need a whole matrix.
    """
    for later, earlier in pairwise(reversed(steps)):
        weights = shortest_fit(earlier, later @ weights)
    return weights


def lupts(steps: Sequence[Array], y: Array) -> Array:
    """Return the weights on x, with no intercept. On x alone, this is least squares."""
    return carried_back(steps, shortest_fit(steps[-1], y))


def steps_of(x: Array, z: Array) -> list[Array]:
    """Return x and then each step of z, which is (rows, steps, columns) or a single step."""
    return [x, *z.reshape(len(x), -1, x.shape[1]).swapaxes(0, 1)]
