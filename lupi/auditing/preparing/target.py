"""The target: its task and its classes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lupi.arrays import Array
from lupi.auditing.columns import numbers_and_labels
from lupi.auditing.names import spelled
from lupi.datasets.dataset import CLASSIFICATION, REGRESSION, check_task, infer_task
from lupi.encoding.numbers import is_number
from lupi.errors import InputError, quoted

MIN_LABELS, MIN_IN_CLASS, MAX_CLASSES = 30, 5, 50


class Target(NamedTuple):
    """`values` are numbers, or positions in `classes`, and NaN where a row has no label."""

    name: str
    values: Array
    classes: Array | None
    is_yes_or_no: bool = False

    @property
    def task(self) -> str:
        return REGRESSION if self.classes is None else CLASSIFICATION

    def columns(self, rows: Array) -> Array:
        """Return these rows' values as a column, or as a column of 0 and 1 for each class."""
        y = self.values[rows][:, None]
        return y if self.classes is None else (y == np.arange(len(self.classes))).astype(float)

    @property
    def event(self) -> int:
        """The class to catch: a yes, or else the rarest."""
        known = self.values[~np.isnan(self.values)].astype(int)
        return 1 if self.is_yes_or_no else int(np.bincount(known).argmin())


def read_target(frame: pd.DataFrame, read: pd.DataFrame, task: str) -> Target:
    """`read` is what `columns.read` made of the caller's `frame`."""
    check_task(task)
    name = frame.columns[0]
    column = numbers_and_labels(read).iloc[:, 0]
    known, is_text = column.dropna(), column.dtype == "category"
    require_labels(len(known), name)
    if known.nunique() == 1:
        raise InputError(
            f"The target {quoted(name)} has only one class or value: nothing to predict."
        )
    if (infer_task(known) if task == "auto" else task) == REGRESSION:
        if is_text:
            first = quoted(frame[name].iloc[known.index[0]])
            raise InputError(f"Regression needs numbers, and {quoted(name)} holds {first}.")
        return Target(name, column.to_numpy(), None)

    if known.nunique() > MAX_CLASSES:
        raise InputError(
            f"The target {quoted(name)} has {known.nunique():,} classes, and the limit is "
            f"{MAX_CLASSES}."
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
    if count < MIN_LABELS:
        raise InputError(
            f"Too few rows: {count} have a value of {quoted(name)}, and an audit needs "
            f"{MIN_LABELS}."
        )


def require_each_class(target: Target) -> None:
    if target.classes is None:
        return
    for code, label in enumerate(target.classes.tolist()):
        if (count := np.sum(target.values == code)) < MIN_IN_CLASS:
            fixes = "Correct, merge or drop it, or declare it as missing."
            if is_number(label):
                fixes += " If the target is a quantity, set the task to regression."
            raise InputError(
                f"Class {quoted(spelled(label))} of {quoted(target.name)} has too few rows: "
                f"{count}, and each needs {MIN_IN_CLASS}. {fixes}"
            )
