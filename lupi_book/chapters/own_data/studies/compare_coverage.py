"""The draws and intervals of `lupi.compare`, on the generated tables of `audit-coverage`.

One more design has many independent rows, so that two draws share few of them.
"""

from collections.abc import Iterator
from typing import Annotated, Literal, get_args

import pandas as pd
from pydantic import Field, PositiveInt

from lupi.evaluation.draws import TableDraws
from lupi.evaluation.evidence import interval
from lupi.evaluation.gains import PairedScores
from lupi.seeds import stream
from lupi_book.chapters.own_data import dependent_rows
from lupi_book.chapters.own_data.studies.audit_coverage import gain
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_by_cell, cell_name, grid
from lupi_book.shared.quality import with_quality

Design = Literal[dependent_rows.Design, "large"]
LARGE_ROWS = 50_000


class CompareCoverageSettings(Settings):
    """Each seed of each design is another table. All but the "large" ones have `rows` rows."""

    designs: ListOf[Design] = get_args(Design)
    sizes: ListOf[Annotated[int, Field(ge=10, le=140)]] = (30, 140)
    repeats: Annotated[int, Field(ge=2)] = 20
    seeds: PositiveInt = 500
    # With fewer, some folds could not give a draw of the largest size.
    rows: Annotated[int, Field(ge=dependent_rows.ROWS)] = dependent_rows.ROWS
    z_quality: Fraction = 1.0


def _arms(settings: CompareCoverageSettings, cell: Cell) -> Iterator[Row]:
    design, rng = cell["design"], stream(cell_name(cell), "data")
    kind, count = ("independent", LARGE_ROWS) if design == "large" else (design, settings.rows)
    rows = with_quality(dependent_rows.draw(kind, rng, count), settings.z_quality, cell)
    draws, variance = TableDraws(rows, settings.repeats, None, cell["seed"]), rows.y.var()
    for size in settings.sizes:
        gains = [gain(*draws.draw(size, repeat), variance) for repeat in range(settings.repeats)]
        paired = PairedScores(pd.DataFrame(), draws.overlap(size), margin=0)
        intervals = {
            "compare": paired.interval(pd.Series(gains, draws.test_sets), tried=1),
            "plain": interval(gains),
        }
        for arm, found in intervals.items():
            yield {"n": size, "arm": arm, "effect": found.mean, "half_95": found.high - found.mean}


STUDY = Study(
    name="compare-coverage",
    settings=CompareCoverageSettings(),
    cells=lambda settings: grid(design=settings.designs, seed=range(settings.seeds)),
    run=cell_by_cell(_arms),
    batch_cells=100,
    checks=[
        Check(
            overrides={"seeds": 1},
            keys=("design", "seed", "n", "arm"),
            columns=("effect", "half_95"),
        )
    ],
)
