"""Provodin's Appendix A by simulation, varying one quantity of the linear model at a time."""

from typing import Annotated, Literal, get_args

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from lupi.errors import LupiError
from lupi.seeds import stream
from lupi_book.runs.settings import ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_by_cell, cell_name
from lupi_book.shared.linear_model import LinearModel, RowCount, Width

Axis = Literal["n", "m", "dz", "v"]


class AppendixSettings(Settings):
    """The first value of each axis is held while another varies. A row averages `draws` fits."""

    axes: ListOf[Axis] = get_args(Axis)
    n: ListOf[RowCount] = (60, 28, 31, 35, 45, 100, 200, 400)
    m: ListOf[RowCount] = (200, 0, 10, 30, 100, 1000)
    dz: ListOf[Width] = (10, 1, 5, 15, 20, 25, 30, 35)
    v: ListOf[NonNegativeFloat] = (1.0, 0.0, 0.25, 0.5, 0.75, 1.25, 1.5)
    dx: Width = 10
    sigma: PositiveFloat = 1.0
    seeds: PositiveInt = 50
    draws: Annotated[int, Field(ge=1, le=1000)] = 400


def cells(settings: AppendixSettings) -> list[Cell]:
    held = {axis: getattr(settings, axis)[0] for axis in get_args(Axis)}
    points = [{**held, axis: value} for axis in settings.axes for value in getattr(settings, axis)]
    points = [point for index, point in enumerate(points) if point not in points[:index]]
    if small := [point for point in points if point["n"] <= settings.dx + point["dz"] + 1]:
        raise LupiError(f"The teacher needs n > dx + dz + 1, which fails at {cell_name(small[0])}.")
    fixed = {"dx": settings.dx, "sigma": settings.sigma}
    return [{**point, **fixed, "seed": seed} for point in points for seed in range(settings.seeds)]


def _arms(settings: AppendixSettings, cell: Cell) -> list[Row]:
    model = LinearModel(**{name: value for name, value in cell.items() if name != "seed"})
    errors = model.simulate(settings.draws, stream(cell_name(cell), "data"))
    return [{"arm": arm, "error": float(errors[arm].mean())} for arm in errors]


STUDY = Study(
    name="appendix-a",
    settings=AppendixSettings(),
    cells=cells,
    run=cell_by_cell(_arms),
    batch_cells=50,
    checks=[
        Check(
            overrides={"axes": ["v"], "seeds": 2},
            keys=("n", "m", "dz", "v", "seed", "arm"),
            columns=("error",),
        )
    ],
)
