"""Probabilities for the audit's model, where it has none, or has learnt its groups by heart."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax, softmax

from lupi.arrays import Array
from lupi.auditing.plan import is_the_callers
from lupi.datasets.dataset import CLASSIFICATION
from lupi.evaluation.columns import AsGiven
from lupi.evaluation.fitting import Training
from lupi.evaluation.placebos import Arm
from lupi.evaluation.splits import weights_of
from lupi.methods.base_svm import BaseSVM
from lupi.methods.split_target import BaseSplitTarget


@dataclass(frozen=True)
class WithProbabilities:
    """A softmax of the scores. It has no intercept, so the likeliest class is the predicted one."""

    estimator: Any
    slope: float

    def predict(self, x: Array) -> Any:
        return self.estimator.predict(x)

    def decision_function(self, x: Array) -> Any:
        return self.estimator.decision_function(x)

    def predict_proba(self, x: Array) -> Array:
        return np.asarray(softmax(self.slope * _by_class(self.decision_function(x)), axis=1))


@dataclass(frozen=True)
class Calibrated:
    """A softmax of the model's log-probabilities, times a slope and plus intercepts."""

    estimator: Any
    slope: float
    intercepts: Array

    def predict(self, x: Array) -> Array:
        return np.asarray(self.predict_proba(x).argmax(axis=1))

    def predict_proba(self, x: Array) -> Array:
        return np.asarray(softmax(self.slope * _logs(self.estimator, x) + self.intercepts, axis=1))

    def decision_function(self, x: Array) -> Array:
        logs = _logs(self, x)
        return np.asarray(logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs)


def with_fair_probabilities(model: Any, training: Training, arm: Arm) -> Any:
    """Mend our own classifiers on the rows that inner folds hold out, if there are such folds."""
    rows, is_svm = training.rows, isinstance(model, BaseSVM)
    is_grouped = rows.groups is not None or training.copies is not None
    is_blind = not (isinstance(model, BaseSplitTarget) or is_the_callers(arm, training.plan))
    is_too_sure = rows.task == CLASSIFICATION and is_grouped and is_blind
    is_encoded = not isinstance(training.x_encoder(arm), AsGiven)
    if not ((is_svm or is_too_sure) and is_encoded and training.inner_folds):
        return model
    return (
        _with_probabilities(model, training, arm) if is_svm else _calibrated(model, training, arm)
    )


def _with_probabilities(model: Any, training: Training, arm: Arm) -> Any:
    scores, targets = _held_out(training, arm, lambda m, x: _by_class(m.decision_function(x)))
    best = minimize_scalar(lambda log: _loss(np.exp(log) * scores, targets), bounds=(-10, 10))
    return WithProbabilities(model, float(np.exp(best.x)))


def _calibrated(model: Any, training: Training, arm: Arm) -> Any:
    """A model that knows no groups is too sure of new ones. Inner folds show by how much."""
    logs, targets = _held_out(training, arm, _logs)
    best = minimize(
        lambda p: _loss(p[0] * logs + p[1:], targets) + p[1:] @ p[1:] / 100,
        np.r_[1, np.zeros(logs.shape[1])],
        bounds=[(0.01, 10)] + [(None, None)] * logs.shape[1],
    )
    return Calibrated(model, float(best.x[0]), best.x[1:])


def _held_out(
    training: Training, arm: Arm, ask: Callable[[Any, Array], Array]
) -> tuple[Array, Array]:
    """Return the scores of the inner folds' test rows, and their classes as columns."""
    x, y, folds = training.encoded_x("train"), training.rows.y, training.inner_folds
    scores = np.concatenate([ask(training.fit(arm, train), x[test]) for train, test in folds])
    labels = y[tested := np.concatenate([test for _, test in folds])].astype(int)
    # One row's worth of doubt keeps the slope finite where the classes are apart.
    classes = scores.shape[1]
    targets = (len(labels) * np.eye(classes)[labels] + 1 / classes) / (len(labels) + 1)
    return scores, weights_of(training.rows)[tested, None] * targets


def _loss(scores: Array, targets: Array) -> float:
    return float(-(targets * log_softmax(scores, axis=1)).sum())


def _logs(model: Any, x: Array) -> Array:
    return np.asarray(np.log(model.predict_proba(x).clip(1e-15)))


def _by_class(scores: Array) -> Array:
    return scores if scores.ndim == 2 else np.column_stack([np.zeros(len(scores)), scores])
