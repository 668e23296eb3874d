"""The audit's folds and intervals, on tables with few groups or a drift.

The models are least squares in closed form, so that a thousand tables of each design are cheap.
An interval should hold its design's mean effect.
"""

from collections.abc import Sequence
from typing import get_args

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from lupi.arrays import Array
from lupi.auditing import folds, judge
from lupi.auditing.problem import Problem
from lupi.auditing.target import Target
from lupi.data import dependent
from lupi.data.samples import Sample
from lupi.runs.settings import Settings, Several
from lupi.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi.seeds import stream

LEVELS = {"half_95": 0.95, "half_99": 0.99}


class CoverageSettings(Settings):
    """Each seed of each design is another table."""

    designs: Several[dependent.Design] = get_args(dependent.Design)
    seeds: PositiveInt = 1000


def run(settings: CoverageSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    return [{**cell, **row} for cell in batch for row in _arms(cell)]


def _arms(cell: Cell) -> list[Row]:
    rows, groups, time = dependent.draw(cell["design"], stream(cell_name(cell), "data"))
    x, z, target = pd.DataFrame(rows.x), pd.DataFrame(rows.z), Target("y", rows.y, None)
    problem = Problem(x, z, target, x.shape[1], groups, time)
    kept, drawn = (
        folds.outer_folds(problem, None, cell["seed"])[0],
        folds.drawn_folds(problem, None, cell["seed"]),
    )
    plain_share = np.mean([len(own.test) for own in drawn]) / folds.mean_labels(problem, drawn)
    arms = {
        "audit": (kept, folds.overlap(problem, kept)),
        # Nadeau and Bengio's interval as it stands, which takes the rows to be independent.
        "plain": (drawn, folds.Overlap(float(plain_share), None)),
    }
    found = []
    for arm, (own, (share, count)) in arms.items():
        gains = pd.Series([gain(rows, fold) for fold in own])
        halves = {
            name: judge.corrected_interval(gains, share, level, count).high - gains.mean()
            for name, level in LEVELS.items()
        }
        found.append({"arm": arm, "effect": gains.mean(), **halves})
    return found


def gain(rows: Sample, fold: folds.Fold) -> float:
    """Return the R² of distillation from z, at λ = 0.5, less that of its twin."""
    x, z = (np.column_stack([np.ones(len(own)), own]) for own in (rows.x, rows.z))
    known = rows.y[fold.train]

    def fitted(inputs: Array, targets: Array) -> Array:
        return np.asarray(inputs @ np.linalg.lstsq(inputs[fold.train], targets)[0])

    blended = (known + fitted(z, known)[fold.train]) / 2
    twin, student = ((fitted(x, own) - rows.y)[fold.test] ** 2 for own in (known, blended))
    return float(np.mean(twin - student) / rows.y.var())


STUDY = Study(
    name="audit-coverage",
    settings=CoverageSettings(),
    cells=lambda settings: grid(design=settings.designs, seed=range(settings.seeds)),
    run=run,
    batch_cells=250,
    checks=[
        Check(overrides={"seeds": 2}, keys=("design", "seed", "arm"), columns=("effect", *LEVELS))
    ],
)
