"""The SARCOS grid of Lopez-Paz and of Provodin's Figure 5, scored by two errors."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from lupi.arrays import Array
from lupi.datasets.dataset import Split
from lupi.datasets.files import DataFile
from lupi.nets import MLP, Recipe, squared_error
from lupi.seeds import stream
from lupi_book.chapters.sarcos import splits as sarcos_splits
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi_book.shared.distillation.baselines import add_ridge
from lupi_book.shared.distillation.trainer import (
    EARLY_COLUMNS,
    IMITATIONS,
    RUN_KEYS,
    TEMPERATURES,
    DistillationTrainer,
    TargetKind,
    student_grid,
)
from lupi_book.shared.optimizers import RMSprop
from lupi_book.shared.quality import with_quality
from lupi_book.shared.scaling import standardised


class SarcosSettings(Settings):
    split: Literal["test-file", "official"] = "test-file"
    torques: ListOf[Annotated[int, Field(ge=1, le=7)]] = (1, 2, 3, 4, 5, 6, 7)
    seeds: PositiveInt = 10
    training_rows: Annotated[int, Field(ge=10, le=sarcos_splits.TEST_ROWS // 2)] = 300
    hidden: PositiveInt = 20
    batch_size: PositiveInt = 128
    rate: PositiveFloat = 0.001
    epsilon: PositiveFloat = 1e-6
    epochs: PositiveInt = 50
    long_epochs: PositiveInt = 500
    temperatures: ListOf[PositiveFloat] = TEMPERATURES
    imitations: ListOf[Fraction] = IMITATIONS
    ridge_penalties: ListOf[PositiveFloat] = (0.01, 0.1, 1.0, 10.0, 100.0)
    z_quality: Fraction = 1.0


def errors(outputs: Array, y: Array) -> dict[str, float]:
    """Return the mean squared error, and its mean over all pairs of a prediction and a target."""
    predictions = outputs[:, 0].astype(np.float64)
    return {
        "mse": float(np.mean((predictions - y) ** 2)),
        "all_pairs": float(predictions.var() + y.var() + (predictions.mean() - y.mean()) ** 2),
    }


# As released: the temperature divides the teacher's prediction itself.
REGRESSION = TargetKind(
    targets=lambda y: y[:, None],
    soften=lambda predictions, temperature: predictions / temperature,
    soft_weight=lambda temperature: 1.0,
    score=errors,
)


def _draw(settings: SarcosSettings, cell: Cell) -> Split:
    """As released, standardise on the whole training pool and then draw from it."""
    rng = stream(cell_name(cell), "data")
    if settings.split == "official":
        whole = sarcos_splits.official_split(cell["torque"])
    else:
        whole = sarcos_splits.split_test_file(cell["torque"], rng)
    pool, test = standardised(whole, target=True)
    fit = pool.take(rng.choice(len(pool.y), settings.training_rows, replace=False))
    # A teacher is tested on z of the quality that it learnt from.
    return Split(
        with_quality(fit, settings.z_quality, cell),
        with_quality(test, settings.z_quality, {**cell, "rows": "test"}),
    )


def run(settings: SarcosSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    network = MLP((settings.hidden, settings.hidden))
    optimizer = RMSprop.keras(settings.rate, settings.epsilon)
    recipe = Recipe(network, squared_error, optimizer, settings.batch_size)
    splits = [_draw(settings, cell) for cell in batch]
    trainer = DistillationTrainer(batch, splits, REGRESSION, recipe, early_epoch=5, device=device)
    for arm in ("no_pi", "teacher", "teacher_xz", "teacher_x", "teacher_shuffled"):
        trainer.train_on_labels(arm, [settings.epochs, settings.long_epochs])

    students = student_grid(["student"], settings.temperatures, settings.imitations)
    controls = student_grid(["student_xz", "self", "shuffled", "zeros"], [1.0], settings.imitations)
    trainer.distil(students + controls, settings.epochs)
    if settings.long_epochs != settings.epochs:
        arms = ["student", "student_xz", "self", "shuffled"]
        trainer.distil(student_grid(arms, [1.0], settings.imitations), settings.long_epochs)

    add_ridge(trainer, settings.ridge_penalties)
    for cell, (fit, test) in enumerate(splits):
        trainer.add_row(
            cell,
            np.zeros((len(test.y), 1)),
            arm="predict_zero",
            early_train_loss=float(np.mean(fit.y**2)),
            early_test_loss=float(np.mean(test.y**2)),
        )
    return trainer.rows


def _files(settings: SarcosSettings) -> list[DataFile]:
    training = [sarcos_splits.TRAINING_FILE] if settings.split == "official" else []
    return [sarcos_splits.TEST_FILE, *training]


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
    on_device=True,
)
