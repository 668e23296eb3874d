"""SVM+ on 200 and 500 rows, beside cvxpy with Clarabel: one fit, and Momeni's grid of C and γ.

The rows are those of `svm_plus.py`, and everything runs on one thread.
"""

from collections.abc import Callable
from functools import partial
from itertools import product

from svm_plus import clarabel_dual, ours
from threadpoolctl import threadpool_limits
from timing import Rows, ringnorm, timed

from lupi.svm.fast import solve_grid
from lupi.svm.kernels import Kernel
from lupi.svm.problem import PlusProblem

Pairs = list[tuple[float, float]]
CASES: dict[str, Pairs] = {
    "C = γ = 1": [(1, 1)],
    "16 pairs": list(product([10, 1, 0.1, 0.01], repeat=2)),
}


def one_by_one(solve: Callable[[Rows, float, float], float], rows: Rows, pairs: Pairs) -> float:
    return sum(solve(rows, C, gamma) for C, gamma in pairs)


def together(rows: Rows, pairs: Pairs) -> float:
    """Solve as the studies do."""
    kernels = Kernel.on(rows.X, "rbf"), Kernel.on(rows.Z, "rbf")
    problem = PlusProblem(rows.X, rows.Z, rows.y, 1, 1, *kernels)
    return sum(solution.objective for solution in solve_grid(problem, pairs))


def main() -> None:
    clarabel_dual(ringnorm(50), 1, 1)  # cvxpy loads much on first use
    print(f"{'':22}{'Clarabel':>11}{'ours':>11}  ratio  objectives differ by")
    for n, (case, pairs) in product((200, 500), CASES.items()):
        rows = ringnorm(n)
        solve = together if pairs[1:] else partial(one_by_one, ours)
        slow, expected = timed(partial(one_by_one, clarabel_dual, rows, pairs), 3)
        fast, found = timed(partial(solve, rows, pairs), 21)
        print(
            f"{f'{n} rows, {case}':22}{1000 * slow:8.0f} ms{1000 * fast:8.1f} ms "
            f"{slow / fast:6.0f}  {abs(found / expected - 1):.0e}"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
