"""The SARCOS grid of Lopez-Paz and of Provodin's Figure 5, scored by two errors."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from lupi.arrays import Array
from lupi.data import sarcos
from lupi.data.files import DataFile
from lupi.data.samples import Split
from lupi.nets import MLP, Recipe, RMSprop, squared_error
from lupi.runs.settings import Fraction, Settings, Several
from lupi.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi.seeds import stream
from lupi.studies.baselines import add_ridge
from lupi.studies.classroom import (
    EARLY_COLUMNS,
    IMITATIONS,
    RUN_KEYS,
    TEMPERATURES,
    Classroom,
    Task,
    lessons,
)


class SarcosSettings(Settings):
    split: Literal["test-file", "official"] = "test-file"
    torques: Several[Annotated[int, Field(ge=1, le=7)]] = (1, 2, 3, 4, 5, 6, 7)
    seeds: PositiveInt = 10
    training_rows: Annotated[int, Field(ge=10, le=sarcos.TEST_ROWS // 2)] = 300
    hidden: PositiveInt = 20
    batch_size: PositiveInt = 128
    rate: PositiveFloat = 0.001
    epsilon: PositiveFloat = 1e-6
    epochs: PositiveInt = 50
    long_epochs: PositiveInt = 500
    temperatures: Several[PositiveFloat] = TEMPERATURES
    imitations: Several[Fraction] = IMITATIONS
    ridge_penalties: Several[PositiveFloat] = (0.01, 0.1, 1.0, 10.0, 100.0)


def errors(outputs: Array, y: Array) -> dict[str, float]:
    """Return the mean squared error, and its mean over all pairs of a prediction and a target."""
    predictions = outputs[:, 0].astype(np.float64)
    return {
        "mse": float(np.mean((predictions - y) ** 2)),
        "all_pairs": float(predictions.var() + y.var() + (predictions.mean() - y.mean()) ** 2),
    }


# As released: the temperature divides the teacher's prediction itself.
REGRESSION = Task(
    targets=lambda y: y[:, None],
    soften=lambda predictions, temperature: predictions / temperature,
    soft_weight=lambda temperature: 1.0,
    score=errors,
)


def _draw(settings: SarcosSettings, cell: Cell) -> Split:
    """As released, standardise on the whole training pool and then draw from it."""
    rng = stream(cell_name(cell), "data")
    if settings.split == "official":
        whole = sarcos.official_split(cell["torque"])
    else:
        whole = sarcos.split_test_file(cell["torque"], rng)
    pool, test = whole.standardised(target=True)
    return Split(pool.take(rng.choice(len(pool.y), settings.training_rows, replace=False)), test)


def run(settings: SarcosSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    network = MLP((settings.hidden, settings.hidden))
    optimizer = RMSprop.keras(settings.rate, settings.epsilon)
    recipe = Recipe(network, squared_error, optimizer, settings.batch_size)
    splits = [_draw(settings, cell) for cell in batch]
    room = Classroom(batch, splits, REGRESSION, recipe, early_epoch=5, device=device)
    for arm in ("no_pi", "teacher", "teacher_xz", "teacher_x", "teacher_shuffled"):
        room.train_on_labels(arm, [settings.epochs, settings.long_epochs])

    students = lessons(["student"], settings.temperatures, settings.imitations)
    controls = lessons(["student_xz", "self", "shuffled", "zeros"], [1.0], settings.imitations)
    room.distil(students + controls, settings.epochs)
    if settings.long_epochs != settings.epochs:
        arms = ["student", "student_xz", "self", "shuffled"]
        room.distil(lessons(arms, [1.0], settings.imitations), settings.long_epochs)

    add_ridge(room, settings.ridge_penalties)
    for cell, (fit, test) in enumerate(splits):
        room.add_row(
            cell,
            np.zeros((len(test.y), 1)),
            arm="predict_zero",
            early_train_loss=float(np.mean(fit.y**2)),
            early_test_loss=float(np.mean(test.y**2)),
        )
    return room.rows


def _files(settings: SarcosSettings) -> list[DataFile]:
    return [sarcos.TEST_FILE, *([sarcos.TRAINING_FILE] if settings.split == "official" else [])]


STUDY = Study(
    name="sarcos",
    settings=SarcosSettings(),
    cells=lambda settings: grid(torque=settings.torques, seed=range(settings.seeds)),
    run=run,
    batch_cells=10,
    checks=[
        Check(
            overrides={
                "torques": [1],
                "seeds": 2,
                "long_epochs": 50,
                "temperatures": [1, 10],
                "imitations": [0.5, 1],
            },
            keys=("torque", "seed", *RUN_KEYS),
            columns=EARLY_COLUMNS,
        )
    ],
    files=_files,
)
