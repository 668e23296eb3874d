"""Notes on text columns that may not have been read as the user meant."""

import re
from collections.abc import Iterator

import pandas as pd

from lupi.auditing.names import ID_NAME, Caution
from lupi.auditing.reading.columns import as_spelled
from lupi.encoding.cells import SPREADSHEET_ERROR, Distinct, flag
from lupi.errors import quoted

MAX_NUMBERED_LABELS = 30
ONE_NUMBER = re.compile(r"(\D*)(\d[\d.,]*)(\D*)")


def doubts(given: pd.DataFrame, read: pd.DataFrame) -> list[str]:
    """Return a note on each column of `read` whose cells in `given` may have been misread."""
    notes: list[str] = []
    for name, column in read.items():
        cells = given[name]
        if cells.dtype.kind != "O" or cells.dtype == "category":
            continue
        as_labels = f"give {flag('categorical', name)}, or in Python the dtype category"
        if column.dtype == "category" and not ID_NAME.search(str(name)):
            notes += [
                f"{note} To keep its spelling, {as_labels}." for note in _merged(cells, column)
            ]
            notes += _numbers_among(cells)
        elif (padded := _first(cells, r"0[0-9]+")) and column.dtype.kind == "f":
            notes.append(
                Caution(
                    f"Column {quoted(name)} is read as a quantity, though {quoted(padded)} has a "
                    f"leading zero, as a code would. If it holds codes, {as_labels}."
                )
            )
        if column.hasnans and (error := _first(cells, SPREADSHEET_ERROR)):
            notes.append(
                f"Column {quoted(name)} has spreadsheet errors, such as {quoted(error)}: "
                "read as missing."
            )
    return notes


def _first(cells: pd.Series, pattern: str) -> str | None:
    texts = cells.astype("string").str.strip()
    found = texts[texts.str.fullmatch(f"(?:{pattern})", case=False, na=False)]
    return str(found.iloc[0]) if len(found) else None


def _merged(cells: pd.Series, read: pd.Series) -> Iterator[str]:
    """Say where labels were merged or one was taken for missing, since AA and Aa may be unlike."""
    pairs = pd.DataFrame({"given": as_spelled(cells).array, "read": read.array})
    pairs = pairs.dropna(subset="given").drop_duplicates().astype(object)
    pairs = pairs.assign(given=pairs["given"].str.strip()).drop_duplicates().fillna("")
    changed = pairs["read"].duplicated(keep=False) | (pairs["read"] == "")
    for label, given in pairs[changed].groupby("read")["given"]:
        words = [
            quoted(spelling)
            for spelling in given
            if any(map(str.isalpha, spelling)) and spelling[0] != "#"
        ]
        if len(words) > bool(label):
            result = "one label" if label else "missing"
            yield f"Column {quoted(cells.name)} reads {' and '.join(words[:3])} as {result}."
            return


def _numbers_among(cells: pd.Series) -> Iterator[str]:
    """Caution if a column of labels looks like quantities, such as "12 months".

    Consecutively numbered labels, such as "ward 2", are usual, and so are codes such as E11.9.
    """
    distinct = Distinct.of(cells)
    labels = {str(cell): code for code, cell in distinct.cells.items()}
    numbered = [
        label for label in labels if re.search(r"\d", label) and not re.match(r"[a-z]+\d", label)
    ]
    found = [match for label in numbered if (match := ONE_NUMBER.fullmatch(label))]
    units = {(match[1], match[3].removesuffix("s")) for match in found}
    is_run = {match[2] for match in found} <= {str(number) for number in range(len(found) + 1)}
    has_one_unit = len(found) > 2 and len(units) == 1 and not is_run
    if len(numbered) > len(labels) / 3 and (has_one_unit or len(numbered) > MAX_NUMBERED_LABELS):
        first = cells.iloc[int((distinct.codes == labels[numbered[0]]).argmax())]
        yield Caution(
            f"Column {quoted(cells.name)} is read as labels, though many hold a number, as "
            f"{quoted(first)} does. If it is a quantity, write it in plain numbers."
        )
