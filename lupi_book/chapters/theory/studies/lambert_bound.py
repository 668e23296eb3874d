"""The gap between training error and true error under dropout, beside a bound of Lambert's form.

The data is generated: x ~ N(0, I), y is the sign of x₁ unless it is flipped, and z = y·x₁ says how
easy the row is. Errors are those of the network with its noise switched on.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor

from lupi.datasets.dataset import Dataset
from lupi.nets import MLP, Adam, Checkpoint, Recipe, Run, cross_entropy, train
from lupi.nets.sharing import HeteroscedasticDropout, PenalisedVariance
from lupi.seeds import stream
from lupi_book.chapters.theory.arms import BOUND
from lupi_book.chapters.theory.bernstein import gap_bound
from lupi_book.runs.arms import rows_given
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi_book.shared.quality import with_quality

DIMENSION = 2
Size = Annotated[int, Field(ge=50, le=1_000_000)]


class BoundSettings(Settings):
    flipped: ListOf[Fraction] = (0.0, 0.1)
    sizes: ListOf[Size] = (200, 400, 800, 1600, 3200, 6400)
    seeds: PositiveInt = 60
    test_rows: Size = 200_000
    width: Annotated[int, Field(ge=1, le=64)] = 4
    epochs: PositiveInt = 1000
    rate: PositiveFloat = 0.05
    variance_penalty: NonNegativeFloat = 1.0
    z_quality: Fraction = 1.0


@dataclass(frozen=True)
class FixedDropout(HeteroscedasticDropout):
    """Ordinary Gaussian dropout: log σ² is held at 0, whatever z is."""

    def __call__(self, parameters: Sequence[Tensor], inputs: Tensor) -> Tensor:
        return super().__call__([*parameters[:-2], *(0 * p for p in parameters[-2:])], inputs)


def draw(n: int, flipped: float, rng: np.random.Generator) -> Dataset:
    x = rng.standard_normal((n, DIMENSION))
    y = np.sign(x[:, 0]) * np.where(rng.random(n) < flipped, -1, 1)
    return Dataset(x, (y * x[:, 0])[:, None], (y > 0).astype(int))


def rows(arm: str, cell: Cell, n: int, purpose: str, quality: float = 1.0) -> Dataset:
    rng = stream(cell_name(cell), purpose)
    drawn = with_quality(draw(n, cell["flipped"], rng), quality, cell)
    return rows_given(BOUND[arm].given, drawn, rng)


def run(settings: BoundSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    table = []
    for arm in BOUND:
        samples = [rows(arm, cell, cell["n"], "data", settings.z_quality) for cell in batch]
        runs = [
            Run(cell_name(cell), x if arm == "no_pi" else np.hstack([x, z]), np.eye(2)[y])
            for cell, (x, z, y) in zip(batch, samples, strict=True)
        ]
        early: dict[int, float] = {}
        for model in train(_recipe(settings, arm), runs, {10, settings.epochs}, device):
            cell, trained = batch[model.index], runs[model.index]
            early.setdefault(model.index, model.loss(trained.inputs, trained.targets))
            if model.epoch == settings.epochs:
                rng = stream(cell_name(cell), "scoring")
                test = rows(arm, cell, settings.test_rows, "test", settings.z_quality)
                test_error = _error(model, test, rng)
                bits = sum(8 * weights.nbytes for weights in model.parameters)
                scores = {
                    "early_train_loss": early[model.index],
                    "train_error": _error(model, samples[model.index], rng),
                    "test_error": test_error,
                    "bound": gap_bound(test_error * (1 - test_error), cell["n"], bits),
                }
                table.append({**cell, "arm": arm, **scores})
    return table


def _recipe(settings: BoundSettings, arm: str) -> Recipe:
    base, optimizer = MLP((settings.width,), activation="tanh"), Adam(settings.rate)
    if arm == "no_pi":
        return Recipe(base, cross_entropy, optimizer)
    network = FixedDropout if arm == "dropout_fixed" else HeteroscedasticDropout
    loss = PenalisedVariance(cross_entropy, settings.variance_penalty)
    return Recipe(network(base, DIMENSION), loss, optimizer, noise=settings.width)


def _error(model: Checkpoint, rows: Dataset, rng: np.random.Generator) -> float:
    inputs = rows.X
    if noise := model.recipe.noise:
        inputs = np.hstack([rows.X, rows.Z, rng.standard_normal((len(rows.y), noise))])
    logits = replace(model, recipe=replace(model.recipe, noise=0)).predict(inputs)
    return float(np.mean(logits[:, :2].argmax(axis=1) != rows.y))


STUDY = Study(
    name="lambert-bound",
    settings=BoundSettings(),
    cells=lambda settings: grid(
        flipped=settings.flipped, n=settings.sizes, seed=range(settings.seeds)
    ),
    run=run,
    batch_cells=30,
    checks=[
        Check(
            overrides={"flipped": [0.1], "sizes": [400], "seeds": 1},
            keys=("flipped", "n", "seed", "arm"),
            columns=("early_train_loss", "test_error", "bound"),
            tolerance=0.03,  # the errors are those of a finished network
        )
    ],
    on_device=True,
)
