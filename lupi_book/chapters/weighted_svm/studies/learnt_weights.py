"""Lapin's weights that no SVM+ can match, and weights that a teacher learns from z or from x.

The generated tasks have outliers at the distance in their name, and a linear kernel on x. The
tables and their training sets are those of `svm-plus`, with Gaussian kernels.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from lupi.datasets import outliers, registry
from lupi.datasets.dataset import Dataset
from lupi.seeds import stream
from lupi_book.chapters.weighted_svm.arms import LEARNT_WEIGHTS, MARGIN_TRANSFER
from lupi_book.chapters.weighted_svm.studies.weighted_svm import margin_transfer
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_by_cell, cell_name, grid
from lupi_book.shared.quality import with_quality
from lupi_book.shared.svm import tables as svm_tables, tuning
from lupi_book.shared.svm.arms import SVM, SVM_PLUS
from lupi_book.shared.svm.tuning import (
    SCORE_COLUMNS,
    Decision,
    Setting,
    Size,
    Tunable,
    draw,
    each_arm,
    svm,
    tuned,
    with_z,
)

OutlierTask = Literal["outliers-1", "outliers-5", "outliers-20"]
Task = Literal[OutlierTask, svm_tables.ColumnTask]
GENERATED_ROWS = 5000


class LearntSettings(Settings):
    """A grid's first value wins a tie. Only the generated tasks have an `outlier_share`."""

    tasks: ListOf[Task] = get_args(Task)
    sizes: ListOf[Size] = (20, 40, 70)
    seeds: PositiveInt = 20
    costs: ListOf[PositiveFloat] = (100, 10, 1, 0.1, 0.01)
    powers: ListOf[PositiveFloat] = (1, 4)
    outlier_share: Annotated[float, Field(ge=0, lt=0.5)] = outliers.SHARE
    z_quality: Fraction = 1.0


# With a linear kernel on z, SVM+ collapses even without outliers.
svm_plus = partial(tuning.svm_plus, privileged_kernel="rbf")


def probability_weighted(rows: Dataset, kernel: str, settings: Sequence[Setting]) -> list[Decision]:
    """An SVM whose costs are a power of the probability that a teacher on z gives each label."""
    z = scale(rows.Z)
    teacher = LogisticRegression(solver="newton-cholesky", tol=1e-8).fit(z, rows.y)
    probabilities = expit(rows.y * teacher.decision_function(z))

    def costs(setting: Setting) -> Setting:
        weights = probabilities ** setting["power"]
        return {"C": setting["C"] * weights / weights.mean()}

    return svm(rows, kernel, list(map(costs, settings)))


def _arms(settings: LearntSettings, cell: Cell) -> Iterator[Row]:
    task, rng = cell["task"], stream(cell_name(cell), "data")
    is_generated = task in get_args(OutlierTask)
    if is_generated:
        distance, kernel = float(task.partition("-")[2]), "linear"
        rows = outliers.draw(GENERATED_ROWS, distance, rng, share=settings.outlier_share)
    else:
        rows, kernel = svm_tables.load(task), "rbf"
    split = draw(with_quality(rows, settings.z_quality, cell), cell["n"], kernel, rng)
    costs, pairs = grid(C=settings.costs), grid(gamma=settings.costs, C=settings.costs)
    methods: dict[str, Tunable] = {
        SVM: (svm, costs),
        SVM_PLUS: (svm_plus, pairs),
        "learnt weights": (probability_weighted, grid(power=settings.powers, C=settings.costs)),
    }
    if is_generated:
        # A slack has to be read off z alone, so SVM+ is also told whether z agrees with the label.
        methods["SVM+ on y·z"] = with_z(svm_plus, lambda rows: rows.y[:, None] * rows.Z), pairs
        methods["Gaussian SVM"] = lambda rows, _, each: svm(rows, "rbf", each), costs
    else:
        methods[MARGIN_TRANSFER] = margin_transfer, costs
    for arm, (method, choices), given in each_arm(LEARNT_WEIGHTS, methods, split, cell):
        row = tuned(method, choices, kernel, given)
        [decision] = method(given.train, kernel, [{name: row[name] for name in choices[0]}])
        mean_margin = float(np.mean(given.train.y * decision(given.train.X)))
        yield {"arm": arm, **row, "mean_margin": mean_margin}


STUDY = Study(
    name="learnt-weights",
    settings=LearntSettings(),
    cells=lambda settings: grid(task=settings.tasks, n=settings.sizes, seed=range(settings.seeds)),
    run=cell_by_cell(_arms),
    batch_cells=10,
    checks=[
        Check(
            overrides={"tasks": ["outliers-20", "wine"], "sizes": [40], "seeds": 1},
            keys=("task", "n", "seed", "arm"),
            columns=(*SCORE_COLUMNS, "mean_margin"),
            scales={"mean_margin": 1},
        )
    ],
    files=lambda settings: registry.files(set(settings.tasks) - set(get_args(OutlierTask))),
)
