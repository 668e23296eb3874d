"""What every estimator refuses: rows that do not match, gaps spelt as labels, and too much."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier

import lupi
from tests.paths import CLONE

ESTIMATORS = [name for name in lupi.__all__ if hasattr(getattr(lupi, name), "fit")]
CLASSIFIERS = [name for name in ESTIMATORS if is_classifier(getattr(lupi, name)())]
X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "b"])
Y, Z = (X["a"] > 0).astype(int), X[["a"]]


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize(
    ("x", "y", "z"), [(X, Y, Z[::-1]), (X, Y[::-1], Z), (X.to_numpy(), Y, Z["a"][::-1])]
)
def test_an_index_in_another_order_is_refused(name, x, y, z):
    with pytest.raises(ValueError, match=r"index of . in another order"):
        getattr(lupi, name)().fit(x, y, privileged=z)


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("gap", ["nan", "", " ", "<NA>"])
def test_a_gap_that_became_a_text_is_no_class(name, gap):
    y, model = np.where(np.arange(60) % 3, np.where(Y, "ill", "well"), gap), getattr(lupi, name)()
    if "allow_unlabelled" in model.get_params():
        model.set_params(allow_unlabelled=True)
    if getattr(model, "allow_unlabelled", False):
        assert list(model.fit(X, y, privileged=Z).classes_) == ["ill", "well"]
    else:
        with pytest.raises(ValueError, match="takes no unlabelled rows"):
            model.fit(X, y, privileged=Z)


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.slow
def test_what_is_past_a_limit_is_refused_and_the_manual_has_the_limit(name):
    model = getattr(lupi, name)()
    classes, rows, cells = model._limits
    cases = {"takes at most .* Fit a sample of them": (rows + 1, 1)}
    if is_classifier(model):
        cases |= {
            "classes, and": (classes + 1,) * 2,
            "rows × classes": (cells // classes + 1, classes),
        }
    for message, (count, kinds) in cases.items():
        x, y = np.broadcast_to(0.0, (count, 2)), np.resize(np.arange(kinds, dtype=np.int16), count)
        with pytest.raises(ValueError, match=message):
            model.fit(x, y, privileged=x)
    manual = (CLONE / "book" / "library.md").read_text(encoding="utf-8")
    assert f"| {classes:,} | {rows:,} | {cells:,} |" in manual
