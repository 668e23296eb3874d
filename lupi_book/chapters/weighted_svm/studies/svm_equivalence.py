"""Lapin's equivalence: an SVM whose rows cost α + β has the solution of SVM+."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import get_args

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from lupi.datasets import registry
from lupi.datasets.dataset import Dataset
from lupi.evaluation.placebos import shuffled
from lupi.methods.svm_plus import SVMPlus
from lupi.seeds import stream
from lupi.svm import ordinary
from lupi.svm.kernels import Kernel
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi_book.shared.quality import with_quality
from lupi_book.shared.svm import tables as svm_tables
from lupi_book.shared.svm.tuning import KernelName, Size, draw, run_on_table

# Where the theorem holds, these are 0 but for the solvers' precision.
GAPS = ("excess", "w_difference", "b_difference")


class EquivalenceSettings(Settings):
    tasks: ListOf[svm_tables.ColumnTask] = get_args(svm_tables.ColumnTask)
    kernels: ListOf[KernelName] = get_args(KernelName)
    size: Size = 70
    seeds: PositiveInt = 10
    released_grid: ListOf[PositiveFloat] = (10, 1, 0.1, 0.01)
    z_quality: Fraction = 1.0


def _arms(settings: EquivalenceSettings, rows: Dataset, cell: Cell) -> Iterator[Row]:
    rows = with_quality(rows, settings.z_quality, cell)
    name = cell["kernel"]
    train, test = draw(rows, settings.size, name, stream(cell_name(cell), "data"))
    kernel, rng = Kernel.on(train.X, name), stream(cell_name(cell), "placebo")
    order = shuffled(train.X, np.arange(settings.size), rng)
    for pair in grid(C=settings.released_grid, gamma=settings.released_grid):
        plus = SVMPlus(**pair, kernel=name, privileged_kernel=name, scale_privileged=False)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*collapsed to w = 0")  # the theorem covers that too
            plus.fit(train.X, train.y, train.Z)
        alpha, costs = plus.alpha_[0], plus.alpha_[0] + plus.beta_[0]
        margins = train.y * plus.decision_function(train.X)
        for arm, weights in {"multipliers": costs, "multipliers_shuffled": costs[order]}.items():
            weighted = ordinary.solve(train.X, train.y, weights, kernel)
            differences = weighted.decision(test.X) - plus.decision_function(test.X)
            # As Σαy = 0, this sum is ‖w‖².
            at_plus = alpha @ margins / 2 + weights @ np.maximum(0, 1 - margins)
            yield {
                **pair,
                "arm": arm,
                "objective": weighted.objective,
                "excess": float(at_plus / weighted.objective - 1),
                "w_difference": float(np.abs(differences - differences.mean()).max()),
                "b_difference": float(abs(differences.mean())),
            }


STUDY = Study(
    name="svm-equivalence",
    settings=EquivalenceSettings(),
    cells=lambda settings: grid(
        task=settings.tasks, kernel=settings.kernels, seed=range(settings.seeds)
    ),
    run=partial(run_on_table, _arms),
    batch_cells=10,
    checks=[
        Check(
            # The multipliers, and so their shuffle, are not unique under a linear kernel, or where
            # two rows have the same z, as in ionosphere.
            overrides={
                "tasks": ["ring", "wine"],
                "kernels": ["rbf"],
                "seeds": 3,
                "released_grid": [1, 0.1],
            },
            keys=("task", "kernel", "seed", "C", "gamma", "arm"),
            columns=("objective", *GAPS),
            scales=dict.fromkeys(GAPS, 1),
        )
    ],
    files=lambda settings: registry.files(settings.tasks),
)
