"""From a table's columns to the standardised numbers that every model takes."""

from collections.abc import Sequence
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from lupi.arrays import Array
from lupi.errors import InputError
from lupi.tables import Table

MAX_LEVELS = 30
NUMBER_KINDS = "biuf"


def with_true_types(table: Table, role: str) -> Table:
    """Turn objects into the numbers or dates that they are, and refuse what cannot be encoded."""
    if not isinstance(table, pd.DataFrame):
        if table.dtype.kind == "f" and np.isinf(table).any():
            raise InputError(f"{role} holds an infinite number. Write NaN for a missing one.")
        return table
    if is_finite_numbers(table):
        return table
    table = table.copy(deep=False)
    for at, (name, column) in enumerate(list(table.items())):
        kind = pd.api.types.infer_dtype(column.dropna()) if column.dtype == object else ""
        if kind in ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"):
            column = column.where(column.notna(), np.nan).astype(float)
            table.isetitem(at, column.to_numpy())
        elif kind in ("date", "datetime"):
            table.isetitem(at, pd.to_datetime(column, utc=True).array)
        elif kind.startswith("mixed") and any(isinstance(v, Number) for v in column.dropna()):
            raise InputError(
                f"Column {name!r} of {role} mixes numbers with other values. Convert it with "
                'to_numeric or astype("category").'
            )
        if column.dtype.kind == "f" and np.isinf(column).any():
            raise InputError(f"Column {name!r} of {role} holds an infinite number.")
    return table


def pooled_columns(table: Table) -> list[str]:
    """Return the columns of labels that have too many for each to be encoded."""
    if is_finite_numbers(table):
        return []
    labels = [(name, part) for name, part in _frame(table).items() if part.dtype.kind in "OSU"]
    return [str(name) for name, column in labels if column.nunique() > MAX_LEVELS]


def is_finite_numbers(table: Table) -> bool:
    return _is_numbers(table) and bool(np.isfinite(_flat(table)).all())


def number_encoder(table: Table) -> Any:
    """Return an unfitted transformer for finite numbers, which is far quicker than the others."""
    return make_pipeline(FunctionTransformer(_flat), StandardScaler())


def table_encoder(table: Table) -> Any:
    """Return an unfitted transformer for columns of any type."""
    if _is_numbers(table):  # the same result, far sooner
        return make_pipeline(FunctionTransformer(_flat), _filled_and_scaled())
    return make_pipeline(FunctionTransformer(_typed), column_encoder(_typed(table[:1])))


def column_encoder(frame: pd.DataFrame, order: Sequence[str] = ()) -> Any:
    """Return an unfitted transformer for floats and categories.

    A missing number becomes the median, and a flag. The rarest labels are pooled. With an `order`,
    the numbers follow it, and then the labels.
    """
    frame = frame[[name for name in order if name in frame]] if order else frame
    if _is_numbers(frame):  # the same result, far sooner
        chosen = FunctionTransformer(_flat_columns, kw_args={"names": list(frame)})
        return make_pipeline(chosen, _filled_and_scaled()).set_output(transform="default")
    labels = OneHotEncoder(
        max_categories=MAX_LEVELS, handle_unknown="infrequent_if_exist", sparse_output=False
    )
    parts = [
        ("numbers", _filled_and_scaled(), list(frame.select_dtypes("float"))),
        ("labels", labels, list(frame.select_dtypes("category"))),
    ]
    return ColumnTransformer(parts).set_output(transform="default")


def encoded_width(frame: pd.DataFrame) -> int:
    """Return the most columns that `column_encoder` can make."""
    widths = [
        min(column.nunique(dropna=False), MAX_LEVELS)
        if column.dtype == "category"
        else 1 + column.hasnans
        for _, column in frame.items()
    ]
    return int(np.sum(widths))


def _filled_and_scaled() -> Any:
    return make_pipeline(
        SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True),
        StandardScaler(),
    )


def _is_numbers(table: Table) -> bool:
    dtypes = table.dtypes if isinstance(table, pd.DataFrame) else [table.dtype]
    return all(dtype.kind in NUMBER_KINDS for dtype in dtypes)


def _flat(table: Table) -> Array:
    if isinstance(table, pd.DataFrame):
        return table.to_numpy(float, na_value=np.nan)
    return np.asarray(table, float).reshape(len(table), -1)


def _flat_columns(frame: pd.DataFrame, names: list[str]) -> Array:
    return _flat(frame[names])


def _frame(table: Table) -> pd.DataFrame:
    return table if isinstance(table, pd.DataFrame) else pd.DataFrame(table.reshape(len(table), -1))


def _typed(table: Table) -> pd.DataFrame:
    """Return floats and categories, by the columns' types alone. Dates become days."""

    def typed(column: pd.Series) -> Any:
        if column.dtype.kind == "M":
            column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
        if column.dtype.kind == "m":
            column = column.dt.total_seconds() / 86_400
        if column.dtype.kind in NUMBER_KINDS:
            return column.to_numpy(float, na_value=np.nan)
        return pd.Categorical(column.astype(str).astype(object).mask(column.isna()))

    return pd.DataFrame(
        {str(at): typed(column) for at, (_, column) in enumerate(_frame(table).items())}
    )
