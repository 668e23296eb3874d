"""Training the arms on the sine wave, and scoring them as they go."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
)

from lupi.arrays import Array
from lupi.datasets import corrupted
from lupi.datasets.dataset import Dataset
from lupi.errors import LupiError
from lupi.nets import Checkpoint, train
from lupi.seeds import stream
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi_book.shared.quality import with_flag_quality
from lupi_book.shared.sine import truth
from lupi_book.shared.sine.networks import SharingMethods

Task = Literal["regression", "deterministic", "bernoulli", "uniform", "cosine"]
Arm = Literal[
    "no_pi",
    "tram",
    "tram_zeros",
    "tram_shuffled",
    "uncorrupted",
    "dropout",
    "dropout_shuffled",
    "auxiliary",
    "auxiliary_shuffled",
]
Size = Annotated[int, Field(ge=50, le=1_000_000)]

TEST_X = (np.arange(1000) + 0.5) / 1000
DRAWN_X = np.linspace(0, 1, 25)
DRAWN_COLUMNS = [f"fit_{index}" for index in range(len(DRAWN_X))]


class TrainingSettings(Settings):
    """At `curve_size`, `curve_seeds` runs are scored at all `epochs`; elsewhere, at the last.

    Without `curve_size`, every size is treated so. Without `curve_seeds`, all sizes have `seeds`.
    `z_quality` is the chance that a row keeps its own z, and does not get a random row's.
    `noise` is the standard deviation of the regression's; a click has none to set.
    """

    tasks: ListOf[Task] = ("regression",)
    sizes: ListOf[Size] = (100, 250, 500, 750, 1000, 2500, 5000, 7500, 10_000)
    seeds: PositiveInt = 20
    arms: ListOf[Arm] = get_args(Arm)
    curve_size: Size | None = 2500
    curve_seeds: PositiveInt | None = 50
    epochs: ListOf[PositiveInt] = (*range(10, 100, 10), *range(100, 201, 20))
    width: Annotated[int, Field(ge=2, le=1024)] = SharingMethods.width
    rate: PositiveFloat = SharingMethods.rate
    corrupted_share: Annotated[float, Field(ge=0, le=0.9)] = corrupted.CORRUPTED_SHARE
    noise: Annotated[float, Field(ge=0, le=10)] = corrupted.REGRESSION_NOISE
    z_quality: Fraction = 1.0

    def has_curve(self, n: int) -> bool:
        return self.curve_size in (n, None)

    @field_validator("noise", "logistic_penalty", check_fields=False)
    @classmethod
    def _acts_on_a_task(cls, value: float, info: ValidationInfo) -> float:
        name, tasks = str(info.field_name), set(info.data.get("tasks", ()))
        if value != cls.model_fields[name].default:
            if name == "logistic_penalty" and tasks == {"regression"}:
                raise ValueError("it acts on the click bots only; the regression has ridge_penalty")
            if name == "noise" and "regression" not in tasks:
                raise ValueError("it acts on the task 'regression' only")
        return value


class TramSettings(TrainingSettings):
    """Dropout and the auxiliary task run at `curve_size` only.

    The fitted functions themselves are kept for `drawn_sizes` at `drawn_epochs`. The refitted head
    has `ridge_penalty` in the regression, and C = 1 / `logistic_penalty` for the click bots.
    """

    drawn_sizes: ListOf[Size] = (2500,)
    drawn_epochs: ListOf[PositiveInt] = (10, 200)
    ridge_penalty: PositiveFloat = SharingMethods.ridge_penalty
    variance_penalty: NonNegativeFloat = SharingMethods.variance_penalty
    logistic_penalty: PositiveFloat = SharingMethods.logistic_penalty


def cells(settings: TrainingSettings) -> list[Cell]:
    def seeds(n: int) -> range:
        return range((settings.has_curve(n) and settings.curve_seeds) or settings.seeds)

    groups = grid(task=settings.tasks, n=settings.sizes)
    return [{**group, "seed": seed} for group in groups for seed in seeds(group["n"])]


def run(settings: TramSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    task, n, names = batch[0]["task"], batch[0]["n"], settings.arms
    if not settings.has_curve(n):
        names = tuple(name for name in names if not name.startswith(("dropout", "auxiliary")))
    methods = SharingMethods(
        settings.width,
        settings.rate,
        settings.ridge_penalty,
        settings.variance_penalty,
        settings.logistic_penalty,
    )
    table = []
    for name in names:
        for cell, rows, model in checkpoints(settings, methods, name, batch, device):
            is_drawn = n in settings.drawn_sizes and model.epoch in settings.drawn_epochs
            for arm, predict in methods.predictors(name, model, rows, task == "regression"):
                row = {**cell, "arm": arm, "epochs": model.epoch}
                row |= errors(task, predict(TEST_X[:, None]), settings.corrupted_share)
                if is_drawn:
                    fit = predict(DRAWN_X[:, None]).round(3)
                    row |= dict(zip(DRAWN_COLUMNS, map(float, fit), strict=True))
                table.append(row)
    return table


def sample(settings: TrainingSettings, cell: Cell) -> Dataset:
    """Draw a cell's rows. `z_quality` changes their flags, and not which of them are corrupted."""
    rng = stream(cell_name(cell), "data")
    rows = corrupted.draw(cell["task"], cell["n"], rng, settings.corrupted_share, settings.noise)
    return with_flag_quality(rows, settings.z_quality, cell)


def checkpoints(
    settings: TrainingSettings,
    methods: SharingMethods,
    name: str,
    batch: Sequence[Cell],
    device: str,
) -> Iterator[tuple[Cell, Dataset, Checkpoint]]:
    """Train one arm in every cell. Yield each network to score, with its cell and its rows."""
    epochs = settings.epochs if settings.has_curve(batch[0]["n"]) else [max(settings.epochs)]
    # Each seed has its own number of clean rows, so those runs cannot share a stack.
    for stack in [[cell] for cell in batch] if name == "uncorrupted" else [batch]:
        seeds = [cell_name(cell) for cell in stack]
        rows = [methods.rows(name, sample(settings, cell), cell_name(cell)) for cell in stack]
        if any(len(np.unique(data.y)) < 2 for data in rows):
            raise LupiError(
                f"The arm {name} is left with fewer than two different labels. "
                "Give it larger sizes, or a smaller corrupted_share."
            )
        runs = [methods.run(name, data, seed) for data, seed in zip(rows, seeds, strict=True)]
        for model in train(methods.recipe(name), runs, epochs, device):
            yield stack[model.index], rows[model.index], model


def errors(task: str, predictions: Array, share: float) -> dict[str, float]:
    """Score predictions at TEST_X against the clean function, and against the mean of y given x."""
    mean = truth.conditional_mean(task, TEST_X, share)
    return {
        "mse": float(np.mean((predictions - truth.clean(task, TEST_X)) ** 2)),
        "mse_to_mean": float(np.mean((predictions - mean) ** 2)),
    }


CHECK = Check(
    overrides={"sizes": [2500], "curve_seeds": 2, "epochs": [10]},
    keys=("task", "n", "seed", "arm", "epochs"),
    columns=("mse", "mse_to_mean"),
)


def study(name: str, settings: TramSettings, check: Check = CHECK) -> Study[TramSettings]:
    return Study(name, settings, cells, run, 10, [check], on_device=True, gpu_batch_cells=50)
