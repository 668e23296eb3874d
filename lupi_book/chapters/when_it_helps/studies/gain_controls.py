"""Controls for `gain-maps`, on its rows: other teachers, and other uses of the unlabelled rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import PositiveInt
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.semi_supervised import SelfTrainingClassifier

from lupi.datasets.dataset import Dataset
from lupi.seeds import stream
from lupi_book.chapters.when_it_helps.arms import GAIN_CONTROLS
from lupi_book.chapters.when_it_helps.studies import gain_maps
from lupi_book.runs.arms import rows_by_arm
from lupi_book.runs.settings import ListOf
from lupi_book.runs.study import Cell, Check, Row, Study, cell_by_cell, cell_name, grid
from lupi_book.shared import pools
from lupi_book.shared.distillation import baselines


class ControlSettings(gain_maps.TeachingSettings):
    """The teachers get no unlabelled rows. The other models get `unlabelled` rows of x alone."""

    tasks: ListOf[pools.Task] = ("abalone", "breast-cancer", "smoker", "heart")
    labelled: ListOf[gain_maps.Labels] = (25, 50, 100, 200)
    unlabelled: PositiveInt = 2000
    components: ListOf[PositiveInt] = (1, 2, 4)
    seeds: PositiveInt = 40


def _arms(settings: ControlSettings, cell: Cell) -> Iterator[Row]:
    for n, pool, test in gain_maps.scaled_pools(cell, settings.labelled, settings.z_quality):
        for arm, model in _models(settings, cell, pool, n):
            yield {"n": n, "arm": arm, **gain_maps.scores(model, test)}


def _models(
    settings: ControlSettings, cell: Cell, pool: Dataset, n: int
) -> Iterator[tuple[str, Any]]:
    x, _, y = rows = pool.take(slice(n))
    teachers = {
        "distillation from z": (gain_maps.logistic(), "z"),
        "distillation from an L1 teacher": (baselines.logistic("l1"), "xz"),
    }
    students = {name: arm for name, arm in GAIN_CONTROLS.items() if arm.method in teachers}
    for name, given in rows_by_arm(students, rows, stream(cell_name(cell), "shuffled z")).items():
        student = gain_maps.distiller(settings, *teachers[students[name].method])
        yield name, student.fit(x, y, given.Z)

    every_x = pool.X[: n + settings.unlabelled]
    hidden = np.r_[y, np.full(len(every_x) - n, -1)]
    yield "self_training", SelfTrainingClassifier(gain_maps.logistic()).fit(every_x, hidden)
    for count in settings.components:
        axes = FrozenEstimator(PCA(count, svd_solver="full").fit(every_x))
        yield f"components_{count}", make_pipeline(axes, gain_maps.logistic()).fit(x, y)


STUDY = Study(
    name="gain-controls",
    settings=ControlSettings(),
    cells=lambda settings: grid(task=settings.tasks, seed=range(settings.seeds)),
    run=cell_by_cell(_arms),
    batch_cells=10,
    checks=[
        Check(
            overrides={"tasks": ["abalone", "breast-cancer"], "labelled": [50], "seeds": 1},
            keys=("task", "seed", "n", "arm"),
            columns=("loss", "auc"),
        )
    ],
    files=lambda settings: pools.files(settings.tasks),
)
