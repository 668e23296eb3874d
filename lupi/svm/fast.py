"""The fast SVM+ solver: an active-set method on few rows, an interior-point method on many."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lupi.arrays import Array
from lupi.svm import working_set
from lupi.svm.dual import Dual
from lupi.svm.problem import TARGET_GAP, PlusProblem, Solution

# Past this, both whole kernel matrices cost more than they save.
FEW_ROWS = 2000
# The active-set method's result is kept if it is this near to the optimum, and to feasible.
TRUSTED_GAP, TRUSTED_SHORTFALL = 1e-6, 1e-9
STIFF = 100  # the C/γ past which α + β needs its offset


def solve(problem: PlusProblem, max_iter: int = 2000) -> Solution:
    """Return the solution, or the last iterate after `max_iter` iterations in all."""
    return solve_grid(problem, [(problem.C, problem.gamma)], max_iter)[0]


def solve_grid(
    problem: PlusProblem, pairs: Sequence[tuple[float, float]], max_iter: int = 2000
) -> list[Solution]:
    """Return the solution at each (C, γ). On few rows, they share kernels and starting points."""
    # Which multipliers are 0 depends mostly on C/γ, so neighbours in this order start well.
    order = sorted(set(pairs), key=lambda pair: (round(np.log(pair[0] / pair[1]), 6), pair[0]))
    problems = [replace(problem, C=float(C), gamma=float(gamma)) for C, gamma in order]
    if len(problem.y) <= FEW_ROWS:
        solutions = list(_along(problems, max_iter))
    else:
        solutions = [working_set.solve(each, max_iter) for each in problems]
    return [solutions[order.index(pair)] for pair in pairs]


def _along(problems: Sequence[PlusProblem], max_iter: int) -> Iterator[Solution]:
    from lupi.svm import active_set  # numba is slow to import, and prediction needs none

    y = problems[0].y
    signed, centred, means = _kernel_matrices(problems[0])
    corner, limits = np.zeros(2 * len(y)), np.full(2 * len(y), np.inf)
    corner[[y.argmax(), y.argmin()]] = 0.5  # one α of each class
    shares = corner
    for problem in problems:
        dual = Dual(problem, means)
        total = dual.totals[1]
        penalty = max((signed.trace() + centred.trace() / problem.gamma) / len(y), 1 / total)
        offset = problem.C if STIFF * problem.gamma < problem.C else 0.0
        programme = active_set.Programme(
            signed, centred, problem.gamma, dual.constraints[0], limits, penalty, offset
        )
        u = total * shares
        point = active_set.Point(u, np.empty_like(u), u.reshape(2, -1).sum(axis=0) - offset)
        rounds = max(1, active_set.minimise(programme, point, TARGET_GAP, max_iter))
        solution = dual.solution(*point, rounds)
        is_feasible = np.abs(dual.constraints @ u - dual.totals).max() <= TRUSTED_SHORTFALL * total
        if is_feasible and (solution.gap <= TRUSTED_GAP or rounds == max_iter):
            shares = u / total
        else:
            other, shares = working_set.solve(problem, max(1, max_iter - rounds)), corner
            if not (is_feasible and solution.gap < other.gap):
                solution = replace(other, iterations=rounds + other.iterations)
        yield solution


def _kernel_matrices(problem: PlusProblem) -> tuple[Array, Array, Array]:
    """Return K times yyᵀ, the centred K*, and the means of K*'s rows."""
    centred = problem.privileged_kernel(problem.z, problem.z)
    means = centred.mean(axis=0)
    centred -= means
    centred -= (means - means.mean())[:, None]
    return problem.kernel.signed(problem.x, problem.y), centred, means
