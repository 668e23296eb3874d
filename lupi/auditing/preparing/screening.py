"""Which of the caller's columns can be used, and what is doubtful in those that are."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lupi.auditing import columns
from lupi.auditing.names import ID_NAME, Caution, spelled
from lupi.auditing.preparing import leaks
from lupi.auditing.preparing.target import Target
from lupi.auditing.reading.doubts import doubts
from lupi.auditing.reading.missing import USUAL_WORDS, likely_codes
from lupi.encoding.cells import flag
from lupi.errors import InputError, quoted
from lupi.methods.labels import has_lone_minus_one

# The share of labelled rows that may have no x at all, or no z, without a caution.
MAX_EMPTY_SHARE = 0.2
ONE_ROW_A_CASE = "If a case's values stand on several rows, as with repeating forms, join them."


class Screened(NamedTuple):
    """The columns to use, the notes, and a description of every column."""

    kept: pd.DataFrame
    notes: list[str]
    read_as: dict[str, str]


def screen(given: pd.DataFrame, read: pd.DataFrame, role: str, target: Target) -> Screened:
    """`read` is what `columns.read` made of the `given` columns."""
    frame, labelled = columns.numbers_and_labels(read), ~np.isnan(target.values)
    notes, dropped = [], {}
    for name, column in frame.items():
        if leaks.is_the_target(column, target):
            raise InputError(
                f"The {role} column {quoted(name)} is the target {quoted(target.name)} under "
                "another name. Leave it out."
            )
        if column[labelled].isna().all():
            dropped[name] = "is empty in every labelled row" if column.count() else "is empty"
        elif why := leaks.why_identifier(read[name]):
            dropped[name] = why
        elif ID_NAME.search(str(name)) and column.dtype == "category":
            notes.append(
                f"Column {quoted(name)} is named like an id, and takes part as labels. If new rows "
                "will have new ids, give it as the groups, or leave it out."
            )
    notes += [f"Column {quoted(name)} {why}, and is left out." for name, why in dropped.items()]
    if len(dropped) == frame.shape[1]:
        advice = [ONE_ROW_A_CASE] if any("labelled" in why for why in dropped.values()) else []
        raise InputError(" ".join([f"There is no {role} column to use.", *notes, *advice]))
    read_as = {
        name: f"left out: it {dropped[name]}"
        if name in dropped
        else columns.described(read[name], given[name])
        for name in read.columns
    }
    kept, read = (table.drop(columns=list(dropped)) for table in (frame, read))
    notes += doubts(given, read)
    for name, column in read.select_dtypes(exclude="category").items():
        notes += _code_cautions(name, likely_codes(column), "a value")
    if (is_empty := kept[labelled].isna().all(axis=1)).mean() > MAX_EMPTY_SHARE:
        count = f"{is_empty.sum():,} of the {len(is_empty):,} labelled rows"
        notes.append(Caution(f"{count} have no {role} value at all. {ONE_ROW_A_CASE}"))
    return Screened(kept, notes, read_as)


def screen_target(given: pd.DataFrame, read: pd.DataFrame, target: Target) -> list[str]:
    """Return notes on the target. A label such as "unknown" is harmful here, unlike in x or z."""
    notes = doubts(given, read)
    if target.classes is None:
        return notes + _code_cautions(target.name, likely_codes(read[target.name]), "a value")
    labels = sorted(map(spelled, target.classes.tolist()))
    codes = likely_codes(pd.to_numeric(pd.Series(labels), errors="coerce"))
    codes += [label for label in labels if label.lower() in USUAL_WORDS]
    if has_lone_minus_one(target.classes) and labels != ["-1", "1"] and "-1" not in codes:
        codes.append("-1")
    return notes + _code_cautions(target.name, codes, "a class")


def _code_cautions(name: object, codes: list[str], taken_for: str) -> list[str]:
    flags = " ".join(flag("missing", f"{name}={code}") for code in codes)
    note = (
        f"Column {quoted(name)} holds {' and '.join(codes)}, taken for {taken_for}. If that "
        f'is a code for "missing", give {flags}, or `missing` in Python.'
    )
    return [Caution(note)] if codes else []
