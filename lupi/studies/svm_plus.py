"""Momeni's Figures 1 to 3: learning curves of SVM+ and of SVMs on x alone."""

from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from lupi.data import small_tables
from lupi.data.samples import Sample
from lupi.evidence.placebos import noise, shuffled
from lupi.runs.settings import Settings, Several
from lupi.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi.seeds import stream
from lupi.studies.svm_tuning import (
    SCORE_COLUMNS,
    KernelName,
    Size,
    curve_cells,
    draw,
    svm,
    svm_plus,
    tuned,
)

# SVC needs a finite C. With this one it predicts as an SVM without slack does.
NO_SLACK = 1e8


class CurveSettings(Settings):
    """Without `sizes`, each task has the report's. A grid's first value wins a tie."""

    tasks: Several[small_tables.ColumnTask] = get_args(small_tables.ColumnTask)
    kernels: Several[KernelName] = get_args(KernelName)
    sizes: Several[Size] | None = None
    seeds: PositiveInt = 20
    released_grid: Several[PositiveFloat] = (10, 1, 0.1, 0.01)
    svm_grid: Several[PositiveFloat] = tuple(float(f"{C:.3g}") for C in np.geomspace(100, 0.01, 16))


def run(settings: CurveSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    rows = small_tables.load(batch[0]["task"])
    return [
        {**cell, "kernel": kernel, **row}
        for cell in batch
        for kernel in settings.kernels
        for row in _arms(settings, rows, cell, kernel)
    ]


def _arms(settings: CurveSettings, rows: Sample, cell: Cell, kernel: str) -> Iterator[Row]:
    split = draw(rows, cell["n"], kernel, stream(cell_name(cell), "data"))
    costs: dict[str, Sequence[float]] = {
        "svm": settings.svm_grid,
        "svm_released_grid": settings.released_grid,
    }
    if kernel == "rbf":  # a line seldom separates these classes
        costs["hard_margin"] = [NO_SLACK]
    for arm, values in costs.items():
        yield {"arm": arm, **tuned(svm, grid(C=values), kernel, split)}

    x, z, y = split.train
    rng = stream(cell_name(cell), "placebo")
    pairs = grid(gamma=settings.released_grid, C=settings.released_grid)
    given = {"svm_plus": z, "plus_shuffled": shuffled(x, z, rng), "plus_random": noise(x, z, rng)}
    for arm, own in given.items():
        yield {
            "arm": arm,
            **tuned(svm_plus, pairs, kernel, split._replace(train=Sample(x, own, y))),
        }


STUDY = Study(
    name="svm-plus",
    settings=CurveSettings(),
    cells=lambda settings: curve_cells(settings.tasks, settings.sizes, settings.seeds),
    run=run,
    batch_cells=10,
    checks=[
        Check(
            overrides={"sizes": [10, 30], "seeds": 1},
            keys=("task", "n", "seed", "kernel", "arm"),
            columns=(*SCORE_COLUMNS, "C", "gamma"),
        )
    ],
    files=lambda settings: small_tables.files(settings.tasks),
)
