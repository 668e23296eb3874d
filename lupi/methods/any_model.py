"""Fitting a caller's model, whatever its library."""

import re
from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any, TypeVar

import numpy as np
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object

from lupi.arrays import Array
from lupi.methods.weighted_labels import WeightedLabels
from lupi.tables import Table, count_rows, stacked

Arguments = dict[str, Any]
# Takes an unfitted model, its table and the arguments of its `fit`, and returns a fitted model.
Finish = Callable[[Any, Table, Arguments], Any]
Way = TypeVar("Way")
Outcome = TypeVar("Outcome")
# X_val, eval_y and the like are other rows, even if there are as many.
VALIDATION = re.compile(r"(^|_)e?val(_|$)")


def fit_weighted(model: Any, X: Table, weighted: WeightedLabels, arguments: Arguments) -> Any:
    """Return a clone, fitted to these labels. A `sample_weight` multiplies their weights."""
    rows, targets, weights = weighted.copies()
    arguments = _of_rows(arguments, rows, count_rows(X))
    if np.any(weights != 1):
        arguments["sample_weight"] = weights * arguments.get("sample_weight", 1)
    model = fresh(model)
    model.fit(_take(X, rows), targets, **arguments)
    return model


def fit_last_step(
    model: Any, X: Table, labelled: Array, labels: Array, arguments: Arguments, finish: Finish
) -> Any:
    """Let a pipeline fit its transformers to the labelled rows, and `finish` its last step.

    The transformers are then those of a model with no teacher. Any other model, or a pipeline
    that resamples its rows, goes to `finish` whole.
    """
    if not _is_plain_pipeline(model):
        return finish(model, X, arguments)
    pipeline, known = fresh(model), _of_rows(arguments, labelled, count_rows(X))
    name, last = pipeline.steps[-1]
    pipeline.steps[-1] = name, (recorder := _ArgumentRecorder(last))
    by_prefix = any("__" in key for key in known)
    routing = get_config()["enable_metadata_routing"] and not by_prefix
    with config_context(enable_metadata_routing=routing):
        pipeline.fit(_take(X, labelled), labels, **known)
    pipeline.steps[-1], (table, passed) = (name, last), recorder.given_
    if len(others := np.setdiff1d(np.arange(count_rows(X)), labelled)):
        rest = _take(X, others)
        table = stacked(table, pipeline[:-1].transform(rest) if len(pipeline) > 1 else rest)
        table = _take(table, np.argsort(np.concatenate([labelled, others])))
    whole = {id(known[key]): arguments[key] for key in known}
    passed = {key: whole.get(id(value), value) for key, value in passed.items()}
    pipeline.steps[-1] = name, fit_last_step(last, table, labelled, labels, passed, finish)
    return pipeline


def fresh(model: Any) -> Any:
    """Return a copy to fit. CatBoost with `cat_features` fails `clone`'s check of its arguments."""
    try:
        return clone(model, safe=False)
    except RuntimeError:
        return deepcopy(model)


def parameters_of(model: Any) -> dict[str, Any]:
    return dict(model.get_params() if hasattr(model, "get_params") else vars(model))


def seeded(model: Any, seed: int) -> Any:
    """Return a copy to fit, in which every `random_state` that is None is `seed`."""
    parameters = parameters_of(model).items()
    free = [key for key, value in parameters if key.endswith("random_state") and value is None]
    model = fresh(model)
    if free:
        getattr(model, "set_params", vars(model).update)(**dict.fromkeys(free, seed))
    return model


def standardised_linear(is_classifier: bool) -> Pipeline:
    """Return the default of every method that takes a caller's model."""
    linear = LogisticRegression(max_iter=1000) if is_classifier else Ridge()
    return make_pipeline(StandardScaler(), linear)


def require_kind(model: Any, is_classifier: bool, role: str) -> None:
    kind = "classifier" if is_classifier else "regressor"
    if not hasattr(model, "fit") or get_tags(model).estimator_type != kind:
        raise ValueError(f"{role} must be a scikit-learn {kind}, got {model!r}.")


def last_step(model: Any) -> Any:
    """Return the model that `fit_last_step` finishes."""
    return last_step(model[-1]) if _is_plain_pipeline(model) else model


def is_frozen(model: Any) -> bool:
    """Whether some part of it was trained elsewhere, and ignores `fit`."""
    parts = [model, *model.get_params().values()]
    return any(isinstance(part, FrozenEstimator) for part in parts)


def first_that_works(attempt: Callable[[Way], Outcome], ways: Iterable[Way]) -> Outcome:
    """No tag says what form of labels or texts a model needs. If all fail, raise the first."""
    errors = []
    for way in ways:
        try:
            return attempt(way)
        except Exception as error:  # each library has errors of its own
            errors.append(error)
    raise errors[0]


def _is_plain_pipeline(model: Any) -> bool:
    return isinstance(model, Pipeline) and not any(
        hasattr(step, "fit_resample") for _, step in model.steps[:-1]
    )


class _ArgumentRecorder(BaseEstimator):
    """Takes a last step's place, and keeps what the pipeline hands it."""

    def __init__(self, step: Any) -> None:
        self.step = step

    def fit(self, X: Table, y: Array, **arguments: Any) -> "_ArgumentRecorder":
        self.given_ = X, arguments
        return self

    def get_metadata_routing(self) -> Any:
        return get_routing_for_object(self.step)


def _take(table: Table, rows: Array) -> Table:
    if np.array_equal(rows, np.arange(count_rows(table))):
        return table
    return _safe_indexing(table.tocsr() if hasattr(table, "tocsr") else table, rows)


def _of_rows(arguments: Arguments, rows: Array, n_rows: int) -> Arguments:
    """As in cross-validation, an argument with one entry for each row goes with its row."""

    def is_by_row(key: str, value: Any) -> bool:
        sized = isinstance(value, list | tuple) or len(getattr(value, "shape", ()))
        return bool(sized) and not VALIDATION.search(key) and count_rows(value) == n_rows

    return {
        key: _take(value, rows) if is_by_row(key, value) else value
        for key, value in arguments.items()
    }
