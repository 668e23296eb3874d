"""What a study is."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any, Generic, TypeVar

from lupi.datasets.files import DataFile
from lupi_book.runs.settings import Settings

S = TypeVar("S", bound=Settings)

# One setting and one seed, such as {"n": 200, "seed": 3}. A cell holds all its arms, because
# students need their teachers and the arms share data and initial weights.
Cell = dict[str, Any]
Row = dict[str, Any]

TOLERANCE = 0.002


def grid(**axes: Sequence[Any]) -> list[Cell]:
    """Return every combination of the axes' values, the last axis changing fastest."""
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def cell_name(cell: Cell) -> str:
    """Return the text that identifies a cell, and seeds all its draws."""
    return ",".join(f"{axis}={value}" for axis, value in cell.items())


def by_name(files: Sequence[DataFile]) -> dict[str, DataFile]:
    """Key files by their names. Only those that share a name get their subfolder before it."""
    names = [file.name for file in files]
    return {
        file.name if names.count(file.name) == 1 else f"{file.subfolder}/{file.name}": file
        for file in files
    }


def cell_by_cell(
    arms: Callable[[S, Cell], Iterable[Row]],
) -> Callable[[S, Sequence[Cell], str], list[Row]]:
    """Return the `run` of a study whose cells share no work. `arms` gives one cell's rows."""
    return partial(_run_each, arms)


def _run_each(
    arms: Callable[[S, Cell], Iterable[Row]], settings: S, cells: Sequence[Cell], device: str
) -> list[Row]:
    return [{**cell, **row} for cell in cells for row in arms(settings, cell)]


@dataclass(frozen=True)
class Check:
    """A slice of a record that is run again, and how closely it must agree.

    `overrides` narrow the settings to the slice. Rows are matched on `keys`, and each of `columns`
    must agree within the relative `tolerance`; text must be equal. A value below its column's entry
    in `scales` is compared on that scale, as a difference that may be near 0 has to be.
    """

    overrides: Mapping[str, Any]
    keys: tuple[str, ...]
    columns: tuple[str, ...]
    tolerance: float = TOLERANCE
    scales: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Study(Generic[S]):
    """A grid of cells, and a function from cells to the rows of a tidy table.

    `run(settings, cells, device)` gets up to `batch_cells` cells that differ only in their seed,
    or on a GPU, which wants larger stacks, up to `gpu_batch_cells`. Each row that it returns starts
    with its cell's values. Between them, the `checks` must repeat every arm of the record. A study
    that is not `on_device` runs on the CPU, and may load no torch. `libraries` names any optional
    ones that it imports only once it runs.
    """

    name: str
    settings: S
    cells: Callable[[S], list[Cell]]
    run: Callable[[S, Sequence[Cell], str], list[Row]]
    batch_cells: int
    checks: Sequence[Check]
    files: Callable[[S], Sequence[DataFile]] = lambda settings: ()
    libraries: Callable[[S], Sequence[str]] = lambda settings: ()
    on_device: bool = False
    gpu_batch_cells: int | None = None
