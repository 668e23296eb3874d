"""Tables of any library: telling their kind, and taking and joining their rows and columns."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse

from lupi.arrays import Array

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


def as_pandas(values: Any) -> Any:
    """Return another library's frame or series as pandas', and anything else as it is."""
    if isinstance(values, pd.DataFrame | pd.Series | np.ndarray):
        return values
    if is_frame(values) or nw.dependencies.is_into_series(values):
        return nw.from_native(values, allow_series=True).to_pandas()
    return values


def take_rows(table: Table, rows: Array | slice) -> Table:
    """Return an array's or a pandas object's rows, by position."""
    return table.iloc[rows] if isinstance(table, pd.DataFrame | pd.Series) else table[rows]


def side_by_side(x: Table, z: Table) -> Table:
    """Join x and z by position. Named columns keep their names; others become x0, z0..."""
    if sparse.issparse(x) or sparse.issparse(z):
        return sparse.hstack([sparse.csr_matrix(x), sparse.csr_matrix(z)], format="csr")
    if not any(is_frame(part) or is_documents(part) for part in (x, z)):
        return np.hstack([x, z])
    left, right = _named(x, "x"), _named(z, "z")
    # The placebos pass x itself as z, so shared names are no error.
    right = right.rename(columns=lambda name: f"z_{name}" if name in left.columns else name)
    joined, frames = pd.concat([left, right], axis=1), [part for part in (x, z) if is_frame(part)]
    if not frames or any(isinstance(frame, pd.DataFrame) for frame in frames):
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
