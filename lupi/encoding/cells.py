"""A column's distinct cells, and the error for a cell that cannot be read."""

import re
import shlex
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from lupi.errors import LupiError, quoted

MISSING = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "?", ".", "-", "--", "–", "—"}
# Excel's #DIV/0! and #NAME? in any language, a cell too narrow to show, and LibreOffice's Err:502.
SPREADSHEET_ERROR = r"#[¡¿]?[^0-9#!? ][^#!? ]*[!?]|#nv|#n/[db]|####*|err:[0-9]{3}"

Cell = str | float


class CellError(LupiError):
    """A cell that cannot be read. `fix` is kept apart, so that a caller can give other advice."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.cause, self.fix = cause, fix

    def __str__(self) -> str:
        return f"{self.cause}. {self.fix}."


@dataclass(frozen=True)
class Distinct:
    """A column's distinct cells that are not missing, by the code that each row has."""

    column: pd.Series
    codes: np.ndarray
    cells: dict[int, Cell]

    @classmethod
    def of(cls, column: pd.Series, dash_is_label: bool | None = None) -> "Distinct":
        """Unless told otherwise, a dash is a label beside a plus, and missing without one."""
        codes, cells = factorized(column)
        is_label = "+" in cells if dash_is_label is None else dash_is_label
        kept = {i: c for i, c in enumerate(cells) if not is_missing(c) or (is_label and c == "-")}
        return cls(column, codes, kept)

    @property
    def texts(self) -> dict[int, str]:
        return {code: cell for code, cell in self.cells.items() if isinstance(cell, str)}

    def by_row(self, values: dict[int, Any], dtype: str) -> Any:
        return pd.Series(values, dtype=dtype).reindex(self.codes).array

    def mostly(self, predicate: Callable[[Cell], object]) -> bool:
        """Whether `predicate` holds for half of the filled rows, or for most distinct cells.

        The second test is needed because one word, such as "unknown", may fill most rows.
        """
        found = [code for code, cell in self.cells.items() if predicate(cell)]
        rows, filled = (np.isin(self.codes, codes).sum() for codes in (found, list(self.cells)))
        return bool(2 * rows >= filled or 2 * len(found) > len(self.cells))

    def refuse(self, code: int, cause: str, fix: str = "") -> NoReturn:
        refuse(self.column, int(np.argmax(self.codes == code)), cause, fix)


def factorized(column: pd.Series) -> tuple[np.ndarray, list[Cell]]:
    try:
        codes, uniques = pd.factorize(column)
    except (TypeError, NotImplementedError) as error:
        raise LupiError(
            f"Column {quoted(column.name)} holds lists or other nested values. Leave it out."
        ) from error
    return codes, [as_cell(value) for value in uniques.tolist()]


def as_cell(value: object) -> Cell:
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        # Long identifiers would run together as floats.
        return str(value) if isinstance(value, int) and abs(value) > 2**53 else float(value)
    return folded(value)


def folded(value: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(value)).casefold().split())


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(cell in MISSING or re.fullmatch(SPREADSHEET_ERROR, cell))


def flag(name: str, value: object) -> str:
    """Return a flag as it can be pasted into any system's shell."""
    text = for_shell(value)
    return f"--{name} {text}" if text == str(value) else f"--{name}={text}"


def for_shell(value: object) -> str:
    if re.fullmatch(r"[\w/][\w./=-]*", text := str(value)):
        return text
    return shlex.quote(text) if re.search(r'[$`!"]', text) else f'"{text}"'


def refuse(column: pd.Series, position: int, cause: str, fix: str = "") -> NoReturn:
    """Raise a CellError. Without `fix`, the advice is for one stray cell in a sound column."""
    place = f"{'line' if column.index.name == 'line' else 'row'} {column.index[position]}"
    value = str(column.iloc[position])
    raise CellError(
        f"In column {quoted(column.name)}, {place}: {quoted(value)} {cause}",
        fix or _stray_cell_advice(column, position, value),
    )


def _stray_cell_advice(column: pd.Series, position: int, value: str) -> str:
    fixes = ["Correct the cell"]
    if position < 2 and (column == column.iloc[position]).sum() == 1:
        fixes.append("if its row is part of the header, delete the row")
    if not any(map(str.isdigit, value)):
        fixes.append(f"if it means missing, give {flag('missing', f'{column.name}={value}')}")
    if column.nunique() <= max(30, len(column) / 4):  # more would be taken for an id
        fixes.append(f"if the column holds labels, give {flag('categorical', column.name)}")
    return "; ".join(fixes)
