"""SVM+ on many rows: an interior-point method on a working set of the dual's variables.

Unlike an SVM's, these variables have no upper bound, and most are 0 at the optimum. So each round
solves for a few of them, drops those that came out 0, and adds those whose constraints are violated
most. The rounds are rough while they only search for that set, and exact from then on. The duality
gap of the whole problem says when to stop.
"""

import numpy as np

from lupi.arrays import Array
from lupi.svm.dual import Dual
from lupi.svm.interior import Iterate, minimise
from lupi.svm.problem import TARGET_GAP, PlusProblem, Solution

FIRST_ROWS = 160
MIN_ADDED = 150
# The Hessian takes 8 bytes for each pair of variables: 1.6 GB and 4.6 GB.
ROOMY_VARIABLES, MAX_VARIABLES = 14_000, 24_000
MAX_STEPS = 90  # in one round; a sound one takes 5 to 25
SEARCH_GAP = 1e-2


def solve(problem: PlusProblem, max_iter: int = 2000) -> Solution:
    """Return the solution, or the last iterate after `max_iter` Newton steps in all."""
    dual, chosen = Dual(problem), _first_variables(problem.y)
    searching, start, lowest, iterations = len(chosen) < 2 * dual.n, None, np.inf, 0
    while True:
        hessian = dual.hessian(chosen)
        curvature = max(hessian.diagonal().mean(), 1 / dual.totals[1])
        found, steps, converged = minimise(
            hessian,
            dual.linear[chosen],
            dual.constraints[:, chosen],
            dual.totals,
            SEARCH_GAP if searching else TARGET_GAP,
            min(max_iter - iterations, MAX_STEPS // 3 if start else MAX_STEPS),
            start,
        )
        del hessian  # before the next one is made
        iterations += max(1, steps)
        u = np.zeros(2 * dual.n)
        u[chosen] = found.point
        gradient = dual.gradient(u)
        solution = dual.solution(u, gradient, u.reshape(2, -1).sum(axis=0), iterations)
        if solution.gap <= 10 * TARGET_GAP or iterations >= max_iter:
            return solution
        if not converged and (searching or start):
            searching, start = False, None  # this problem is too ill-conditioned for short cuts
            continue

        surplus = gradient + found.multipliers @ dual.constraints
        noise = max(0.0, -surplus[chosen].min())
        if not searching and -surplus.min() <= 4 * noise:
            return solution
        value, n_violated = u @ (gradient + dual.linear) / 2, int((surplus < -noise).sum())
        # A round that gains nothing drops nothing, or the rounds could go in circles.
        gained = value + (SEARCH_GAP if searching else 1e-6) * abs(value) + 1e-6 < lowest
        kept = chosen[(u * curvature > 10 * surplus)[chosen]] if gained else chosen
        lowest = min(lowest, value)
        searching = searching and gained and n_violated > len(kept) / 20
        chosen = _next_variables(kept, surplus, n_violated, problem.y)
        if converged:
            start = _off_the_boundary(u[chosen], surplus[chosen], found.multipliers)


def _first_variables(y: Array) -> Array:
    """Return both variables of some evenly spaced rows of each class; of few rows, all."""
    if len(y) <= FIRST_ROWS:
        return np.arange(2 * len(y))
    classes = [np.flatnonzero(y == sign) for sign in (-1, 1)]
    rows = np.concatenate([part[:: 1 + 2 * len(part) // FIRST_ROWS] for part in classes])
    return np.sort(np.concatenate([rows, len(y) + rows]))


def _next_variables(kept: Array, surplus: Array, n_violated: int, y: Array) -> Array:
    """Return `kept`, and the other variables whose constraints have the least surplus."""
    room = max(ROOMY_VARIABLES - len(kept), len(kept) // 20)
    wanted = min(max(MIN_ADDED, len(kept) * 2 // 5), 2 * n_violated + MIN_ADDED // 3, room)
    idle = np.setdiff1d(np.arange(len(surplus)), kept)
    # Without an α of each class and a β, the feasible set may have no interior.
    groups = np.flatnonzero(y > 0), np.flatnonzero(y < 0), len(y) + np.arange(len(y))
    anchors = [group[surplus[group].argmin()] for group in groups]
    chosen = np.unique(np.concatenate([kept, idle[np.argsort(surplus[idle])[:wanted]], anchors]))
    if len(chosen) > MAX_VARIABLES:
        raise ValueError(
            f"This problem needs more than {MAX_VARIABLES:,} nonzero multipliers. Raise width or "
            "privileged_width, or fit fewer rows."
        )
    return np.asarray(chosen)


def _off_the_boundary(u: Array, surplus: Array, multipliers: Array) -> Iterate:
    """Return a nearby iterate whose products u·s are all equal, and as large as the violations."""
    violation = max(-surplus.min(), 1e-6)
    u_unit, s_unit = u.mean(), max(np.abs(surplus).mean(), violation / 100)
    product = violation / s_unit / 10
    difference = u / u_unit - np.abs(surplus) / s_unit
    larger = (np.abs(difference) + np.sqrt(difference**2 + 4 * product)) / 2
    point = np.where(difference > 0, larger, product / larger)
    return Iterate(u_unit * point, s_unit * product / point, multipliers)
