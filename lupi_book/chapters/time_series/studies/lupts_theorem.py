"""LuPTS on Karlsson et al.'s linear system, with and without a direct path from x to y.

An error is the squared distance from the best weights, over their squared length.
"""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from lupi.datasets.dataset import Dataset
from lupi.seeds import stream
from lupi_book.chapters.time_series.fitting import Rule, Size, fitted, ridge
from lupi_book.chapters.time_series.linear_system import LinearSystem
from lupi_book.chapters.time_series.lupts import lupts, shortest_fit, steps_of
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_by_cell, cell_name, grid
from lupi_book.shared.quality import with_quality

DIMENSION = 25


class TheoremSettings(Settings):
    """`directs` are sizes of the direct path, at 0 for a Markov system. `steps` counts x."""

    sizes: ListOf[Size] = (100, 200, 400, 1000)
    directs: ListOf[NonNegativeFloat] = (0, 0.1, 0.2, 0.4, 0.8, 1.4)
    seeds: PositiveInt = 100
    steps: Annotated[int, Field(ge=2, le=30)] = 10
    noise: NonNegativeFloat = 1.0
    z_quality: Fraction = 1.0


def _least_squares(rows: Dataset) -> Rule:
    weights = shortest_fit(rows.X, rows.y)
    return lambda x: x @ weights


def _lupts(rows: Dataset) -> Rule:
    weights = lupts(steps_of(rows.X, rows.Z), rows.y)
    return lambda x: x @ weights


METHODS = {
    "no_pi": _least_squares,
    "ridge": ridge,
    **dict.fromkeys(("lupts", "lupts_shuffled", "lupts_self"), _lupts),
}


def _arms(settings: TheoremSettings, cell: Cell) -> Iterator[Row]:
    # A seed keeps its system at every size, and for every direct path.
    rng = stream(cell["seed"], "linear system")
    system = LinearSystem.random(settings.steps, DIMENSION, cell["direct"], settings.noise, rng)
    rows = system.draw(cell["n"], stream(cell_name(cell), "data"))
    best, unit_rows = system.best_weights, np.eye(DIMENSION)
    for arm, rule in fitted(METHODS, with_quality(rows, settings.z_quality, cell), cell).items():
        mistake = rule(unit_rows) - rule(0 * unit_rows) - best
        row = {"arm": arm, "error": mistake @ mistake / (best @ best), "saving": np.nan}
        if arm == "lupts" and cell["direct"] == 0 and settings.z_quality == 1:
            row["saving"] = system.saving(steps_of(rows.X, rows.Z)) / (best @ best)
        yield row


STUDY = Study(
    name="lupts-theorem",
    settings=TheoremSettings(),
    cells=lambda s: grid(n=s.sizes, direct=list(map(float, s.directs)), seed=range(s.seeds)),
    run=cell_by_cell(_arms),
    batch_cells=100,
    checks=[
        Check(
            overrides={"sizes": [100], "directs": [0, 0.4], "seeds": 2},
            keys=("n", "direct", "seed", "arm"),
            columns=("error", "saving"),
        )
    ],
)
