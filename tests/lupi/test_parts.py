"""A task's parts get one check, whichever way they come in."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import lupi
from lupi.auditing.columns import as_frame
from lupi.datasets import Dataset

X = np.random.default_rng(0).normal(size=(60, 3))
PARTS = {"X": X[:, :2], "y": X[:, 0] + X[:, 2], "z": X[:, 2], "groups": np.arange(60) // 2}
WAYS_IN = {
    "audit": lambda X, y, z, **more: lupi.audit(X, y, z, quick=True, n_jobs=1, **more),
    "compare": lambda X, y, z, **more: lupi.compare("split-target", Dataset(X, z, y, **more)),
    "fit": lambda X, y, z, **more: lupi.PrivilegedRegressor().fit(X, y, z, **more),
}
WITH_A_GAP = np.ma.masked_equal(PARTS["groups"], 3)


@pytest.mark.parametrize("way", WAYS_IN)
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"groups": PARTS["groups"][1:]}, "groups has 59 rows, but X has 60"),
        ({"groups": X}, r"groups must be one column, got the shape \(60, 3\)"),
        ({"groups": "patient"}, "groups must be a table or a column of values"),
        ({"groups": [None, *range(59)]}, "groups column is empty in 1 of the rows, first in row 0"),
        ({"groups": WITH_A_GAP}, "groups column is empty in 2 of the rows, first in row 6"),
        ({"X": pd.DataFrame(X), "y": pd.Series(X[:, 0])[::-1]}, "y has the index of X in another"),
        ({"X": sparse.csr_array(X)}, "[Ss]parse"),
    ],
)
def test_a_fault_gets_one_message(way, change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        WAYS_IN[way](**PARTS | change)


def test_a_masked_label_is_no_label():
    y = np.ma.masked_greater(PARTS["y"], 1)
    assert (np.isnan(Dataset(X, X, y).y) == y.mask).all()
    assert (as_frame(y, "y")["y"].isna() == y.mask).all()


def test_the_audit_keeps_a_columns_type_and_name():
    assert as_frame(pd.Categorical(["a", "A"]), "y")["y"].dtype == "category"
    assert list(as_frame(pd.Index([1, 2], name="ward"), "groups")) == ["ward"]
