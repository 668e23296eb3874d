"""Momeni's Figures 4 and 5, on weights for easy and hard rows, and margin transfer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from sklearn.svm import SVC

from lupi.arrays import Array
from lupi.datasets import registry
from lupi.datasets.dataset import Dataset
from lupi.methods.margin_transfer import MarginTransferSVM
from lupi.seeds import stream
from lupi_book.chapters.weighted_svm.arms import MARGIN_TRANSFER, WEIGHTED_SVM
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi_book.shared.quality import with_flag_quality, with_quality
from lupi_book.shared.svm import tables as svm_tables
from lupi_book.shared.svm.arms import FINE_SVM, SVM, SVM_PLUS
from lupi_book.shared.svm.tuning import (
    SCORE_COLUMNS,
    Decision,
    Setting,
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
    with_z,
)

EPSILON = 0.1


class WeightSettings(Settings):
    """Without `sizes`, each task has the report's. A grid's first value wins a tie."""

    tasks: ListOf[svm_tables.Task] = get_args(svm_tables.Task)
    sizes: ListOf[Size] | None = None
    seeds: PositiveInt = 20
    costs: ListOf[PositiveFloat] = (100, 10, 1, 0.1, 0.01)
    fine_costs: ListOf[PositiveFloat] = spaced(100, 0.01, 25)
    epsilon: PositiveFloat = EPSILON
    z_quality: Fraction = 1.0


def flag_weighted(rows: Dataset, kernel: str, settings: Sequence[Setting]) -> list[Decision]:
    """An SVM with the cost C for the easy rows, and C_hard for the rows whose z is above 0."""
    is_hard = rows.Z[:, 0] > 0
    return svm(rows, kernel, [{"C": np.where(is_hard, s["C_hard"], s["C"])} for s in settings])


def margin_transfer(
    rows: Dataset, kernel: str, settings: Sequence[Setting], epsilon: float = EPSILON
) -> list[Decision]:
    """The estimator's weights do not depend on its C, so one teacher serves every setting."""
    model = MarginTransferSVM(teacher=SVC(kernel=kernel), epsilon=epsilon, kernel=kernel)
    [weights] = model.fit(rows.X, rows.y, rows.Z).weights_
    return svm(rows, kernel, settings, weights)


def with_both_degraded(rows: Dataset, quality: float, cell: Cell) -> Dataset:
    """Apply `z_quality` to a measurement and its flag, which must stay 0 or 1."""
    flags = _flag(with_flag_quality(rows, quality, {**cell, "column": "flag"}))
    return replace(rows, Z=np.hstack([_measurement(with_quality(rows, quality, cell)), flags]))


def _arms(settings: WeightSettings, rows: Dataset, cell: Cell) -> Iterator[Row]:
    has_flags = cell["task"] in get_args(svm_tables.FlagTask)
    kernel = "linear" if has_flags else "rbf"
    rows = (with_both_degraded if has_flags else with_quality)(rows, settings.z_quality, cell)
    split = draw(rows, cell["n"], kernel, stream(cell_name(cell), "data"))
    costs, transfer = settings.costs, partial(margin_transfer, epsilon=settings.epsilon)
    methods: dict[str, Tunable] = {
        SVM: (svm, grid(C=costs)),
        FINE_SVM: (svm, grid(C=settings.fine_costs)),
        MARGIN_TRANSFER: (with_z(transfer, _measurement) if has_flags else transfer, grid(C=costs)),
    }
    if has_flags:
        methods["costs by flag"] = with_z(flag_weighted, _flag), grid(C=costs, C_hard=costs)
        methods[SVM_PLUS] = with_z(svm_plus, _flag), grid(gamma=costs, C=costs)
    for arm, (method, choices), given in each_arm(WEIGHTED_SVM, methods, split, cell):
        yield {"arm": arm, **tuned(method, choices, kernel, given)}


def _measurement(rows: Dataset) -> Array:
    return np.asarray(rows.Z[:, :1])


def _flag(rows: Dataset) -> Array:
    return np.asarray(rows.Z[:, 1:])


STUDY = Study(
    name="weighted-svm",
    settings=WeightSettings(),
    cells=lambda settings: curve_cells(settings.tasks, settings.sizes, settings.seeds),
    run=partial(run_on_table, _arms),
    batch_cells=10,
    checks=[
        Check(
            overrides={"sizes": [30], "seeds": 1},
            keys=("task", "n", "seed", "arm"),
            columns=(*SCORE_COLUMNS, "C", "C_hard", "gamma"),
        )
    ],
    files=lambda settings: registry.files(settings.tasks),
)
