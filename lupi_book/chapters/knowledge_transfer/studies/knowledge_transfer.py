"""Vapnik and Izmailov's knowledge transfer: an SVM on x and on regressions of z on x.

Training sets are those of `svm-plus`, but standardised, since x and z now share one kernel.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from lupi.arrays import Array
from lupi.datasets import registry
from lupi.datasets.dataset import Dataset, Split
from lupi.methods.knowledge_transfer import TunedKernelRidge
from lupi.seeds import stream
from lupi.svm import ordinary
from lupi.svm.kernels import Kernel
from lupi_book.chapters.knowledge_transfer.arms import KNOWLEDGE_TRANSFER
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi_book.shared.quality import with_quality
from lupi_book.shared.scaling import standardised
from lupi_book.shared.svm import tables as svm_tables
from lupi_book.shared.svm.arms import SVM
from lupi_book.shared.svm.tuning import (
    SCORE_COLUMNS,
    Decision,
    Method,
    Setting,
    Size,
    curve_cells,
    draw,
    each_arm,
    run_on_table,
    svm,
    tuned,
)


class TransferSettings(Settings):
    """Without `sizes`, each task has Momeni's. A grid's first value wins a tie."""

    tasks: ListOf[svm_tables.ColumnTask] = get_args(svm_tables.ColumnTask)
    sizes: ListOf[Size] | None = None
    seeds: PositiveInt = 20
    costs: ListOf[PositiveFloat] = (100, 10, 1, 0.1)
    z_quality: Fraction = 1.0


def with_regressions(rows: Dataset, kernel: str, settings: Sequence[Setting]) -> list[Decision]:
    """An SVM on x and, beside it, the estimate from x of each column of z."""
    estimate = TunedKernelRidge().fit(rows.X, rows.Z).predict

    def extended(x: Array) -> Array:
        return np.hstack([x, estimate(x)])

    def on_x(decision: Decision) -> Decision:
        return lambda x: decision(extended(x))

    return list(map(on_x, svm(replace(rows, X=extended(rows.X)), kernel, settings)))


def with_frames(rows: Dataset, kernel: str, settings: Sequence[Setting]) -> list[Decision]:
    """The same, with a row's similarity to each support vector of an SVM on z in the place of z."""
    similarity = Kernel.on(rows.Z, kernel)
    support = rows.Z[ordinary.solve(rows.Z, rows.y, 1.0, similarity).alpha > 0]
    frames = similarity(rows.Z, support)
    # However many frames there are, together they weigh as much as the columns of z.
    scale = np.sqrt(rows.Z.var(axis=0).sum() / frames.var(axis=0).sum())
    return with_regressions(replace(rows, Z=scale * frames), kernel, settings)


def _arms(settings: TransferSettings, rows: Dataset, cell: Cell) -> Iterator[Row]:
    rows = with_quality(rows, settings.z_quality, cell)
    split = standardised(draw(rows, cell["n"], "rbf", stream(cell_name(cell), "data")))
    methods: dict[str, tuple[Method, str]] = {
        SVM: (svm, "rbf"),
        "linear SVM": (svm, "linear"),
        "SVM that sees z at prediction": (svm, "rbf"),
        "transfer of columns": (with_regressions, "rbf"),
        "transfer of frames": (with_frames, "rbf"),
    }
    both = Split(*(replace(part, X=np.hstack([part.X, part.Z])) for part in split))
    for arm, (method, kernel), given in each_arm(KNOWLEDGE_TRANSFER, methods, split, cell):
        seen = both if arm == "svm_xz" else given
        yield {"arm": arm, **tuned(method, grid(C=settings.costs), kernel, seen)}


STUDY = Study(
    name="knowledge-transfer",
    settings=TransferSettings(),
    cells=lambda settings: curve_cells(settings.tasks, settings.sizes, settings.seeds),
    run=partial(run_on_table, _arms),
    batch_cells=10,
    checks=[
        Check(
            overrides={"sizes": [30], "seeds": 1},
            keys=("task", "n", "seed", "arm"),
            columns=(*SCORE_COLUMNS, "C"),
        )
    ],
    files=lambda settings: registry.files(settings.tasks),
)
