"""How fast an SVM learns when it is told the slacks: exactly, with noise, or shuffled."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from lupi.evaluation.placebos import shuffled
from lupi.seeds import stream
from lupi_book.chapters.theory import slacks
from lupi_book.runs.settings import ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_by_cell, cell_name, grid


class SlackSettings(Settings):
    sizes: ListOf[Annotated[int, Field(ge=50, le=100_000)]] = (100, 200, 400, 800, 1600, 3200)
    signals: ListOf[Annotated[float, Field(ge=0.001, le=4)]] = tuple(2.0**k for k in range(-5, 2))
    slack_noises: ListOf[NonNegativeFloat] = (0.0, 0.25, 1.0, 4.0)
    dimension: Annotated[int, Field(ge=2, le=20)] = 10
    seeds: PositiveInt = 60


def _arms(settings: SlackSettings, cell: Cell) -> Iterator[Row]:
    signal, rng = cell["signal"], stream(cell_name(cell), "data")
    x, y = slacks.draw(cell["n"], settings.dimension, signal, rng)
    true_margins, blur = slacks.oracle_scale(signal) * y * x[:, 0], rng.standard_normal(len(y))
    # A row's slack is how far its margin falls short of 1; the oracle may misjudge the margin.
    told = {
        noise: np.maximum(0, 1 - true_margins - noise * blur) for noise in settings.slack_noises
    }
    arms = [
        ("no_pi", None, np.zeros(len(y))),
        ("shuffled", None, shuffled(x, np.maximum(0, 1 - true_margins), rng)),
        *(("oracle", noise, slack) for noise, slack in told.items()),
    ]
    for arm, noise, slack in arms:
        weights = slacks.fit_hinge(x, y, 1 - slack)
        yield {
            "arm": arm,
            "slack_noise": noise,
            # Rounded, so that a rule which is the best one up to the solver's precision scores 0.
            "excess": round(float(slacks.excess_error(weights, signal)), 12),
            "norm": float(np.linalg.norm(weights)),
        }


STUDY = Study(
    name="oracle-slacks",
    settings=SlackSettings(),
    cells=lambda settings: grid(
        signal=settings.signals, n=settings.sizes, seed=range(settings.seeds)
    ),
    run=cell_by_cell(_arms),
    batch_cells=60,
    checks=[
        Check(
            overrides={"sizes": [400], "signals": [0.25, 1], "seeds": 2},
            keys=("signal", "n", "seed", "arm", "slack_noise"),
            columns=("excess", "norm"),
        )
    ],
)
