"""Mehrotra's predictor-corrector interior-point method, for a dense convex quadratic programme."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dgemm

from lupi.arrays import Array
from lupi.svm.cholesky import ShiftedMatrix

TO_BOUNDARY = 0.995
# Past the point where rounding rules, further steps only make the iterate worse.
PATIENCE = 3
# Single precision is good enough for the steps down to a gap of this.
ROUGH_GAP = 1e-4
NEAR_GAP = 1e-7  # a round that rounding stops here has still found its solution
ROUGH_SIZE = 11_000  # it needs half as much memory again


class Iterate(NamedTuple):
    point: Array
    bound_multipliers: Array
    multipliers: Array  # of the equality constraints


def minimise(
    hessian: Array,
    linear: Array,
    constraints: Array,
    totals: Array,
    gap: float,
    max_iter: int,
    start: Iterate | None = None,
) -> tuple[Iterate, int, bool]:
    """Minimise ½ uᵀ·hessian·u + linear·u subject to constraints·u = totals and u ≥ 0.

    There are two constraints, and the last one fixes the sum of u. This stops at a relative duality
    gap of `gap`, or where rounding allows no better. `hessian` is in Fortran order and is
    overwritten. The result is the best iterate, the number of steps, and whether it got near.
    """
    size = len(linear)
    # This adds a constant on the feasible set. Off it, it keeps the Newton system well posed.
    penalty = 1 / totals[-1]
    dgemm(penalty, constraints.T, constraints, 1.0, hessian, overwrite_c=1)
    is_rough = (gap >= ROUGH_GAP or start is not None) and size <= ROUGH_SIZE
    matrix = ShiftedMatrix(hessian, is_rough)

    # u and its multipliers s share an array, as most steps treat them alike.
    pair = np.empty((2, size))
    u, s = pair
    if start:
        u[:], s[:], multipliers = start
    else:
        u[:], multipliers = totals[-1] / size, np.zeros(2)
        s[:] = max(1.0, np.abs(matrix.times(u) + linear).mean())
    multipliers = multipliers - penalty * totals
    best, best_error, waited = Iterate(u, s, multipliers), np.inf, 0
    for iteration in range(max_iter + 1):
        curvature = matrix.times(u)
        reduced = curvature + linear + multipliers @ constraints
        shortfall = totals - constraints @ u
        complementarity = u @ s
        residual = np.abs(reduced - s).max() * totals[-1] + np.abs(shortfall).sum()
        error = complementarity + residual
        if error < best_error:
            best, best_error, waited = Iterate(u.copy(), s.copy(), multipliers), error, 0
        elif complementarity < residual:
            waited += 1
        objective = u @ (curvature / 2 + linear) - penalty * totals @ totals / 2
        allowed = gap * abs(objective)
        is_rounding = not is_rough and 100 * complementarity < min(residual, allowed)
        if error <= allowed or is_rounding or waited == PATIENCE or iteration == max_iter:
            break
        if is_rough and gap < ROUGH_GAP and (waited or error <= ROUGH_GAP * abs(objective)):
            is_rough, waited, matrix = False, 0, ShiftedMatrix(hessian, rough=False)

        matrix.factorise(s / u)
        step, multiplier_step = _newton_step(matrix, constraints, pair, reduced, shortfall)
        length = min(1.0, TO_BOUNDARY * _longest(pair, step))
        pair += length * step
        multipliers = multipliers + length * multiplier_step
    is_near = bool(best_error <= max(gap, NEAR_GAP) * abs(objective))
    return best._replace(multipliers=best.multipliers + penalty * totals), iteration, is_near


def _newton_step(
    matrix: ShiftedMatrix, constraints: Array, pair: Array, reduced: Array, shortfall: Array
) -> tuple[Array, Array]:
    """Return the steps of (u, s) and of the multipliers: a prediction, then its correction."""
    u, s = pair
    across = np.array([matrix.solve(row) for row in constraints]).T
    (a, b), (_, d) = constraints @ across
    inverse = np.array([[d, -b], [-b, a]]) / (a * d - b * b)
    step = np.empty_like(pair)

    def aim(products: Array | float) -> Array:
        """Fill in the step after which u·s equals `products`, to first order."""
        pull = products / u
        free = matrix.solve(pull - reduced)
        multiplier_step = inverse @ (constraints @ free - shortfall)
        step[0] = free - across @ multiplier_step
        step[1] = pull - s - s / u * step[0]
        return np.asarray(multiplier_step)

    aim(0.0)
    reached = pair + min(1.0, _longest(pair, step)) * step
    now = u @ s
    centring = (reached[0] @ reached[1] / now) ** 3
    return step, aim(centring * now / len(u) - step[0] * step[1])


def _longest(pair: Array, step: Array) -> float:
    """Return how many times `step` can be taken before an entry of `pair` reaches 0."""
    return 1 / max(1e-12, -float((step / pair).min()))
