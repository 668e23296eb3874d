"""Probabilities for the audit's model, where it has none, or has learnt its groups by heart."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax

from lupi.arrays import Array
from lupi.auditing.fitting.plan import is_the_callers
from lupi.auditing.probabilities import Calibrated, WithProbabilities, by_class, log_probabilities
from lupi.datasets.dataset import CLASSIFICATION
from lupi.evaluation.columns import AsGiven
from lupi.evaluation.fitting import ArmFitter
from lupi.evaluation.placebos import Arm
from lupi.evaluation.splits import weights_of
from lupi.methods.base_svm import BaseSVM
from lupi.methods.split_target import BaseSplitTarget


def with_fair_probabilities(model: Any, fitter: ArmFitter, arm: Arm) -> Any:
    """Mend our own classifiers on the rows that inner folds hold out, if there are such folds."""
    rows, is_svm = fitter.rows, isinstance(model, BaseSVM)
    is_grouped = rows.groups is not None or fitter.copies is not None
    is_blind = not (isinstance(model, BaseSplitTarget) or is_the_callers(arm, fitter.plan))
    is_too_sure = rows.task == CLASSIFICATION and is_grouped and is_blind
    is_encoded = not isinstance(fitter.x_encoder(arm), AsGiven)
    if not ((is_svm or is_too_sure) and is_encoded and fitter.inner_folds):
        return model
    return _with_probabilities(model, fitter, arm) if is_svm else _calibrated(model, fitter, arm)


def _with_probabilities(model: Any, fitter: ArmFitter, arm: Arm) -> Any:
    scores, targets = _held_out(fitter, arm, lambda m, x: by_class(m.decision_function(x)))
    best = minimize_scalar(lambda log: _loss(np.exp(log) * scores, targets), bounds=(-10, 10))
    return WithProbabilities(model, float(np.exp(best.x)))


def _calibrated(model: Any, fitter: ArmFitter, arm: Arm) -> Any:
    """A model that knows no groups is too sure of new ones. Inner folds show by how much."""
    logs, targets = _held_out(fitter, arm, log_probabilities)
    best = minimize(
        lambda p: _loss(p[0] * logs + p[1:], targets) + p[1:] @ p[1:] / 100,
        np.r_[1, np.zeros(logs.shape[1])],
        bounds=[(0.01, 10)] + [(None, None)] * logs.shape[1],
    )
    return Calibrated(model, float(best.x[0]), best.x[1:])


def _held_out(
    fitter: ArmFitter, arm: Arm, ask: Callable[[Any, Array], Array]
) -> tuple[Array, Array]:
    """Return the scores of the inner folds' test rows, and their classes as columns."""
    x, y, folds = fitter.encoded_x("train"), fitter.rows.y, fitter.inner_folds
    scores = np.concatenate([ask(fitter.fit(arm, train), x[test]) for train, test in folds])
    labels = y[tested := np.concatenate([test for _, test in folds])].astype(int)
    # One row's worth of doubt keeps the slope finite where the classes are apart.
    classes = scores.shape[1]
    targets = (len(labels) * np.eye(classes)[labels] + 1 / classes) / (len(labels) + 1)
    return scores, weights_of(fitter.rows)[tested, None] * targets


def _loss(scores: Array, targets: Array) -> float:
    return float(-(targets * log_softmax(scores, axis=1)).sum())
