"""SVM+ at every C and γ of a wide grid, with no tuning: how much do they matter?"""

from collections.abc import Iterator
from functools import partial
from typing import get_args

from pydantic import PositiveFloat, PositiveInt

from lupi.datasets import registry
from lupi.datasets.dataset import Dataset
from lupi.seeds import stream
from lupi_book.chapters.svm_plus.arms import HARD_MARGIN, SVM_PLUS_GRID
from lupi_book.chapters.svm_plus.studies.svm_plus import NO_SLACK
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi_book.shared.quality import with_quality
from lupi_book.shared.svm import tables as svm_tables
from lupi_book.shared.svm.arms import SVM, SVM_PLUS
from lupi_book.shared.svm.tuning import (
    SCORE_COLUMNS,
    Size,
    Tunable,
    draw,
    each_arm,
    run_on_table,
    svm,
    svm_plus,
    tuned,
)


class GridSettings(Settings):
    """The kernels are Gaussian. Without `size`, each task runs at the report's largest."""

    tasks: ListOf[svm_tables.ColumnTask] = get_args(svm_tables.ColumnTask)
    seeds: PositiveInt = 20
    costs: ListOf[PositiveFloat] = (0.01, 0.1, 1, 10, 100)
    gammas: ListOf[PositiveFloat] = (1e-6, 1e-4, 0.01, 0.1, 1, 10, 1e3, 1e5)
    size: Size | None = None
    z_quality: Fraction = 1.0


def cells(settings: GridSettings) -> list[Cell]:
    return [
        {"task": task, "n": settings.size or svm_tables.SIZES[task][-1], "seed": seed}
        for task in settings.tasks
        for seed in range(settings.seeds)
    ]


def _arms(settings: GridSettings, rows: Dataset, cell: Cell) -> Iterator[Row]:
    rows = with_quality(rows, settings.z_quality, cell)
    split = draw(rows, cell["n"], "rbf", stream(cell_name(cell), "data"))
    methods: dict[str, Tunable] = {
        SVM_PLUS: (svm_plus, grid(C=settings.costs, gamma=settings.gammas)),
        HARD_MARGIN: (svm, grid(C=[NO_SLACK])),
        SVM: (svm, grid(C=settings.costs)),
    }
    for arm, (method, choices), given in each_arm(SVM_PLUS_GRID, methods, split, cell):
        for choice in choices:
            yield {"arm": arm, **tuned(method, [choice], "rbf", given)}


STUDY = Study(
    name="svm-plus-grid",
    settings=GridSettings(),
    cells=cells,
    run=partial(run_on_table, _arms),
    batch_cells=10,
    checks=[
        Check(
            overrides={"seeds": 2, "costs": [1], "gammas": [1e-6, 0.01, 1, 1e5]},
            keys=("task", "n", "seed", "arm", "C", "gamma"),
            columns=SCORE_COLUMNS,
        )
    ],
    files=lambda settings: registry.files(settings.tasks),
)
