"""Regressors of several columns that also predict each training row without having seen it.

Each has `fit(x, targets)`, for centred targets, and then `predict(x)` and `held_out_`.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.optimize import nnls
from scipy.special import softmax
from sklearn import config_context
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multioutput import MultiOutputRegressor
from sklearn.tree import ExtraTreeRegressor

from lupi.arrays import Array
from lupi.methods.any_model import seeded

OWN_FOLDS = 5
CLIPPED_AT = 3
# The shares of the target's variance that a line might explain, each as likely beforehand.
SHARES = np.linspace(0.01, 0.99, 50)
# How far a blend's weights may stray from their first guess, as a standard deviation.
WEIGHT_SPREAD = 0.3
TARGET_GRID = 2.0**-30  # in standard deviations, as a blend passes its targets


class AveragedRidge:
    """Ridge regression, averaged over penalties by their marginal likelihood.

    On a hundred rows, the one best penalty is a noisy choice, and the average is not. A 0/1 column
    keeps its scale, since standardising would make a rare one loud.
    """

    def fit(self, x: Array, targets: Array) -> Self:
        low, high = x.min(axis=0), x.max(axis=0)
        scale = np.where(((x == low) | (x == high)).all(axis=0), high - low, x.std(axis=0))
        self.centre_, self.scale_ = x.mean(axis=0), np.where(scale > 0, scale, np.inf)
        # A far-out value would pull the whole line.
        scaled = self._scaled(x)
        self.offset_ = scaled.mean(axis=0)
        left, values, right = np.linalg.svd(scaled - self.offset_, full_matrices=False)
        kept = values > 1e-6 * max(values.max(), 1)
        left, values, right = left[:, kept], values[kept], right[kept]
        along = left.T @ targets
        shrinkage = _shrinkage(values**2, along, targets)
        self.coefficients_ = right.T @ ((shrinkage / values)[:, None] * along)
        leverage = (left**2 @ shrinkage)[:, None]
        self.held_out_ = (self.predict(x) - leverage * targets) / (1 - leverage)
        return self

    def predict(self, x: Array) -> Array:
        return np.asarray((self._scaled(x) - self.offset_) @ self.coefficients_)

    def _scaled(self, x: Array) -> Array:
        return np.asarray(np.clip((x - self.centre_) / self.scale_, -CLIPPED_AT, CLIPPED_AT))


def _shrinkage(eigenvalues: Array, along: Array, targets: Array) -> Array:
    """Return the posterior mean of the share that ridge keeps of each principal direction."""
    rows, columns = targets.shape
    odds = np.outer(SHARES / (1 - SHARES), rows * eigenvalues / (eigenvalues.sum() or 1))
    kept = odds / (1 + odds)
    unexplained = (targets**2).sum() - kept @ (along**2).sum(axis=1)
    surprise = np.log1p(odds).sum(axis=1) + (rows - 1) * np.log(unexplained.clip(1e-300))
    # The columns of several classes add up to one, so the last tells nothing new.
    return np.asarray(softmax(-max(columns - 1, 1) * surprise / 2) @ kept)


class Forest:
    """Extra trees, each on a bootstrap sample of at most `sample` rows."""

    def __init__(self, trees: int, sample: int, seed: int) -> None:
        self.trees, self.sample, self.seed = trees, sample, seed

    def fit(self, x: Array, targets: Array) -> Self:
        x, rows = np.ascontiguousarray(x, np.float32), len(x)
        # Two columns often split a node alike. On a grid, sums are exact, so that such a tie is not
        # decided by the last bits of a teacher's answers, which differ between processors.
        targets = (targets / TARGET_GRID).round() * TARGET_GRID
        self.forest_, total, count = [], np.zeros_like(targets), np.zeros((rows, 1))
        # On a small table, ExtraTreesRegressor spends longer on cloning trees than on growing them.
        for seed in np.random.RandomState(self.seed).randint(2**31 - 1, size=self.trees):
            drawn = np.random.RandomState(seed).randint(rows, size=min(self.sample, rows))
            times = np.bincount(drawn, minlength=rows)
            tree = ExtraTreeRegressor(min_samples_leaf=3, max_features=0.7, random_state=seed)
            with config_context(skip_parameter_validation=True, assume_finite=True):
                self.forest_.append(tree.fit(x, targets, times, check_input=False))
            total += (is_out := (times == 0)[:, None]) * _answers(tree, x)
            count += is_out
        self.held_out_ = total / count.clip(1)
        return self

    def predict(self, x: Array) -> Array:
        x = np.ascontiguousarray(x, np.float32)
        return np.asarray(sum(_answers(tree, x) for tree in self.forest_) / self.trees)


def _answers(tree: ExtraTreeRegressor, x: Array) -> Array:
    return np.reshape(tree.tree_.predict(x), (len(x), -1))


class Own:
    """A caller's regressor, cross-validated."""

    def __init__(self, model: Any, seed: int) -> None:
        self.model, self.seed = model, seed

    def fit(self, x: Array, targets: Array) -> Self:
        model = seeded(self.model, self.seed)
        model = MultiOutputRegressor(model) if targets.shape[1] > 1 else model
        folds = KFold(min(OWN_FOLDS, len(x)), shuffle=True, random_state=self.seed)
        held_out = cross_val_predict(model, x, _flat(targets), cv=folds)
        self.held_out_, self.model_ = held_out.reshape(targets.shape), model.fit(x, _flat(targets))
        return self

    def predict(self, x: Array) -> Array:
        return np.reshape(self.model_.predict(x), (len(x), -1))


class Blend:
    """A weighted sum of learners. The weights start at `guess`, and follow the held-out errors.

    They need not add up to one, so learners that find nothing are turned down together.
    """

    def __init__(self, learners: Sequence[Any], guess: Sequence[float]) -> None:
        self.learners, self.guess = learners, np.array(guess)

    def fit(self, x: Array, targets: Array) -> Self:
        self.mean_, self.unit_ = targets.mean(axis=0), float(targets.std(axis=0).max()) or 1.0
        centred = (targets - self.mean_) / self.unit_
        held_out = np.stack([each.fit(x, centred).held_out_ for each in self.learners], axis=-1)
        noise = (centred - held_out @ self.guess).std() / WEIGHT_SPREAD or 1.0
        self.weights_, _ = nnls(
            np.vstack([held_out.reshape(centred.size, -1), noise * np.eye(len(self.guess))]),
            np.concatenate([centred.ravel(), noise * self.guess]),
        )
        self.held_out_ = self.mean_ + self.unit_ * held_out @ self.weights_
        return self

    def predict(self, x: Array) -> Array:
        each = np.stack([learner.predict(x) for learner in self.learners], axis=-1)
        return np.asarray(self.mean_ + self.unit_ * each @ self.weights_)


def _flat(targets: Array) -> Array:
    return targets[:, 0] if targets.shape[1] == 1 else targets
