"""A caller's regressor as a learner."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from lupi.arrays import Array
from lupi.methods.any_model import is_frozen, seeded
from lupi.methods.split.task import AsScores, Task

FOLDS = 5
LOSS_PARAMETER = re.compile(r"(^|__)(loss(_function)?|objective(_type)?|app(lication)?|criterion)$")
NOT_FOR_RESIDUALS = re.compile(
    "poisson|gamma|tweedie|quantile|pinball|expectile|mape|squaredlog|cross_?entropy|logistic|"
    "binary|survival|rank",
    re.I,
)
WHAT_IT_GETS = (
    "It is given centred residuals, of either sign, and must estimate their mean, as squared error "
    "does."
)


def own_models(given: Any, role: str) -> list[Any]:
    """Return the caller's models as a list, and refuse any that cannot serve."""
    models = [] if given is None else list(given) if isinstance(given, list | tuple) else [given]
    for model in models:
        is_estimator = hasattr(model, "__sklearn_tags__") and not isinstance(model, type)
        if not (is_estimator and is_regressor(model)) or is_frozen(model):
            raise ValueError(
                f"{role} must be a scikit-learn regressor that can be fitted, or a list of them, "
                f"got {model!r}. Classes too are learnt by regression: for a "
                "RandomForestClassifier, give a RandomForestRegressor."
            )
        if loss := _unsuited_loss(model):
            raise ValueError(
                f"{role} cannot have a {loss} loss. {WHAT_IT_GETS} If no label is negative, no "
                "prediction is, whatever the model."
            )
    return models


def _unsuited_loss(model: Any) -> str:
    """Look at the losses of all its parts, any that it searches, and its regressors' names."""
    parameters = {"": model, **model.get_params()}
    settings = list(parameters.items())
    for key, grid in parameters.items():
        if key.endswith(("param_grid", "param_distributions")):
            settings += [pair for part in np.ravel(grid) for pair in part.items()]
    losses = [np.ravel(value) for key, value in settings if LOSS_PARAMETER.search(key)]
    names = [str(loss) for values in losses for loss in values if isinstance(loss, str)]
    names += [
        type(part).__name__
        for part in parameters.values()
        if type(part).__name__.endswith("Regressor") and getattr(part, "power", None) != 0
    ]
    found = NOT_FOR_RESIDUALS.search(" ".join(names))
    return found[0].lower() if found else ""


@dataclass(frozen=True)
class OwnModel:
    """One model for each of the first columns."""

    models: list[Any]
    as_scores: AsScores

    def predict(self, x: Array) -> Array:
        answers = np.zeros((len(x), len(self.as_scores.units)))
        for at, model in enumerate(self.models):
            answers[:, at] = np.ravel(model.predict(x))
        return self.as_scores(answers)


def own(x: Array, task: Task, model: Any, columns: int) -> tuple[OwnModel, Array]:
    """Fit the model to each of the first `columns`, and again for each fold."""
    targets, as_scores = task.as_least_squares()
    fitted, held_out, folds = [], np.zeros_like(targets), task.folds(FOLDS)
    try:
        for at, y in enumerate(targets.T[:columns]):
            fitted.append(_fit(model, x, y, task.weights, task.seed))
            for train, test in folds:
                on_fold = _fit(model, x[train], y[train], task.weights[train], task.seed)
                held_out[test, at] = np.ravel(on_fold.predict(x[test]))
        if not np.isfinite(held_out).all():
            raise ValueError("Some of its predictions are not finite.")
    except Exception as error:  # each library has errors of its own
        raise ValueError(
            f"{model!r} failed: {error} (It gets numbers and no groups. {WHAT_IT_GETS})"
        ) from error
    return OwnModel(fitted, as_scores), as_scores(held_out)


def _fit(model: Any, x: Array, y: Array, weights: Array, seed: int) -> Any:
    model, weights = seeded(model, seed), weights / weights.mean()
    if np.ptp(weights) < 1e-9:
        return model.fit(x, y)
    if not isinstance(model, Pipeline) and has_fit_parameter(model, "sample_weight"):
        return model.fit(x, y, sample_weight=weights)
    # Each row comes as often as its weight says, to the nearest whole number in a running sum.
    rows = np.repeat(np.arange(len(x)), np.diff(np.r_[0, weights.cumsum()].round()).astype(int))
    return model.fit(x[rows], y[rows])
