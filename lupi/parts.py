"""The one check of a task's parts, for `Dataset`, the estimators and the audit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lupi.errors import InputError, quoted
from lupi.tables import as_pandas, count_rows

TABLES = ("X", "Z", "privileged")


def checked_parts(**parts: Any) -> dict[str, Any]:
    """Return them dense, with the same rows. All but the tables must be one column."""
    found = {n: (as_dense if n in TABLES else as_column)(part, n) for n, part in parts.items()}
    require_same_rows(found)
    return found


def as_dense(values: Any, role: str) -> Any:
    """Return an array, or a frame or series of pandas."""
    if sparse.issparse(values):
        raise InputError(f"{role} is sparse, and must be dense. Use .toarray().")
    values, wanted = as_pandas(values), f"{role} must be a table or a column of values"
    try:
        if isinstance(values, Mapping):
            values = pd.DataFrame(values)
        elif not isinstance(values, pd.DataFrame | pd.Series):
            # NumPy would turn a NaN among texts into the text "nan", and drop a mask.
            is_list = isinstance(values, list | tuple | pd.Categorical | np.ma.MaskedArray)
            values = pd.DataFrame(values).to_numpy() if is_list else np.asarray(values)
    except (ValueError, TypeError) as error:
        raise InputError(f"{wanted}. {error}") from error
    if values.ndim == 0:
        raise InputError(f"{wanted}, got {values.item()!r}.")
    return values


def as_column(values: Any, role: str) -> Any:
    values = as_dense(values, role)
    if values.shape[1:] not in ((), (1,)):
        raise InputError(f"{role} must be one column, got the shape {values.shape}.")
    if values.ndim == 1:
        return values
    return values.iloc[:, 0] if isinstance(values, pd.DataFrame) else values[:, 0]


def filled(values: Any, role: str) -> "pd.Series[Any]":
    """Return the groups, the time or the weights, which every row must have."""
    column = pd.Series(as_column(values, role)).infer_objects()
    if len(empty := column.index[column.isna().to_numpy()]):
        name = "" if column.name in (None, role) else f" {quoted(column.name)}"
        raise InputError(
            f"The {role.replace('sample_weight', 'weights')} column{name} is empty in "
            f"{len(empty):,} of the rows, first in {column.index.name or 'row'} {empty[0]}. Fill "
            "it in, or delete those rows."
        )
    return column


def require_same_rows(parts: Mapping[str, Any]) -> None:
    """Raise unless all the parts can be matched to `parts["X"]` by position."""
    rows, indexed = count_rows(parts["X"]), None
    for name, part in parts.items():
        if count_rows(part) != rows:
            raise InputError(f"{name} has {count_rows(part):,} rows, but X has {rows:,}.")
        if not isinstance(part, pd.DataFrame | pd.Series):
            continue
        first, index = indexed = indexed or (name, part.index)
        if not part.index.equals(index) and part.index.isin(index).all():
            raise InputError(
                f"{name} has the index of {first} in another order. Rows are matched by position, "
                "so align them first."
            )
