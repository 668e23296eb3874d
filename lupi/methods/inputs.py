"""Checking and scaling X and Z. Frames and texts stay as given, for estimators that need them."""

import warnings
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_array

from lupi.errors import MissingPrivilegedWarning
from lupi.tables import Table, as_pandas, count_rows, is_documents, is_frame


def as_table(values: Any, name: str) -> Table:
    """Check the shape only: which types and missing values will do is for the estimator to say."""
    if is_frame(values) or is_documents(values):
        return values
    return check_array(
        values, accept_sparse="csr", dtype=None, ensure_all_finite=False, input_name=name
    )


def as_privileged(values: Any, n_rows: int) -> Table:
    """Return z with `n_rows` rows. One feature may come as a vector."""
    table = values if is_documents(values) else as_columns(values)
    if count_rows(table) != n_rows:
        raise ValueError(f"privileged has {count_rows(table)} rows, but X has {n_rows}.")
    return as_table(table, "privileged")


def as_columns(values: Any) -> Table:
    """Return z in two dimensions."""
    if isinstance(values, pd.Series):
        values = values.to_frame("z" if values.name is None else values.name)
    elif nw.dependencies.is_into_series(values):
        values = nw.from_native(values, series_only=True).to_frame().to_native()
    elif not is_frame(values) and not sparse.issparse(values):
        values = np.asarray(values)
        if values.ndim == 1:
            values = values[:, None]
    if len(values.shape) != 2 or values.shape[1] == 0:
        raise ValueError(
            f"privileged must be a table with one or more columns, got shape {values.shape}."
        )
    return values


def numeric_privileged(values: Any, n_rows: int) -> Table:
    """Return z as an array or a pandas frame, for a method that takes finite numbers only."""
    table = as_privileged(as_columns(as_pandas(values)), n_rows)
    try:
        check_array(table, dtype=np.float64)
    except (ValueError, TypeError) as error:
        reason = str(error).splitlines()[0]
        raise ValueError(f"privileged must be dense, finite numbers. {reason}") from error
    return table


def warn_of_no_privileged(consequence: str) -> None:
    """Say, from a `fit`, that it trains the twin."""
    warnings.warn(
        f"fit got no `privileged`, so {consequence}.", MissingPrivilegedWarning, stacklevel=3
    )


def fit_scaler(numbers: Table, name: str = "privileged") -> StandardScaler:
    """Learn each column's mean and deviation. Sparse columns are not centred."""
    scaler = StandardScaler(with_mean=not sparse.issparse(numbers)).set_output(transform="default")
    with np.errstate(over="ignore", invalid="ignore"):
        scaler.fit(numbers)
    if not np.all(np.isfinite(scaler.var_) | (scaler.n_samples_seen_ == 0)):
        raise ValueError(f"{name} holds numbers too large to standardise.")
    return scaler


def standardised(table: Table) -> Table:
    """Return a copy whose numeric columns have unit variance, and zero mean unless sparse.

    A table with no such column is returned itself.
    """
    if isinstance(table, pd.DataFrame):
        numeric = [at for at, dtype in enumerate(table.dtypes) if dtype.kind in "iuf"]
        scaled = table.copy() if numeric else table
        for position in numeric:
            column = table.iloc[:, [position]].to_numpy(dtype=float, na_value=np.nan)
            scaled.isetitem(position, standardised(column)[:, 0])
        return scaled
    if is_frame(table):
        frame = nw.from_native(table, eager_only=True)
        numbers = {
            name: standardised(frame[[name]].to_numpy().astype(float))[:, 0]
            for name, dtype in frame.schema.items()
            if dtype.is_numeric()
        }
        return frame.with_columns(**numbers).to_native() if numbers else table
    if is_documents(table) or table.dtype.kind not in "iuf":
        return table
    check_array(table, accept_sparse=True, ensure_all_finite="allow-nan", input_name="privileged")
    return fit_scaler(table).transform(table)
