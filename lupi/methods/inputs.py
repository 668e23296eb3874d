"""Checking and combining X and Z. Frames and texts stay as given, for estimators that need them."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_array

# A frame of any library, a two-dimensional array, a sparse matrix, or a sequence of documents.
Table: TypeAlias = Any


def is_frame(values: Any) -> bool:
    return isinstance(values, pd.DataFrame) or nw.dependencies.is_into_dataframe(values)


def is_documents(values: Any) -> bool:
    """Whether each row is one object for a vectoriser: a text, a dict or a list of words."""
    if isinstance(values, list | tuple):
        if all(isinstance(row, list | tuple) for row in values):
            return len(set(map(len, values))) > 1
    else:
        is_vector = len(getattr(values, "shape", ())) == 1 and not sparse.issparse(values)
        if not is_vector or str(values.dtype).lower().startswith(("categor", "enum")):
            return False
    return any(isinstance(row, str | bytes | Mapping | list) for row in values)


def count_rows(table: Table) -> int:
    return int(table.shape[0]) if hasattr(table, "shape") else len(table)


def as_table(values: Any, name: str) -> Table:
    """Check the shape only: which types and missing values will do is for the estimator to say."""
    if is_frame(values) or is_documents(values):
        return values
    return check_array(
        values, accept_sparse="csr", dtype=None, ensure_all_finite=False, input_name=name
    )


def as_pandas(values: Any) -> Any:
    """Return another library's frame or series as pandas', and anything else as it is."""
    if isinstance(values, pd.DataFrame | pd.Series):
        return values
    if is_frame(values) or nw.dependencies.is_into_series(values):
        return nw.from_native(values, allow_series=True).to_pandas()
    return values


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
    return StandardScaler(with_mean=not sparse.issparse(table)).fit_transform(table)


def side_by_side(x: Table, z: Table) -> Table:
    """Join x and z by position. Named columns keep their names; others become x0, z0..."""
    if sparse.issparse(x) or sparse.issparse(z):
        return sparse.hstack([sparse.csr_matrix(x), sparse.csr_matrix(z)], format="csr")
    if not any(is_frame(own) or is_documents(own) for own in (x, z)):
        return np.hstack([x, z])
    left, right = _named(x, "x"), _named(z, "z")
    # The placebos pass x itself as z, so shared names are no error.
    right = right.rename(columns=lambda name: f"z_{name}" if name in left.columns else name)
    joined, frames = pd.concat([left, right], axis=1), [own for own in (x, z) if is_frame(own)]
    if not frames or any(isinstance(own, pd.DataFrame) for own in frames):
        return joined
    return nw.from_arrow(joined, backend=nw.get_native_namespace(frames[0])).to_native()


def stacked(top: Table, bottom: Table) -> Table:
    """Join two tables of one kind, the one above the other."""
    if sparse.issparse(top):
        return sparse.vstack([top, bottom], format="csr")
    if isinstance(top, pd.DataFrame):  # joining unlike categories would leave plain objects
        labels = dict.fromkeys(top.select_dtypes("category"), "category")
        return pd.concat([top, bottom]).astype(labels)
    if is_frame(top):
        return nw.concat([nw.from_native(top), nw.from_native(bottom)]).to_native()
    return [*top, *bottom] if is_documents(top) else np.concatenate([top, bottom])


def _named(table: Table, prefix: str) -> pd.DataFrame:
    table = as_pandas(table)
    if isinstance(table, pd.Series) or is_documents(table):
        table = pd.Series(table).to_frame()
        table = table.rename(columns={0: prefix})
    frame = pd.DataFrame(table).reset_index(drop=True)
    return frame.rename(columns=lambda name: name if isinstance(name, str) else f"{prefix}{name}")
