"""The split target, on encoded rows."""

from dataclasses import dataclass, replace

import numpy as np

from lupi.arrays import Array
from lupi.encoding.encoder import Encoded
from lupi.methods.split.blend import BlendedLearners, Weights, blend, weigh
from lupi.methods.split.coefficients import coefficients
from lupi.methods.split.learners import Learners
from lupi.methods.split.rows import Rows
from lupi.methods.split.task import Task
from lupi.methods.split.teacher import Lesson

# What z leaves of y is more noise than y is, so its learners start with less weight.
REST_GUESS = 0.5
# The first guess at the split's weight against the twin's, if every row has a label. It rises to 1
# as the unlabelled rows come to outnumber the others.
SHARE_WITHOUT_UNLABELLED = 0.35
SHARE_SPREAD, SUM_SPREAD = 0.35, 0.15
# Noise of variance v in the log-odds flattens a logistic curve by about √(1 + FLATTENING v).
FLATTENING = 0.35


@dataclass(frozen=True)
class SplitModel:
    """A weighted sum of the twin, and of a·E[z | x] plus the rest."""

    twin: BlendedLearners
    expected_z: BlendedLearners
    a: Array
    rest: BlendedLearners
    flattening: Array
    weights: Weights

    def predict(self, x: Encoded) -> Array:
        split = self.expected_z.predict(x) @ self.a + self.rest.predict(x)
        return self.weights([self.twin.predict(x), split / self.flattening])


def fit_twin(x: Encoded, task: Task, learners: Learners) -> tuple[BlendedLearners, Array]:
    """Return the model of x from the labels alone, and its held-out scores."""
    return blend(x, task, learners.for_y(task))


def fit_split(
    x: Encoded, rows: Rows, task: Task, lesson: Lesson, learners: Learners
) -> tuple[SplitModel, float]:
    """Return the model, and the share of y's variance that z accounts for."""
    labelled = x.take(np.flatnonzero(rows.is_labelled))
    expected_z, g, u = _expected_and_surprise(x, rows, lesson, learners)
    a, b = coefficients(labelled.dense, g, u, task, lesson.trust)
    after_z = replace(task, offset=g @ a + u @ b)
    guesses = [(learner, REST_GUESS * guess) for learner, guess in learners.for_y(task)]
    rest, rest_held_out = blend(labelled, after_z, guesses)

    # The surprise is unknown at prediction. It has mean zero, and only took noise out of the fit.
    flattening = np.sqrt(1 + task.is_logistic * FLATTENING * (u @ b).var(axis=0))
    twin, twin_held_out = fit_twin(labelled, task, learners)
    share = 1 - (1 - SHARE_WITHOUT_UNLABELLED) * rows.is_labelled.mean()
    share *= lesson.best_trust**0.5
    held_out = [twin_held_out, (g @ a + rest_held_out) / flattening]
    sum_spread = SUM_SPREAD * (2 if task.is_logistic else 1)
    weights = weigh(held_out, task, [1 - share, share], SHARE_SPREAD, sum_spread)
    left, whole = (each.mean(each.residuals**2).sum() for each in (after_z, task))
    model = SplitModel(twin, expected_z, lesson.units[:, None] * a, rest, flattening, weights)
    return model, float(1 - left / whole)


def _expected_and_surprise(
    x: Encoded, rows: Rows, lesson: Lesson, learners: Learners
) -> tuple[BlendedLearners, Array, Array]:
    """Learn E[z | x] from all rows that have z. Return it, and both parts of z by labelled row."""
    task = lesson.task
    model, held_out = blend(x.take(np.flatnonzero(rows.has_z)), task, learners.for_expected_z(task))
    expected, surprise = np.zeros((2, len(rows.has_z), held_out.shape[1]))
    expected[rows.has_z], surprise[rows.has_z] = held_out, task.targets - held_out
    if len(without := np.flatnonzero(~rows.has_z)):
        expected[without] = model.predict(x.take(without))
    g, u = (part[rows.is_labelled] * lesson.units for part in (expected, surprise))
    return model, g, u
