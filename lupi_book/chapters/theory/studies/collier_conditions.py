"""Collier's two conditions for marginalisation, each alone and on both sides of its threshold."""

from typing import Annotated, get_args

from pydantic import Field, NonNegativeFloat, PositiveInt

from lupi.errors import LupiError
from lupi.seeds import stream
from lupi_book.chapters.theory.marginal import Condition, MarginalModel
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_by_cell, cell_name, grid
from lupi_book.shared.linear_model import RowCount, Width


class ConditionSettings(Settings):
    """A strength is a multiple of the threshold. A seed draws x; a row averages `draws` fits.

    The threshold is that of the true z, whatever the `z_quality` of the z that the fits are given.
    """

    conditions: ListOf[Condition] = get_args(Condition)
    strengths: ListOf[NonNegativeFloat] = (0.0, 0.5, 0.8, 1.0, 1.25, 2.0, 3.0)
    n: RowCount = 40
    dx: Width = 10
    dz: Width = 10
    seeds: PositiveInt = 50
    draws: Annotated[int, Field(ge=1, le=1000)] = 400
    z_quality: Fraction = 1.0


def cells(settings: ConditionSettings) -> list[Cell]:
    if settings.n <= settings.dx + settings.dz + 1:
        raise LupiError(f"The fit on x and z needs n > dx + dz + 1, which fails at n={settings.n}.")
    return grid(
        condition=settings.conditions,
        strength=settings.strengths,
        n=[settings.n],
        dx=[settings.dx],
        dz=[settings.dz],
        seed=range(settings.seeds),
    )


def _arms(settings: ConditionSettings, cell: Cell) -> list[Row]:
    model = MarginalModel(**{name: value for name, value in cell.items() if name != "seed"})
    risks = model.simulate(settings.draws, stream(cell_name(cell), "data"), settings.z_quality)
    return [{"arm": arm, "risk": float(risks[arm].mean())} for arm in risks]


STUDY = Study(
    name="collier-conditions",
    settings=ConditionSettings(),
    cells=cells,
    run=cell_by_cell(_arms),
    batch_cells=50,
    checks=[
        Check(
            overrides={"seeds": 2},
            keys=("condition", "strength", "seed", "arm"),
            columns=("risk",),
        )
    ],
)
