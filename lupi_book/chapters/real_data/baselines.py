"""Models without a network, for the real tables. Each gives the test rows' logits of class 1."""

from collections.abc import Callable, Collection, Iterator

import numpy as np
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset, Split

# A lookup table needs an x that repeats. The test rows count too, as the others may be few.
MAX_CELLS = 5000
# A cell's rate is smoothed by this many rows at the overall rate.
PRIOR_ROWS = 10
BOOSTING = {"max_iter": 500, "early_stopping": True}


def baselines(split: Split, seed: int, arms: Collection[str]) -> Iterator[tuple[str, Array]]:
    """Yield those of `arms` that are baselines and suit the table."""
    train, test = split
    models: dict[str, Callable[[], Array]] = {
        "majority": lambda: np.full(len(test.y), logit(train.y.mean())),
        "boosting": lambda: _boosted(train.X, train.y, test.X, seed),
        "boosting_xz": lambda: _boosted(
            np.hstack([train.X, train.Z]), train.y, np.hstack([test.X, test.Z]), seed
        ),
        "through_z": lambda: _through_z(split, seed),
    }
    if len(np.unique(_keys(np.vstack([train.X, test.X])))) <= MAX_CELLS:
        models["lookup"] = lambda: lookup(train, test.X, PRIOR_ROWS)
        # No function of x scores better on these test rows.
        models["lookup_on_test"] = lambda: lookup(test, test.X, 1e-6)
    return ((arm, model()) for arm, model in models.items() if arm in arms)


def lookup(rows: Dataset, x: Array, prior_rows: float) -> Array:
    """Return the logit of the share of positives among the `rows` that have the same x."""
    _, cells = np.unique(_keys(np.vstack([rows.X, x])), return_inverse=True)
    known, asked = np.split(cells, [len(rows.y)])
    counts = np.bincount(known, minlength=cells.max() + 1)
    positives = np.bincount(known, rows.y, minlength=len(counts))
    shares = (positives + prior_rows * rows.y.mean()) / (counts + prior_rows)
    return np.asarray(logit(shares[asked]))


def _keys(x: Array) -> Array:
    """View each row as one value, which sorts far faster than rows do."""
    return np.ascontiguousarray(x).view(f"V{x.shape[1] * x.itemsize}").ravel()


def _through_z(split: Split, seed: int) -> Array:
    """Predict from x only what z says of y: an estimate of E[p(y | z) | x]."""
    train, test = split
    from_z = expit(_boosted(train.Z, train.y, train.Z, seed))
    model = HistGradientBoostingRegressor(**BOOSTING, random_state=seed).fit(train.X, from_z)
    return np.asarray(logit(model.predict(test.X).clip(1e-3, 1 - 1e-3)))


def _boosted(x: Array, y: Array, test_x: Array, seed: int) -> Array:
    model = HistGradientBoostingClassifier(**BOOSTING, random_state=seed)
    return np.asarray(model.fit(x, y).decision_function(test_x))
