"""The first chapter's example: one x and y, and three logistic teachers that see different things.

The label is the sign of a signal, which is linear in x, plus a noise that x knows nothing about.
"""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveInt
from sklearn.linear_model import LogisticRegression

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset
from lupi.methods.distillation import DistillationClassifier
from lupi.seeds import stream
from lupi_book.chapters.introduction.arms import THREE_TEACHERS
from lupi_book.runs.arms import rows_by_arm
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_by_cell, cell_name, grid
from lupi_book.shared.quality import with_quality

FEATURES, TEST_ROWS = 20, 20_000
SIGNAL, NOISE = 0, 1  # the columns of z


class View(NamedTuple):
    """A teacher's column of z, and whether it sees x beside it."""

    column: int
    teacher_sees: Literal["z", "xz"]


TEACHERS = {
    "x and the noise": View(NOISE, "xz"),
    "x and the signal": View(SIGNAL, "xz"),
    "the signal alone": View(SIGNAL, "z"),
}


class TeacherSettings(Settings):
    """`noise` is a standard deviation, and the signal's is 1. `sizes` count the labelled rows."""

    sizes: ListOf[Annotated[int, Field(ge=20, le=100_000)]] = (30, 60, 120, 250, 1000)
    seeds: PositiveInt = 50
    noise: Annotated[float, Field(ge=0, le=10)] = 1.0
    z_quality: Fraction = 1.0
    imitation: Fraction = 1.0
    temperature: Annotated[float, Field(ge=0.01, le=100)] = 1.0
    unlabelled: Annotated[int, Field(ge=0, le=100_000)] = 0


def draw(n: int, noise_size: float, rng: np.random.Generator) -> Dataset:
    """Return rows whose z is the signal and the noise. Asking for more keeps the first ones."""
    draws = rng.standard_normal((n, FEATURES + 1))
    x, noise = draws[:, :-1], noise_size * draws[:, -1]
    signal = x.sum(axis=1) / np.sqrt(FEATURES)
    return Dataset(x, np.column_stack([signal, noise]), (signal + noise > 0).astype(float))


def accuracy(scores: Array, y: Array) -> float:
    """Return the share of rows whose score is positive just when their label is 1."""
    return float(np.mean((scores > 0) == y))


def _arms(settings: TeacherSettings, cell: Cell) -> Iterator[Row]:
    n, name = cell["n"], cell_name(cell)
    exact = draw(TEST_ROWS + n + settings.unlabelled, settings.noise, stream(name, "data"))
    # A teacher is tested on a z as poor as the one that it learnt from.
    rows = with_quality(exact, settings.z_quality, cell)
    test = rows.take(slice(TEST_ROWS))
    x, z, y = rows.X[TEST_ROWS:], rows.Z[TEST_ROWS:], rows.y[TEST_ROWS:].copy()
    y[n:] = np.nan
    given = rows_by_arm(THREE_TEACHERS, Dataset(x, z, y), stream(name, "placebo"))

    def distilled(z: Array, teacher_sees: Literal["z", "xz"]) -> DistillationClassifier:
        model = DistillationClassifier(
            LogisticRegression(),
            LogisticRegression(),
            teacher_sees=teacher_sees,
            temperature=settings.temperature,
            imitation=settings.imitation,
            allow_unlabelled=True,
            scale_privileged=False,
            soft_labels_as="weights",
        )
        model.fit(x, y, privileged=z)
        return model

    # These do not depend on the teacher, and are stored beside each so that the rows pair up.
    shared = {
        "ceiling": exact.Z[:TEST_ROWS, SIGNAL],
        "no_pi": LogisticRegression().fit(x[:n], y[:n]).decision_function(test.X),
        "self": distilled(given["self"].Z, "z").decision_function(test.X),
    }
    for sees, (column, teacher_sees) in TEACHERS.items():
        students = {
            arm: distilled(given[arm].Z[:, [column]], teacher_sees)
            for arm in ("student", "shuffled", "constant")
        }
        seen = test.Z[:, [column]]
        if teacher_sees == "xz":
            seen = np.hstack([test.X, seen])
        teacher: Any = students["student"].teacher_
        scores = {
            **shared,
            "teacher": teacher.decision_function(seen),
            **{arm: model.decision_function(test.X) for arm, model in students.items()},
        }
        for arm, values in scores.items():
            yield {"sees": sees, "arm": arm, "accuracy": accuracy(values, test.y)}


STUDY = Study(
    name="three-teachers",
    settings=TeacherSettings(),
    cells=lambda settings: grid(n=settings.sizes, seed=range(settings.seeds)),
    run=cell_by_cell(_arms),
    batch_cells=10,
    checks=[
        Check(
            overrides={"sizes": [60], "seeds": 2},
            keys=("n", "seed", "sees", "arm"),
            columns=("accuracy",),
        )
    ],
)
