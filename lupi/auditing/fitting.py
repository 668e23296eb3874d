"""Fitting and scoring on one fold. Encoders and settings are learnt from its training rows only."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from lupi.arrays import Array
from lupi.auditing import columns, metrics
from lupi.auditing.folds import Fold, inner_folds
from lupi.auditing.lineup import Candidate, Lineup
from lupi.auditing.models import Deployed
from lupi.auditing.names import LINEAR, REAL_Z, SEES_XZ, SEES_Z, X_ONLY, Arm, label
from lupi.auditing.problem import Problem
from lupi.errors import InputError
from lupi.evidence.placebos import PLACEBOS
from lupi.seeds import stream


class Scored(NamedTuple):
    scores: dict[Arm, float]
    warned: dict[Arm, str]


@dataclass(frozen=True)
class Training:
    """Some training rows, and whatever the arms on them share."""

    rows: Problem
    lineup: Lineup
    metric: metrics.Metric
    seed: int

    @cached_property
    def encoders(self) -> list[Any]:
        return [columns.encoder(frame).fit(frame) for frame in (self.rows.x, self.rows.z)]

    @cached_property
    def encoded(self) -> tuple[Array, Array]:
        return self.encode(self.rows)

    @cached_property
    def inner(self) -> list[Fold]:
        return inner_folds(self.rows, self.seed)

    @cached_property
    def linear(self) -> Any:
        return self._tuned_linear(self.encoded[0])

    def encode(self, rows: Problem) -> tuple[Array, Array]:
        return self.encoders[0].transform(rows.x), self.encoders[1].transform(rows.z)

    def fit(self, arm: Arm) -> Any:
        (name, given), (x, z) = arm, self.encoded
        inputs, privileged = _inputs(given, x, z), z if given == REAL_Z else None
        if given in PLACEBOS:
            privileged = PLACEBOS[given](x, z, stream(self.seed, given))
        if name == LINEAR:
            estimator = self.linear if given == X_ONLY else self._tuned_linear(inputs)
        else:
            candidate = self.lineup.candidate(name, self.linear, len(self.rows.labelled))
            estimator = self._tuned(candidate, inputs, privileged, self.metric.score)
        return self._fit(estimator, inputs, privileged, np.arange(len(x)))

    def labels(self, y: Array) -> Array:
        return y.astype(int) if self.rows.classify and not np.isnan(y).any() else y

    def _tuned_linear(self, x: Array) -> Any:
        proper = metrics.log_likelihood if self.rows.classify else partial(metrics.explained, 1.0)
        return self._tuned(self.lineup.linear(), x, None, proper)

    def _tuned(self, candidate: Candidate, x: Array, z: Array | None, score: metrics.Scorer) -> Any:
        options = [
            clone(candidate.estimator).set_params(**own) for own in ParameterGrid(candidate.grid)
        ]
        if len(options) == 1:
            return options[0]
        return max(
            options,
            key=lambda option: sum(
                score(self._fit(option, x, z, train), x[test], self.labels(self.rows.y[test]))
                for train, test in self.inner
            ),
        )

    def _fit(self, template: Any, x: Array, z: Array | None, rows: Array) -> Any:
        estimator, parameters = clone(template), template.get_params()
        unseeded = [
            key for key, own in parameters.items() if key.endswith("random_state") and own is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, self.seed))
        if not any(key.endswith("allow_unlabelled") and own for key, own in parameters.items()):
            rows = rows[~np.isnan(self.rows.y[rows])]
        step = f"{estimator.steps[-1][0]}__" if isinstance(estimator, Pipeline) else ""
        privileged = {} if z is None else {f"{step}privileged": z[rows]}
        return estimator.fit(x[rows], self.labels(self.rows.y[rows]), **privileged)


def score_fold(training: Training, test: Problem, arms: Sequence[Arm]) -> Scored:
    scored = Scored({}, {})
    with _repeatable(training.lineup):
        (x, z), y = training.encode(test), training.labels(test.y)
        for arm in arms:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                warnings.filterwarnings("ignore", "fit got no `privileged`|y holds -1")
                try:
                    score = training.metric.score(training.fit(arm), _inputs(arm[1], x, z), y)
                except (ValueError, TypeError, AttributeError) as error:
                    raise InputError(f"The audit cannot use {label(arm)}. {error}") from error
            if not np.isfinite(score):
                raise InputError(f"{training.metric.name} is {score} for {label(arm)} on a fold.")
            scored.scores[arm] = float(score)
            if caught:
                scored.warned[arm] = str(caught[0].message).strip().splitlines()[0]
    return scored


def deploy(training: Training, arm: Arm) -> Deployed:
    """Fit one arm that needs x alone. Its warnings on the folds are already in the notes."""
    with _repeatable(training.lineup), warnings.catch_warnings(action="ignore"):
        estimator, rows = training.fit(arm), training.rows
    template = rows.x.iloc[:0].copy()
    return Deployed(
        estimator, rows.target.classes, training.encoders[0], template, rows.width, rows.source
    )


@contextmanager
def _repeatable(lineup: Lineup) -> Iterator[None]:
    """One thread and plain arrays, so that neither the jobs nor the caller's settings matter."""
    with ExitStack() as stack:
        if "tram" in lineup.methods:
            import torch

            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(threadpool_limits(1))
        stack.enter_context(
            config_context(enable_metadata_routing=False, transform_output="default")
        )
        yield


def _inputs(given: str, x: Array, z: Array) -> Array:
    if given == SEES_XZ:
        return np.hstack([x, z])
    return z if given == SEES_Z else x
