"""The audit's folds and intervals, on tables with few groups or a drift.

The models are least squares in closed form, so that a thousand tables of each design are cheap.
An interval should hold its design's mean effect. In time order it should also hold the gain on the
rows that come next, and that is tried on long tables too, where a drift outweighs the noise.
"""

from typing import Annotated, get_args

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, PositiveInt

from lupi.arrays import Array
from lupi.auditing.fitting import folds
from lupi.auditing.preparing.problem import Problem
from lupi.auditing.preparing.target import Target
from lupi.datasets.dataset import Dataset
from lupi.evaluation import splits
from lupi.evaluation.evidence import Overlap, interval
from lupi.methods.soft_targets import blend
from lupi.seeds import stream
from lupi_book.chapters.own_data import dependent_rows
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_by_cell, cell_name, grid
from lupi_book.shared.plain_splits import split_by
from lupi_book.shared.quality import with_quality

LEVELS = {"half_95": 0.95, "half_99": 0.99}
LONGER, LONG = 10, "audit, long table"


class CoverageSettings(Settings):
    """Each seed of each design is another table."""

    designs: ListOf[dependent_rows.Design] = get_args(dependent_rows.Design)
    seeds: PositiveInt = 1000
    rows: Annotated[int, Field(ge=100)] = dependent_rows.ROWS
    z_quality: Fraction = 1.0


def _arms(settings: CoverageSettings, cell: Cell) -> list[Row]:
    found = _on_one_table(settings, cell, settings.rows)
    if cell["design"] in dependent_rows.IN_TIME:
        found.append(_on_one_table(settings, cell, LONGER * settings.rows)[0] | {"arm": LONG})
    return found


def _on_one_table(settings: CoverageSettings, cell: Cell, count: int) -> list[Row]:
    design, rng = cell["design"], stream(cell_name(cell), "data")
    rows, later = dependent_rows.with_future(
        design, rng, count, count // 10 * (design in dependent_rows.IN_TIME)
    )
    rows = with_quality(rows, settings.z_quality, cell)
    truth = {"next_gain": gain(rows, later, rows.y.var()) if len(later.y) else None}
    problem = Problem(rows, Target("y", rows.y, None), rows.X.shape[1])
    kept = folds.outer_folds(problem, None, cell["seed"])[0]
    drawn = folds.drawn_folds(problem, None, cell["seed"])
    plain_share = np.mean([len(fold.test) for fold in drawn]) / splits.mean_labels(rows, drawn)
    arms = {
        "audit": (kept, splits.overlap(rows, kept)),
        # Nadeau and Bengio's interval as it stands, which takes the rows to be independent.
        "plain": (drawn, Overlap(float(plain_share))),
    }
    return [
        {
            "arm": arm,
            **widths([gain(*split_by(fold, rows), rows.y.var()) for fold in used], overlap),
        }
        | truth
        for arm, (used, overlap) in arms.items()
    ]


def widths(gains: ArrayLike, overlap: Overlap) -> Row:
    """Return the mean gain, and half the width of its interval at each level."""
    intervals = {name: interval(gains, level, overlap) for name, level in LEVELS.items()}
    return {"effect": np.mean(np.asarray(gains))} | {
        n: i.high - i.mean for n, i in intervals.items()
    }


def gain(train: Dataset, test: Dataset, variance: float) -> float:
    """Return the R² of distillation from z, at λ = 0.5, less that of its twin."""

    def predicted(inputs: Array, targets: Array, new: Array) -> Array:
        known, asked = (np.column_stack([np.ones(len(part)), part]) for part in (inputs, new))
        return np.asarray(asked @ np.linalg.lstsq(known, targets)[0])

    blended, _ = blend(train.y, predicted(train.Z, train.y, train.Z), 0.5, 0.5)
    twin, student = ((predicted(train.X, y, test.X) - test.y) ** 2 for y in (train.y, blended))
    return float(np.mean(twin - student) / variance)


STUDY = Study(
    name="audit-coverage",
    settings=CoverageSettings(),
    cells=lambda settings: grid(design=settings.designs, seed=range(settings.seeds)),
    run=cell_by_cell(_arms),
    batch_cells=250,
    checks=[
        Check(overrides={"seeds": 2}, keys=("design", "seed", "arm"), columns=("effect", *LEVELS))
    ],
)
