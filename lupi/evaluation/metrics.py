"""How a fitted model is scored on test rows. Higher is always better."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import check_scoring

from lupi.arrays import Array
from lupi.datasets.dataset import CLASSIFICATION, Dataset
from lupi.errors import InputError
from lupi.evaluation.splits import has_label
from lupi.tables import Table

MARGIN = 0.01

Scorer = Callable[[Any, Table, Array], float]


class Metric(NamedTuple):
    name: str
    score: Scorer
    needs_probabilities: bool = False
    margin: float = MARGIN


def auc(model: Any, x: Table, y: Array) -> float:
    """Return the AUC; for more than two classes, the mean of each tested one against the rest."""
    ask = getattr(model, "predict_proba", None) or getattr(model, "decision_function", None)
    if ask is None:
        raise AttributeError(
            'The AUC needs predict_proba or decision_function. Choose a metric such as "accuracy".'
        )
    scores, tested = np.reshape(np.asarray(ask(x)), (len(y), -1)), np.unique(y)
    classes = list(getattr(model, "classes_", tested))
    if max(2, scores.shape[1]) != len(classes):
        raise ValueError(f"It gives {scores.shape[1]} scores a row, for {len(classes)} classes.")
    if len(classes) == 2:
        return ranked_auc(y == classes[1], scores[:, -1])
    return float(np.mean([ranked_auc(y == c, scores[:, classes.index(c)]) for c in tested]))


def ranked_auc(positive: Array, scores: Array) -> float:
    """Mann and Whitney's form. On a small fold, `roc_auc_score` takes longer than most fits."""
    if not (count := positive.sum()):
        raise ValueError("Its classes_ are not the labels of y.")
    if np.isnan(scores).any():
        raise ValueError("Some of its scores are NaN.")
    ordered, asked = np.sort(scores), np.sort(scores[positive])
    ranks = (ordered.searchsorted(asked, "left") + ordered.searchsorted(asked, "right") + 1) / 2
    return float((ranks.mean() - (count + 1) / 2) / (len(positive) - count))


def explained(variance: float, model: Any, x: Table, y: Array) -> float:
    """Return R² against a given variance, since that of a small fold is itself noisy."""
    # A column of predictions would otherwise be compared with every target.
    return float(1 - np.mean((np.asarray(model.predict(x)).reshape(y.shape) - y) ** 2) / variance)


def log_likelihood(model: Any, x: Table, y: Array) -> float:
    chances = model.predict_proba(x)[np.arange(len(y)), np.searchsorted(model.classes_, y)]
    return float(np.log(chances.clip(1e-15)).mean())


def labels(data: Dataset, y: Array) -> Array:
    """Return some of `data.y`. Numbered classes are floats only while NaN is among them."""
    is_numbered = data.task == CLASSIFICATION and y.dtype.kind == "f" and not np.isnan(y).any()
    return y.astype(int) if is_numbered else y.copy()


def choose_metric(
    metric: Any, data: Dataset, adapt: Callable[[Scorer], Scorer] = lambda score: score
) -> Metric:
    """Return the task's default, or the caller's scorer once it has scored a trial model.

    `adapt` wraps a scorer that is given as a function.
    """
    is_classification, y = data.task == CLASSIFICATION, labels(data, data.y[has_label(data)])
    if metric is None:
        if is_classification:
            return Metric("AUC", auc)
        return Metric("R²", partial(explained, float(np.nanvar(data.y))))
    try:
        score = check_scoring(Ridge(), metric if callable(metric) else str(metric))
        score = adapt(score) if callable(metric) else score
        needs_probabilities = _needs_probabilities(score, y, is_classification)
        margin = MARGIN if is_classification else _margin_in_its_units(score, y)
    except (ValueError, TypeError, AttributeError) as error:
        unknown = "must be a str among" in str(error)
        reason = "scikit-learn has no scorer of that name." if unknown else error
        raise InputError(f"The metric {metric!r} cannot score this target. {reason}") from error
    name = metric if isinstance(metric, str) else getattr(metric, "__name__", "your metric")
    return Metric(name, score, needs_probabilities, margin)


def _margin_in_its_units(score: Scorer, y: Array) -> float:
    """Return the margin as a share of the way from predicting the mean to predicting exactly."""
    x = y[:, None]
    exact, mean = (score(model.fit(x, y), x, y) for model in (LinearRegression(), DummyRegressor()))
    margin = MARGIN * abs(exact - mean)
    return float(f"{margin:.2g}") if 0 < margin < np.inf else MARGIN


def _needs_probabilities(score: Scorer, y: Array, is_classification: bool) -> bool:
    x = np.linspace(-1, 1, len(y))[:, None]
    if not is_classification:
        score(Ridge().fit(x, y), x, y)
        return False
    score(LogisticRegression().fit(x, y), x, y)
    try:
        score(RidgeClassifier().fit(x, y), x, y)
    except AttributeError:
        return True
    return False
