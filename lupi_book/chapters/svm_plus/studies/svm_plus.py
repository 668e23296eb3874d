"""Momeni's Figures 1 to 3: learning curves of SVM+ and of SVMs on x alone."""

from collections.abc import Iterator
from functools import partial
from typing import get_args

from pydantic import PositiveFloat, PositiveInt

from lupi.datasets import registry
from lupi.datasets.dataset import Dataset
from lupi.seeds import stream
from lupi_book.chapters.svm_plus.arms import HARD_MARGIN, SVM_PLUS_CURVES
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi_book.shared.quality import with_quality
from lupi_book.shared.svm import tables as svm_tables
from lupi_book.shared.svm.arms import SVM, SVM_PLUS
from lupi_book.shared.svm.tuning import (
    SCORE_COLUMNS,
    KernelName,
    Size,
    Tunable,
    curve_cells,
    draw,
    each_arm,
    run_on_table,
    spaced,
    svm,
    svm_plus,
    tuned,
)

# The solver needs a finite C. With this one it predicts as an SVM without slack does.
NO_SLACK = 1e8


class CurveSettings(Settings):
    """Without `sizes`, each task has the report's. A grid's first value wins a tie.

    SVM+ takes its C from `released_grid`, and without `gammas` its γ too.
    """

    tasks: ListOf[svm_tables.ColumnTask] = get_args(svm_tables.ColumnTask)
    kernels: ListOf[KernelName] = get_args(KernelName)
    sizes: ListOf[Size] | None = None
    seeds: PositiveInt = 20
    released_grid: ListOf[PositiveFloat] = (10, 1, 0.1, 0.01)
    svm_grid: ListOf[PositiveFloat] = spaced(100, 0.01, 16)
    gammas: ListOf[PositiveFloat] | None = None
    z_quality: Fraction = 1.0


def _arms(settings: CurveSettings, rows: Dataset, cell: Cell) -> Iterator[Row]:
    rows = with_quality(rows, settings.z_quality, cell)
    for kernel in settings.kernels:
        yield from ({"kernel": kernel, **row} for row in _with_kernel(settings, rows, cell, kernel))


def _with_kernel(settings: CurveSettings, rows: Dataset, cell: Cell, kernel: str) -> Iterator[Row]:
    split = draw(rows, cell["n"], kernel, stream(cell_name(cell), "data"))
    released = settings.released_grid
    methods: dict[str, Tunable] = {
        SVM: (svm, grid(C=settings.svm_grid)),
        "SVM on the released grid": (svm, grid(C=released)),
        SVM_PLUS: (svm_plus, grid(gamma=settings.gammas or released, C=released)),
    }
    if kernel == "rbf":  # a line seldom separates these classes
        methods[HARD_MARGIN] = svm, grid(C=[NO_SLACK])
    for arm, (method, choices), given in each_arm(SVM_PLUS_CURVES, methods, split, cell):
        yield {"arm": arm, **tuned(method, choices, kernel, given)}


STUDY = Study(
    name="svm-plus",
    settings=CurveSettings(),
    cells=lambda settings: curve_cells(settings.tasks, settings.sizes, settings.seeds),
    run=partial(run_on_table, _arms),
    batch_cells=10,
    checks=[
        Check(
            overrides={"sizes": [10, 30], "seeds": 1},
            keys=("task", "n", "seed", "kernel", "arm"),
            columns=(*SCORE_COLUMNS, "C", "gamma"),
        )
    ],
    files=lambda settings: registry.files(settings.tasks),
)
