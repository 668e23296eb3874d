"""A weighted sum of learners, whose weights follow their errors on held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import nnls

from lupi.arrays import Array
from lupi.encoding.encoder import Encoded
from lupi.encoding.summaries import Summaries, summarised
from lupi.methods.split.task import Task, paced

# Returns a model with `predict`, and its score for each row had it not seen that row's group.
Learner = Callable[[Array, Task], tuple[Any, Array]]
# How far the weights, and their sum, may stray from the first guess, as standard deviations.
SPREAD, SUM_SPREAD = 0.3, 0.4
ROUNDS = 6


@dataclass(frozen=True)
class Weights:
    """Each target has an intercept and a weight for each model."""

    intercept: Array
    weights: Array

    def __call__(self, scores: Sequence[Array]) -> Array:
        return np.asarray(self.intercept + (np.stack(scores, axis=-1) * self.weights).sum(axis=-1))


@dataclass(frozen=True)
class BlendedLearners:
    summaries: Summaries
    models: list[Any]
    weights: Weights

    def predict(self, x: Encoded) -> Array:
        numbers = self.summaries.numbers(x)
        return self.weights([model.predict(numbers) for model in self.models])


def blend(
    x: Encoded, task: Task, learners: Sequence[tuple[Learner, Any]]
) -> tuple[BlendedLearners, Array]:
    """Return the blend and its held-out scores.

    Each learner comes with a guess at its weight: one for all the targets, or one for each.
    """
    summaries, numbers = summarised(x, task.residuals, task.weights, task.groups, task.seed)
    models, held_out = zip(*(learner(numbers, task) for learner, _ in learners), strict=True)
    guesses = np.stack(np.broadcast_arrays(*(guess for _, guess in learners)), axis=-1)
    weights = weigh(held_out, task, guesses, SPREAD, SUM_SPREAD)
    return BlendedLearners(summaries, list(models), weights), weights(held_out)


def weigh(
    scores: Sequence[Array], task: Task, guess: Any, spread: float, sum_spread: float
) -> Weights:
    """Return the likeliest weights that are not negative, under a normal prior around `guess`.

    They need not add up to one, so models that find nothing are turned down together. Rows that
    lack a held-out score do not count.
    """
    stacked, count = np.stack(scores, axis=-1), len(scores)
    judged = np.flatnonzero(~np.isnan(stacked).any(axis=(1, 2)))
    stacked, task = stacked[judged], task.take(judged)
    prior = np.vstack([(np.eye(count) - 1 / count) / spread, np.full(count, 1 / sum_spread)])
    found = [
        _weigh_column(stacked[:, at], task.column(at), column_guess, prior)
        for at, column_guess in enumerate(np.broadcast_to(guess, stacked.shape[1:]))
    ]
    return Weights(*map(np.array, zip(*found, strict=True)))


def _weigh_column(scores: Array, task: Task, guess: Array, prior: Array) -> tuple[float, Array]:
    """Return the intercept and the weights, by Newton's method."""
    weights, shift, evidence = guess, -task.mean(scores @ guess), task.evidence(scores)
    for _ in range(ROUNDS if task.is_logistic else 1):
        now = shift + scores @ weights
        left, rates = (part[:, 0] for part in task.slopes(task.start + now[:, None]))
        noise = 1.0 if task.is_logistic else float(task.mean(left**2)) or 1.0
        precisions, aims = evidence * rates / noise, now + left / rates
        centres, mean = (precisions @ part / precisions.sum() for part in (scores, aims))
        roots = np.sqrt(precisions)
        best, _ = nnls(
            np.vstack([roots[:, None] * (scores - centres), prior]),
            np.concatenate([roots * (aims - mean), prior @ guess]),
        )
        pace = paced(mean + (scores - centres) @ best - now, task)
        weights = weights + pace * (best - weights)
        shift = shift + pace * (mean - centres @ best - shift)
    return float(task.intercept[0] + shift), weights
