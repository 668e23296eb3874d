"""The models that take part, their fixed settings, and what `tune` may try instead."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge

import lupi
from lupi.auditing.names import BOOSTING, LINEAR, METHODS, OWN_MODEL
from lupi.auditing.problem import Problem
from lupi.errors import InputError

SVMS = ("svm-plus", "margin-transfer")
# An SVM's time grows faster than its rows. Each class beyond two is another problem.
MOST_SVM_ROWS, MOST_SVM_ROWS_IN_ALL = 1_500, 3_000
# A method that was asked for by name may take longer.
MOST_NAMED_SVM_ROWS = 10_000


class Candidate(NamedTuple):
    """An estimator, and values of its parameters to try. The first of each wins a tie."""

    estimator: Any
    grid: dict[str, list[Any]]


@dataclass(frozen=True)
class Lineup:
    """`methods` holds the caller's estimator for a name, or None for one of ours."""

    classify: bool
    methods: dict[str, Any]
    model: Any
    tune: bool

    @property
    def ordinary(self) -> list[str]:
        return [LINEAR, BOOSTING] + ([] if self.model is None else [OWN_MODEL])

    def linear(self) -> Candidate:
        """The one model that is always tuned: it is cheap, and a weak one would flatter others."""
        if self.classify:
            return Candidate(
                LogisticRegression(max_iter=1000), {"C": [1, 0.1, 0.01, 1e-3, 10, 100]}
            )
        return Candidate(Ridge(), {"alpha": [1, 10, 100, 1e3, 1e4, 0.1, 0.01]})

    def candidate(self, name: str, linear: Any, rows: int) -> Candidate:
        """Return a model for so many labelled rows. `linear` is the tuned linear model on x."""
        if name == OWN_MODEL or self.methods.get(name) is not None:
            return Candidate(self.methods.get(name, self.model), {})
        if name == BOOSTING:
            estimator, grid = self._boosting(rows)
        elif name == "tram":
            estimator, grid = self._tram(rows)
        elif name == "svm-plus":
            estimator, grid = lupi.SVMPlus(gamma=0.1), {"C": [1, 0.1, 10], "gamma": [0.1, 0.01, 1]}
        elif name == "margin-transfer":
            estimator, grid = lupi.MarginTransferSVM(), {"C": [1, 0.1, 10]}
        else:
            estimator, grid = self._distillation(name.removeprefix("distillation-"), linear)
        return Candidate(estimator, grid if self.tune else {})

    def _boosting(self, rows: int) -> Candidate:
        kind = HistGradientBoostingClassifier if self.classify else HistGradientBoostingRegressor
        leaves = 6 if rows < 5000 else 31
        estimator = kind(max_leaf_nodes=leaves, min_samples_leaf=int(np.clip(rows // 20, 2, 20)))
        return Candidate(estimator, {"learning_rate": [0.1, 0.03], "max_leaf_nodes": [leaves, 3]})

    def _tram(self, rows: int) -> Candidate:
        kind = lupi.TRAMClassifier if self.classify else lupi.TRAMRegressor
        # A small batch costs as much as a large one, and few rows fit as well in fewer steps.
        batches, rate = (2, 0.02) if rows < 400 else (5, 0.01)
        batch = min(math.ceil(rows / batches), 1024)
        epochs = int(np.clip(150_000 / rows, 5, 30))
        estimator = kind(
            (32,), head_width=32, epochs=epochs, batch_size=batch, learning_rate=rate, device="cpu"
        )
        return Candidate(estimator, {"epochs": [epochs, math.ceil(epochs / 3), 3 * epochs]})

    def _distillation(self, sees: Any, linear: Any) -> Candidate:
        kind = lupi.DistillationClassifier if self.classify else lupi.DistillationRegressor
        estimator = kind(
            self.linear().estimator,
            linear if self.model is None else self.model,
            teacher_sees=sees,
            allow_unlabelled=True,
            scale_privileged=False,
            soft_labels_as="weights" if self.model is None else "auto",
        )
        penalty = "teacher__C" if self.classify else "teacher__alpha"
        return Candidate(estimator, {"imitation": [0.5, 1], penalty: [1, 0.1, 10]})


def choose_lineup(
    problem: Problem, methods: Any, model: Any, tune: bool, needs_probabilities: bool
) -> tuple[Lineup, list[str]]:
    """Return the lineup, and a note on the methods that it leaves out."""
    if model is not None:
        _require_task(model, "model", problem)
    chosen = dict.fromkeys(METHODS) if methods is None else _named(methods, problem)
    reason = _against_svms(problem, needs_probabilities, asked=methods is not None)
    unfit = [name for name in SVMS if reason and name in chosen and chosen[name] is None]
    if unfit and methods is not None:
        raise InputError(f"{METHODS[unfit[0]]} cannot take part: {reason}.")
    kept = {name: own for name, own in chosen.items() if name not in unfit}
    notes = [f"SVM+ and margin transfer are left out: {reason}."] if unfit else []
    return Lineup(problem.classify, kept, model, tune), notes


def _named(methods: Any, problem: Problem) -> dict[str, Any]:
    if hasattr(methods, "fit"):
        methods = {type(methods).__name__: methods}
    if not isinstance(methods, Mapping):
        names = [methods] if isinstance(methods, str) else methods
        methods = {str(name).strip().lower().replace("_", "-"): None for name in names}
    if not methods:
        raise InputError(f"methods is empty. Choose among {', '.join(METHODS)}.")
    for name, estimator in methods.items():
        if name in (LINEAR, BOOSTING, OWN_MODEL):
            raise InputError(f"{name!r} is the name of an ordinary model. Rename the method.")
        if estimator is not None:
            _require_task(estimator, f"The method {name!r}", problem)
        elif name not in METHODS:
            raise InputError(f"There is no method {name!r}. Choose among {', '.join(METHODS)}.")
    return {str(name): estimator for name, estimator in methods.items()}


def _require_task(estimator: Any, name: str, problem: Problem) -> None:
    kind, fits = ("classifier", is_classifier) if problem.classify else ("regressor", is_regressor)
    if isinstance(estimator, type) or not hasattr(estimator, "get_params") or not fits(estimator):
        raise InputError(f"{name} must be a scikit-learn {kind}, got {estimator!r}.")


def _against_svms(problem: Problem, needs_probabilities: bool, asked: bool) -> str | None:
    if not problem.classify:
        return "they are for classes only"
    if needs_probabilities:
        return "the metric needs probabilities, which they do not give"
    problems = 1 if problem.n_classes == 2 else problem.n_classes
    most = MOST_NAMED_SVM_ROWS if asked else min(MOST_SVM_ROWS, MOST_SVM_ROWS_IN_ALL // problems)
    if len(problem.labelled) > most:
        return f"they are too slow above {most:,} labelled rows"
    return None
