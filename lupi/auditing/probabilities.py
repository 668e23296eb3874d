"""Probabilities for the audit's model, where that is an SVM and has none of its own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from lupi.arrays import Array
from lupi.evaluation.fitting import Training
from lupi.evaluation.placebos import Arm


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


def with_probabilities(model: Any, training: Training, arm: Arm) -> Any:
    """Fit the slope to the scores of rows that inner folds hold out, if there are such folds."""
    if not (folds := training.inner_folds):
        return model
    x, y = training.encoded_x("train"), training.rows.y
    held_out = [training.fit(arm, train).decision_function(x[test]) for train, test in folds]
    scores = _by_class(np.concatenate(held_out))
    labels = np.concatenate([y[test] for _, test in folds]).astype(int)
    # One row's worth of doubt keeps the slope finite where the classes are apart.
    classes = scores.shape[1]
    targets = (len(labels) * np.eye(classes)[labels] + 1 / classes) / (len(labels) + 1)

    def loss(log_slope: float) -> float:
        return float(-(targets * log_softmax(np.exp(log_slope) * scores, axis=1)).sum())

    return WithProbabilities(model, float(np.exp(minimize_scalar(loss, bounds=(-10, 10)).x)))


def _by_class(scores: Array) -> Array:
    return scores if scores.ndim == 2 else np.column_stack([np.zeros(len(scores)), scores])
