"""Finding the table among the cells of a user's file: its header, its columns and its rows."""

import math
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Literal

import pandas as pd

from lupi.auditing.names import ID_NAME, Caution
from lupi.auditing.reading import file, header
from lupi.auditing.reading.header import as_name, place
from lupi.encoding.cells import folded
from lupi.encoding.numbers import is_number, number, settled_decimal
from lupi.errors import LupiError, quoted

TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt|average|mean)\W*(\(.*)?", re.I)
SAVED_INDEX = ("", "Unnamed: 0")


def read_table(
    path: Path,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: Literal[".", ","] | None = None,
    expected: Collection[str] = (),
) -> pd.DataFrame:
    """Return the table's cells, indexed by their line or row in the file.

    The decimal mark, if it is given or the file settles it, is in `attrs["decimal"]`. What was
    skipped is said in `attrs["notes"]`, and a text file's separator is in `attrs["separator"]`.
    Rows to be scored come with `expected` names. These show the header, so nothing is guessed:
    a saved index is kept, and so is every row with a cell, unless it repeats the header.
    """
    data, suffix = file.unpacked(path)
    if not data:
        raise LupiError(f"{path} is empty. Give a file that holds a table.")
    separator = None
    notes: list[str] = []
    if suffix in file.WORKBOOKS:
        table = _table(file.sheet_cells(data, sheet), notes, expected)
    elif sheet is not None:
        raise LupiError(f"{path} is not a workbook. Leave out --sheet.")
    elif suffix in file.PARQUET:
        table = file.parquet_table(data, keeps_index=bool(expected))
    else:
        cells = file.text_cells(data, encoding)
        separator = cells.attrs.pop("separator")
        table = _table(cells, notes, expected)
    if table.empty:
        raise LupiError(f"{path} has no rows of data. Give a file that holds a table.")
    file.check_limits(rows=len(table))
    table.columns = pd.Index([as_name(name) for name in table.columns])
    for name, count in Counter(table.columns).items():
        if count > 1:
            raise LupiError(
                f"{count} columns are called {quoted(name)}. Give each a name of its own."
            )
    if mark := decimal or _decimal(table, separator):
        table.attrs["decimal"] = mark
    table.attrs |= {"notes": notes, "separator": separator}
    return table


def _table(cells: pd.DataFrame, notes: list[str], expected: Collection[str]) -> pd.DataFrame:
    filled = cells.fillna("").ne("").astype(bool)
    in_use = filled.any(axis=1)
    widths = cells.notna().sum(axis=1)[in_use]
    cells, filled = cells[in_use], filled[in_use]
    if cells.empty:
        return cells
    cells = cells.loc[:, filled.any()].fillna("")
    start = header.header_position(cells.head(file.TOP_ROWS).map(as_name), expected)
    names, body = cells.iloc[start].map(as_name), cells.iloc[start + 1 :]
    alike = body[body.iloc[:, -1] == cells.iloc[start, -1]]
    again = alike.index[alike.eq(cells.iloc[start]).all(axis=1)]
    if len(skipped := body.index[: 0 if expected else header.extra_rows(body)].union(again)):
        lines = ", ".join(map(str, skipped[:5])) + (" and more" if len(skipped) > 5 else "")
        notes.append(f"Skipped as part of the header: {body.index.name} {lines}.")
        body = body.drop(skipped)
    if body.empty:
        return body
    if expected and (count := (~in_use.loc[body.index[0] : body.index[-1]]).sum()):
        notes.append(f"Empty rows among the others are left out: {count:,}.")
    if len(body) > 1 and not expected:
        _refuse_footer(body)
    _refuse_ragged(widths.iloc[start:], named=int(names.index[names != ""][-1]) + 1)
    if not names.map(folded).isin(list(map(folded, expected))).any():
        header.refuse_missing_header(names, body)
    if widths[body.index].min() == widths.iloc[start] + 1:
        names = _with_row_names(names, body, widths.iloc[start], notes)
    labels, first = body.iloc[:, 0], names.index[0]
    if names.iloc[0] in SAVED_INDEX and (
        expected or labels.is_unique or labels.map(is_number).all()
    ):
        names = names.mask(names.index == first, SAVED_INDEX[1]) if expected else names.drop(first)
    for column in names.index[names == ""]:
        if len(strays := body[column][body[column] != ""]):
            raise LupiError(
                f"{place(body, strays.index[0])} holds {quoted(strays.iloc[0])} in column "
                f"{column + 1}, which has no name. Name the column or remove the cell."
            )
    names = names[names != ""]
    return body[names.index].set_axis(list(names), axis=1)


def _with_row_names(
    names: pd.Series, body: pd.DataFrame, width: int, notes: list[str]
) -> pd.Series:
    """Return the names for a header that is one cell shorter than the rows.

    Either the first column holds R's row names, which get no header, or each row ends in a comma.
    """
    first, ends_empty = body.iloc[:, 0], width not in body.columns
    are_fractions = first.head(file.TOP_ROWS).str.fullmatch(r"-?\d*[.,]\d+").mean() > 0.5
    if names.iloc[0] == "" or not first.is_unique or (first == "").any() or are_fractions:
        return names
    short, is_id = "The header is one cell short", ID_NAME.search(names.iloc[0])
    if is_id and ends_empty:
        advice = "If the first cells are row names, as R writes them, start the header with one."
        notes.append(Caution(f"{short}: each row is taken to end in a separator. {advice}"))
        return names
    if not (is_id or ends_empty) and list(first) == [str(row + 1) for row in range(len(first))]:
        notes.append(Caution(f"{short}: the first column is taken for R's row names."))
        return names.shift(fill_value="")
    other = (
        "If each row just ends in a separator, end the header in one too."
        if ends_empty
        else f"If not, name column {width + 1}, which has no name."
    )
    raise LupiError(
        f"{short}. If the rows' first cells are row names, as R "
        f"writes them, start the header with a separator. {other}"
    )


def _refuse_ragged(widths: pd.Series, named: int) -> None:
    # Some programs end every row but the header with a separator.
    header, usual = widths.iloc[0], max(widths.iloc[1:].mode().iloc[0], named)
    if len(ragged := widths[(widths != header) & (widths != usual)]):
        raise LupiError(
            f"Line {ragged.index[0]} has {ragged.iloc[0]} cells, but the header has {header}. "
            "Correct or delete the line, and put quotation marks around cells with separators."
        )


def _refuse_footer(body: pd.DataFrame) -> None:
    last, above = body.iloc[-1], body.iloc[:-1]
    last = last[last != ""]
    label, numbers = last.iloc[0], last[last.map(is_number).astype(bool)]
    is_note = len(last) == 1 and numbers.empty and body.shape[1] > 2
    is_total = TOTAL.fullmatch(as_name(label))
    is_new = not above[last.index[0]].eq(label).any()
    sums = len(numbers) and all(_is_sum(cell, above[column]) for column, cell in numbers.items())
    if sums or (is_new and (is_note or is_total)):
        raise LupiError(
            f"{place(body, body.index[-1])} ({quoted(label)}) looks like totals or a note, not "
            "data. Delete it."
        )


def _is_sum(total: object, cells: pd.Series) -> bool:
    for mark in ".,":
        whole = number(str(total), mark) or math.nan
        values = {cell: number(str(cell), mark) or 0.0 for cell in cells.unique()}
        parts = cells.map(values).to_numpy(float)
        # Among a few rows, or labels such as −1 and 1, one can be the sum of the rest by chance.
        if (parts != 0).sum() > 3 and whole not in parts and math.isclose(parts.sum(), whole):
            return True
    return False


def _decimal(table: pd.DataFrame, separator: str | None) -> str | None:
    top = table.head(file.TOP_ROWS).to_numpy(dtype=object).ravel()
    texts = {cell for cell in top if isinstance(cell, str) and is_number(cell)}
    mark = settled_decimal(texts)
    if separator == ",":  # a quoted "1,2" may be a list, so it says nothing about other columns
        has_point = any(settled_decimal([text]) == "." for text in texts)
        return "." if has_point or not any("," in text for text in texts) else None
    return mark
