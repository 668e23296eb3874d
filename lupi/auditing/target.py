"""The target: its task and its classes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lupi.arrays import Array
from lupi.auditing.columns import numbers_and_labels
from lupi.auditing.names import TASKS
from lupi.errors import InputError

FEWEST_LABELS, FEWEST_IN_CLASS, MOST_CLASSES = 30, 5, 50
# Whole numbers with more values than this are taken for a quantity.
MOST_NUMBERED_CLASSES = 10


class Target(NamedTuple):
    """`values` are numbers, or positions in `classes`, and NaN where a row has no label."""

    name: str
    values: Array
    classes: Array | None
    is_yes_or_no: bool = False


def read_target(frame: pd.DataFrame, read: pd.DataFrame, task: str) -> Target:
    """`read` is what `columns.read` made of the caller's `frame`."""
    if task not in TASKS:
        raise InputError(f"task must be one of {', '.join(TASKS)}, got {task!r}.")
    name = frame.columns[0]
    column = numbers_and_labels(read).iloc[:, 0]
    known, is_text = column.dropna(), column.dtype == "category"
    require_labels(len(known), name)
    if known.nunique() == 1:
        raise InputError(f"The target {name!r} has only one class or value: nothing to predict.")
    if task == "auto":
        numbered = is_text or (known.nunique() <= MOST_NUMBERED_CLASSES and not (known % 1).any())
        task = "classification" if numbered or known.nunique() == 2 else "regression"
    if task == "regression":
        if is_text:
            raise InputError(f"Regression needs numbers, and {name!r} holds {known.iloc[0]!r}.")
        return Target(name, column.to_numpy(), None)

    if known.nunique() > MOST_CLASSES:
        raise InputError(
            f"The target {name!r} has {known.nunique():,} classes, and the limit is {MOST_CLASSES}."
        )
    codes = pd.factorize(column, sort=True)[0]
    # Each class keeps the spelling of its first row.
    first_rows = [int(np.argmax(codes == code)) for code in range(known.nunique())]
    classes = np.asarray(frame[name].iloc[first_rows].tolist())
    is_yes_or_no = set(known.unique()) in ({0, 1}, {-1, 1}, {"0", "1"})
    target = Target(name, np.where(codes < 0, np.nan, codes), classes, is_yes_or_no)
    require_each_class(target)
    return target


def require_labels(count: int, name: str) -> None:
    if count < FEWEST_LABELS:
        raise InputError(
            f"Too few rows: {count} have a value of {name!r}, and an audit needs {FEWEST_LABELS}."
        )


def require_each_class(target: Target) -> None:
    if target.classes is None:
        return
    for code, label in enumerate(target.classes.tolist()):
        if (count := np.sum(target.values == code)) < FEWEST_IN_CLASS:
            fixes = "Correct, merge or drop it, or declare it as missing."
            if target.classes.dtype.kind in "iuf":
                fixes += " If the target is a quantity, set the task to regression."
            raise InputError(
                f"Class {label!r} of {target.name!r} has too few rows: {count}, and each needs "
                f"{FEWEST_IN_CLASS}. {fixes}"
            )
