"""The reference SVM+ solver: the paper's primal problem, handed to cvxpy as it is written."""

from typing import Any

import numpy as np

from lupi.arrays import Array
from lupi.errors import needing
from lupi.svm.problem import Expansion, PlusProblem, Solution

with needing("cvxpy"):
    import cvxpy as cp


def primal(x: Array, z: Array, y: Array, C: float, gamma: float) -> Any:
    """Return the SVM+ problem for features x and z, and labels y of ±1."""
    w, b = cp.Variable(x.shape[1], "w"), cp.Variable(name="b")
    w_star, b_star = cp.Variable(z.shape[1], "w*"), cp.Variable(name="b*")
    slacks = z @ w_star + b_star
    norms = cp.sum_squares(w) + gamma * cp.sum_squares(w_star)
    return cp.Problem(
        cp.Minimize(norms / 2 + C * cp.sum(slacks)),
        [cp.multiply(y, x @ w + b) >= 1 - slacks, slacks >= 0],
    )


def solve(problem: PlusProblem, max_iter: int = 2000) -> Solution:
    """Solve the primal with Clarabel, on features whose dot products are the kernels."""
    x, from_w = _features(problem.kernel(problem.x, problem.x))
    z, from_w_star = _features(problem.privileged_kernel(problem.z, problem.z))
    posed = primal(x, z, problem.y, problem.C, problem.gamma)
    tight = dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], 1e-10)
    posed.solve(cp.CLARABEL, max_iter=max_iter, **tight)

    found = {name: variable.value for name, variable in posed.var_dict.items()}
    alpha, beta = (constraint.dual_value for constraint in posed.constraints)
    w, w_star = x.T @ (alpha * problem.y), z.T @ (alpha + beta - problem.C) / problem.gamma
    dual = alpha.sum() - (w @ w + problem.gamma * w_star @ w_star) / 2
    return Solution(
        Expansion(problem.kernel, problem.x, from_w @ found["w"], float(found["b"])),
        Expansion(
            problem.privileged_kernel, problem.z, from_w_star @ found["w*"], float(found["b*"])
        ),
        alpha,
        beta,
        objective=float(posed.value),
        gap=float(abs(1 - dual / posed.value)),
        iterations=posed.solver_stats.num_iters,
    )


def _features(gram: Array) -> tuple[Array, Array]:
    """Return Φ with ΦΦᵀ = gram, and the matrix that turns weights on Φ into weights on rows."""
    values, vectors = np.linalg.eigh(gram)
    kept = values > 10 * np.finfo(float).eps * values[-1]
    if not kept.any():  # constant columns
        return np.zeros((len(gram), 1)), np.zeros((len(gram), 1))
    roots = np.sqrt(values[kept])
    return vectors[:, kept] * roots, vectors[:, kept] / roots
