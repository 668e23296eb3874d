"""What the SVM studies share: drawing a training set, and tuning an arm as the report does."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import Field
from sklearn.exceptions import ConvergenceWarning

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset, Split
from lupi.errors import LupiError
from lupi.seeds import stream
from lupi.svm import fast, ordinary
from lupi.svm.kernels import Kernel
from lupi.svm.problem import PlusProblem, Solution
from lupi_book.runs.arms import Arms, rows_by_arm
from lupi_book.runs.study import Cell, Row, cell_name, grid
from lupi_book.shared.plain_splits import consecutive_folds, holdout, split_by
from lupi_book.shared.scaling import standardised
from lupi_book.shared.svm.tables import SIZES, load

FOLDS = 5
SCORE_COLUMNS = ("hinge", "error", "collapsed", "unconverged")
KernelName = Literal["rbf", "linear"]
Size = Annotated[int, Field(ge=2 * FOLDS, le=2000)]
Decision = Callable[[Array], Array]
Setting = Mapping[str, Any]  # such as {"C": 1}
# From training rows, a kernel's name and some settings, to a decision function for each. Fitted
# together, they share their kernels and their teacher.
Method = Callable[[Dataset, str, Sequence[Setting]], list[Decision]]
# A method, and the settings to choose among.
Tunable = tuple[Method, list[Cell]]
T = TypeVar("T")


def spaced(first: float, last: float, count: int) -> tuple[float, ...]:
    """Return a geometric grid, rounded so that a reader can type its values."""
    return tuple(float(f"{value:.3g}") for value in np.geomspace(first, last, count))


def curve_cells(tasks: Sequence[str], sizes: Sequence[int] | None, seeds: int) -> list[Cell]:
    return [
        cell
        for task in tasks
        for cell in grid(task=[task], n=sizes or SIZES[task], seed=range(seeds))
    ]


def run_on_table(
    arms: Callable[[Any, Dataset, Cell], Iterator[Row]],
    settings: Any,
    batch: Sequence[Cell],
    device: str,
) -> list[Row]:
    """Run `arms` on each cell, with the rows of its task."""
    rows = load(batch[0]["task"])
    return [{**cell, **row} for cell in batch for row in arms(settings, rows, cell)]


def draw(rows: Dataset, n: int, kernel: str, rng: np.random.Generator) -> Split:
    """Return n random rows and all the others, standardised if the kernel is linear.

    The draw is repeated until both classes remain whichever fold is left out.
    """
    if n > len(rows.y) - 2 * FOLDS:
        raise LupiError(f"A size of {n} leaves too few of the table's {len(rows.y)} rows to test.")
    while True:
        split = split_by(holdout(len(rows.y), n, rng), rows)
        if all(np.ptp(fit.y) for fit, _ in _folds(split.train)):
            return standardised(split) if kernel == "linear" else split


def svm(
    rows: Dataset, kernel: str, settings: Sequence[Setting], weights: Array | float = 1
) -> list[Decision]:
    """A row costs C times its weight. A width is a multiple of the rows' spread."""
    x = rows.X.astype(np.float64)
    base = Kernel.on(x, kernel)
    solutions = (
        ordinary.solve(x, rows.y, s["C"] * weights, _widened(base, s.get("width", 1)))
        for s in settings
    )
    return [solution.collapsed(rows.y) or solution.decision for solution in solutions]


def svm_plus(
    rows: Dataset, kernel: str, settings: Sequence[Setting], privileged_kernel: str | None = None
) -> list[Decision]:
    """Solve as `SVMPlus` does, but for all C and γ of one pair of kernels together."""
    x, z, y = (part.astype(np.float64) for part in rows)
    bases = Kernel.on(x, kernel), Kernel.on(z, privileged_kernel or kernel)
    widths = [(each.get("width", 1), each.get("privileged_width", 1)) for each in settings]
    solutions: dict[int, Solution] = {}
    for shared in set(widths):
        alike = [index for index, pair in enumerate(widths) if pair == shared]
        pairs = [(settings[index]["C"], settings[index]["gamma"]) for index in alike]
        problem = PlusProblem(x, z, y, *pairs[0], *map(_widened, bases, shared))
        solutions |= dict(zip(alike, fast.solve_grid(problem, pairs), strict=True))
    return [_decision(solutions[index], y) for index in range(len(settings))]


def _decision(solution: Solution, y: Array) -> Decision:
    if solution.converged:
        return solution.collapsed(y) or solution.decision
    warnings.warn("SVM+ did not converge.", ConvergenceWarning, stacklevel=2)  # `tuned` counts it
    return solution.decision


def each_arm(
    arms: Arms, methods: Mapping[str, T], split: Split, cell: Cell
) -> Iterator[tuple[str, T, Split]]:
    """Yield the name, the entry of `methods` and the rows of each arm whose method is there."""
    chosen = {name: arm for name, arm in arms.items() if arm.method in methods}
    given = rows_by_arm(chosen, split.train, stream(cell_name(cell), "placebo"))
    for name, arm in chosen.items():
        yield name, methods[arm.method], Split(given[name], split.test)


def with_z(method: Method, changed: Callable[[Dataset], Array]) -> Method:
    """Return the method, with z replaced by a function of its training rows."""
    return lambda rows, *more: method(replace(rows, Z=changed(rows)), *more)


def tuned(
    method: Method,
    settings: Sequence[Setting],
    kernel: str,
    split: Split,
    validation: Dataset | None = None,
) -> Row:
    """Return the setting with the fewest validation errors, the first of equals, and its scores.

    Without `validation` rows, the training rows are cross-validated.
    """
    folds = _folds(split.train) if validation is None else [Split(split.train, validation)]

    def mistakes(fit: Dataset, held: Dataset) -> list[int]:
        return [_wrong(each(held.X), held.y).sum() for each in method(fit, kernel, settings)]

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        best = settings[0]
        if len(settings) > 1:
            best = settings[np.sum([mistakes(*fold) for fold in folds], axis=0).argmin()]
        [decision] = method(split.train, kernel, [best])
    unconverged = sum(warning.category is ConvergenceWarning for warning in caught)
    return {**best, **_scores(decision, split.test), "unconverged": unconverged}


def _scores(decision: Decision, test: Dataset) -> Row:
    values = decision(test.X)
    return {
        "error": float(_wrong(values, test.y).mean()),
        "hinge": float(np.maximum(0, 1 - test.y * values).mean()),
        "collapsed": int(np.ptp(values) == 0),
    }


def _wrong(values: Array, y: Array) -> Array:
    return np.asarray((values > 0) != (y > 0))


def _folds(rows: Dataset) -> list[Split]:
    return [split_by(fold, rows) for fold in consecutive_folds(len(rows.y), FOLDS)]


def _widened(kernel: Kernel, width: float) -> Kernel:
    return replace(kernel, width=width * kernel.width)
