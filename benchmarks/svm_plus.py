"""SVM+ on 10 + 10 ringnorm columns with RBF kernels, beside cvxpy with Clarabel and beside SVC.

The rows are generated, with the moments of the Ring data set, so that any size can be had. Each
time includes computing the kernels, and everything runs on one thread.
"""

import argparse
from functools import partial

import numpy as np
from memory import peak
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from timing import Rows, ringnorm, timed

from lupi import SVMPlus
from lupi.svm.kernels import Kernel

CASES = ((1.0, 1.0), (100.0, 1.0), (1.0, 0.01))


def ours(rows: Rows, C: float, gamma: float, solver: str = "fast") -> float:
    model = SVMPlus(C, gamma, scale_privileged=False, solver=solver)
    return float(model.fit(rows.X, rows.y, rows.Z).objective_[0])


def clarabel_dual(rows: Rows, C: float, gamma: float) -> float:
    """Solve the dual as a cvxpy user would, at Clarabel's default tolerances."""
    import cvxpy as cp

    x, z, y = rows
    signed = Kernel.on(x, "rbf")(x, x) * np.outer(y, y)
    privileged = Kernel.on(z, "rbf")(z, z)
    alpha, delta = cp.Variable(len(y), nonneg=True), cp.Variable(len(y))  # δ = α + β − C
    norms = cp.quad_form(alpha, signed, True) + cp.quad_form(delta, privileged, True) / gamma
    constraints = [y @ alpha == 0, cp.sum(delta) == 0, delta + C >= alpha]
    problem = cp.Problem(cp.Maximize(cp.sum(alpha) - norms / 2), constraints)
    return float(problem.solve(cp.CLARABEL, max_threads=1))


def svc(rows: Rows, C: float) -> float:
    model = SVC(C=C, **Kernel.on(rows.X, "rbf").svc_arguments())
    return float(model.fit(rows.X, rows.y).intercept_[0])


def speed(n: int) -> None:
    rows = ringnorm(n)
    clarabel_dual(ringnorm(50), 1, 1)  # cvxpy loads much on first use
    print("C      gamma  SVC on x  SVMPlus  Clarabel  ratio  objectives differ by")
    for C, gamma in CASES:
        plain, _ = timed(partial(svc, rows, C), 3)
        fast, found = timed(partial(ours, rows, C, gamma), 3)
        slow, expected = timed(partial(clarabel_dual, rows, C, gamma))
        print(
            f"{C:<7g}{gamma:<7g}{plain:6.2f} s {fast:6.2f} s {slow:7.1f} s {slow / fast:6.1f}  "
            f"{abs(found / expected - 1):.0e}",
            flush=True,
        )


def memory(n: int) -> None:
    rows = ringnorm(n)
    print("C      gamma  SVC on x  SVMPlus  ratio  peak of the process so far")
    for C, gamma in CASES:
        plain, _ = timed(partial(svc, rows, C), 3)
        fast, _ = timed(partial(ours, rows, C, gamma))
        print(f"{C:<7g}{gamma:<7g}{plain:6.1f} s {fast:6.1f} s {fast / plain:6.1f}  {peak()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", action="store_true", help="10,000 rows, without Clarabel")
    parser.add_argument("--rows", type=int)
    options = parser.parse_args()
    with threadpool_limits(1):
        memory(options.rows or 10_000) if options.memory else speed(options.rows or 2000)


if __name__ == "__main__":
    main()
