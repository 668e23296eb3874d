"""What estimators check first: its numbers, and that its rows match and are not too many."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils import check_scalar

from lupi.parts import require_same_rows


class Limits(NamedTuple):
    """Past these, a fit would take hours or many gigabytes."""

    classes: int = 1_000
    rows: int = 10_000_000
    rows_times_classes: int = 100_000_000


def check_rows(estimator: Any, X: Any, y: Any, **more: Any) -> None:
    """Refuse parts that cannot be matched by position, and what is past the estimator's limits."""
    parts = by_row(X=X, y=y, **more)
    if not {"X", "y"} <= set(parts):
        return  # scikit-learn's checks say what is wrong
    require_same_rows(parts)
    limits, name = estimator._limits, type(estimator).__name__
    labels = np.asarray(y, object if isinstance(y, list | tuple) else None)
    if (rows := len(labels)) > limits.rows:
        raise ValueError(
            f"X has {rows:,} rows, and {name} takes at most {limits.rows:,}. Fit a sample of them."
        )
    if not isinstance(estimator, ClassifierMixin) or labels.size != rows:
        return
    if (classes := pd.Series(labels.ravel()).nunique()) > limits.classes:
        raise ValueError(
            f"y has {classes:,} classes, and {name} takes at most {limits.classes:,}. If y is a "
            "count or a continuous quantity, use a regressor."
        )
    if rows * classes > limits.rows_times_classes:
        raise ValueError(
            f"There are {rows:,} rows and {classes:,} classes, and {name} takes at most "
            f"{limits.rows_times_classes:,} rows × classes. Fit a sample, or join some classes."
        )


def by_row(**parts: Any) -> dict[str, Any]:
    """Return the parts that have rows to count."""
    return {
        name: part
        for name, part in parts.items()
        if isinstance(part, list | tuple) or len(getattr(part, "shape", ()))
    }


def check_number(value: Any, name: str, *, may_be_zero: bool = False) -> None:
    check_scalar(value, name, Real)
    if not (0 < value < np.inf or (may_be_zero and value == 0)):
        least = "of 0 or more" if may_be_zero else "above 0"
        raise ValueError(f"{name} must be a finite number {least}, got {value}.")
