"""The ordinary SVM, with a cost for each row.

On few rows our active-set method solves it, and on many scikit-learn's SVC. That keeps its kernel
in single precision, so where w = 0 is optimal it may never reach the tolerance, and needs a limit.
"""

import numpy as np
from sklearn.svm import SVC

from lupi.arrays import Array
from lupi.svm.kernels import Kernel
from lupi.svm.problem import TARGET_GAP, Expansion, Solution

FEW_ROWS = 500
TOLERANCE = 1e-6  # of the margins
MAX_ROUNDS, MAX_SVC_STEPS = 2000, 10**7
# A multiplier within this share of the largest from a bound is at that bound.
ROUNDING = 1e-9

# The multipliers, the intercept, and the iterations taken.
Found = tuple[Array, float, int]


def solve(x: Array, y: Array, costs: Array | float, kernel: Kernel) -> Solution:
    """Minimise ½‖w‖² + Σ costs[i] · max(0, 1 − y[i] f(x[i])), for y of ±1."""
    costs = np.broadcast_to(costs, len(y)).astype(np.float64)
    # SVC drops rows of weight 0 itself, but then numbers its support vectors without them.
    used, alpha = np.flatnonzero(costs), np.zeros(len(y))
    given = x[used].astype(np.float64), y[used].astype(np.float64), costs[used], kernel
    found = _by_active_set(*given) if len(used) <= FEW_ROWS else None
    alpha[used], intercept, iterations = found or _by_svc(*given)

    decision = Expansion(kernel, x, alpha * y, intercept)
    margins = y * decision(x)
    norm = alpha @ (margins - y * decision.intercept) / 2
    primal = float(norm + costs @ np.maximum(0, 1 - margins))
    gap = abs(1 - (alpha.sum() - norm) / primal)
    return Solution(decision, None, alpha, costs - alpha, primal, gap, iterations)


def _by_active_set(x: Array, y: Array, costs: Array, kernel: Kernel) -> Found | None:
    """Return None unless the result meets the conditions on which SVC stops."""
    from lupi.svm import active_set  # numba is slow to import, and prediction needs none

    signed = kernel.signed(x, y)
    penalty = max(signed.trace() / len(y), 1 / costs.sum())
    alpha, gradient = np.zeros(len(y)), np.empty(len(y))
    programme = active_set.Programme(signed, signed, 1.0, y, costs, penalty)
    point = active_set.Point(alpha, gradient, np.empty(0))
    rounds = active_set.minimise(programme, point, TARGET_GAP, MAX_ROUNDS)

    # Each row bounds the intercept. Where that leaves it a range, SVC too takes the middle.
    near = ROUNDING * np.minimum(alpha.max(), costs)
    may_rise, may_fall = alpha < costs - near, alpha > near
    on_margin = -y * gradient
    lowest = on_margin[np.where(y > 0, may_rise, may_fall)].max(initial=-np.inf)
    highest = on_margin[np.where(y > 0, may_fall, may_rise)].min(initial=np.inf)
    if -np.inf < lowest - highest <= TOLERANCE and abs(alpha @ y) <= ROUNDING * alpha.sum():
        return alpha, float(lowest + highest) / 2, max(1, rounds)
    return None


def _by_svc(x: Array, y: Array, costs: Array, kernel: Kernel) -> Found:
    machine = SVC(C=1, tol=TOLERANCE, max_iter=MAX_SVC_STEPS, **kernel.svc_arguments())
    machine.fit(x - kernel.origin, y, sample_weight=costs)
    alpha = np.zeros(len(y))
    alpha[machine.support_] = np.abs(machine.dual_coef_[0])
    return alpha, float(machine.intercept_[0]), int(machine.n_iter_[0])
