"""From least-squares scores of classes to probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from lupi.arrays import Array

# How far a slope's logarithm may stray from its first guess, as a standard deviation.
SLOPE_SPREAD = 0.5


class Calibration:
    """A rising logistic curve for each column of 0/1 `targets`, fitted to held-out `scores`.

    Its slope starts where the curve is as steep at the class's share as the scores themselves.
    """

    def __init__(self, scores: Array, targets: Array) -> None:
        self.centres, shares = scores.mean(axis=0), targets.mean(axis=0)
        tangents = 1 / (shares * (1 - shares))
        curves = map(_curve, ((scores - self.centres) * tangents).T, targets.T)
        self.intercepts, steepness = np.transpose(list(curves))
        self.slopes = tangents * np.exp(steepness)

    def log_odds(self, scores: Array) -> Array:
        """Return what a softmax turns into probabilities. Two classes have one column of scores."""
        odds = self.intercepts + self.slopes * (scores - self.centres)
        odds = np.hstack([-odds, odds]) if odds.shape[1] == 1 else odds
        return np.asarray(log_expit(odds))


def _curve(scores: Array, target: Array) -> Array:
    def loss(parameters: Array) -> tuple[float, Array]:
        intercept, steepness = parameters
        odds = intercept + (rise := np.exp(steepness) * scores)
        errors, pull = expit(odds) - target, steepness / SLOPE_SPREAD**2
        value = pull * steepness / 2 - log_expit((2 * target - 1) * odds).sum()
        return value, np.array([errors.sum(), errors @ rise + pull])

    start, bounds = [logit(target.mean()), 0], [(None, None), (-10, 10)]
    return np.asarray(minimize(loss, start, jac=True, bounds=bounds).x)
