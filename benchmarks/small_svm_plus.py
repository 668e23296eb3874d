"""SVM+ on 200 and 500 rows, beside the first release: one fit, and Momeni's grid of C and γ.

The rows are those of `svm_plus.py`. Each version runs in a process of its own, on one thread.
"""

import json
import sys
from functools import partial
from itertools import product
from pathlib import Path

import released
from timing import Rows, ringnorm, timed

from lupi import SVMPlus

GRID = list(product([10, 1, 0.1, 0.01], repeat=2))


def one_by_one(rows: Rows, pairs: list[tuple[float, float]]) -> float:
    models = (SVMPlus(C, gamma, scale_privileged=False) for C, gamma in pairs)
    return float(sum(model.fit(rows.X, rows.y, rows.Z).objective_[0] for model in models))


def together(rows: Rows, pairs: list[tuple[float, float]]) -> float:
    """Solve as the studies do."""
    from lupi.svm.fast import solve_grid  # which the release lacks
    from lupi.svm.kernels import Kernel
    from lupi.svm.problem import PlusProblem

    problem = PlusProblem(*rows, 1, 1, Kernel.on(rows.X, "rbf"), Kernel.on(rows.Z, "rbf"))
    return sum(solution.objective for solution in solve_grid(problem, pairs))


def measure(is_released: bool) -> dict[str, tuple[float, float]]:
    grid, times = one_by_one if is_released else together, {}
    for n in (200, 500):
        rows = ringnorm(n)
        times[f"{n} rows, C = γ = 1"] = timed(partial(one_by_one, rows, [(1, 1)]), 41)
        times[f"{n} rows, 16 pairs"] = timed(partial(grid, rows, GRID), 5)
    return times


def main() -> None:
    script = Path(__file__).resolve()
    with released.checked_out() as old:
        before = json.loads(released.python(old, script, "released"))
    now = json.loads(released.python(released.CLONE, script, "now"))
    print(f"{'':22}{released.COMMIT:>10}       now  ratio  objectives differ by")
    for case, (slow, expected) in before.items():
        fast, found = now[case]
        print(
            f"{case:22}{1000 * slow:7.1f} ms{1000 * fast:7.1f} ms {slow / fast:6.1f}  "
            f"{abs(found / expected - 1):.0e}"
        )


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1] == "released"))) if sys.argv[1:] else main()
