"""A confusion matrix for each worker, fitted together with a logistic regression by EM."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from lupi.arrays import Array


class WorkerLabels(NamedTuple):
    """For each label: the row of its item, its worker's number, and the class that was given."""

    item: Array
    worker: Array
    given: Array


class Logistic:
    """Logistic regression on soft targets, with a penalty of ½·`penalty`·‖weights‖² on the mean
    loss. Each fit starts where the last one ended.
    """

    def __init__(self, axes: "PrincipalAxes", classes: int, penalty: float) -> None:
        self._axes, self._penalties = axes, np.append(np.full(len(axes.variances), penalty), 0)
        # In these units the loss curves about equally in all directions, so few steps are needed.
        self._units = (np.append(axes.variances, 1) / (2 * classes) + self._penalties) ** -0.5
        self._weights = np.zeros((classes, len(self._units)))

    def fit(self, targets: Array) -> Array:
        """Return the training items' log-probabilities. A row of `targets` sums to its weight."""
        x, shares = self._axes.rows, targets.T / targets.sum()
        row_weights = shares.sum(axis=0)

        def loss(scaled: Array) -> tuple[float, Array]:
            weights = scaled.reshape(len(shares), -1) * self._units
            log_p, shrinking = log_softmax(weights @ x.T, axis=0), self._penalties * weights
            gradient = (row_weights * np.exp(log_p) - shares) @ x + shrinking
            value = np.vdot(weights, shrinking) / 2 - np.vdot(shares, log_p)
            return float(value), (gradient * self._units).ravel()

        start = (self._weights / self._units).ravel()
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"gtol": 1e-4})
        self._weights = found.x.reshape(len(shares), -1) * self._units
        return np.asarray(log_softmax(x @ self._weights.T, axis=1))

    def logits(self, x: Array) -> Array:
        return np.asarray(
            x @ (self._axes.rotation @ self._weights[:, :-1].T) + self._weights[:, -1]
        )


class PrincipalAxes:
    """The training items, turned to their principal axes and given a column of ones.

    Turning changes neither the penalty nor the fit.
    """

    def __init__(self, x: Array) -> None:
        x = x.astype(float)
        self.variances, self.rotation = np.linalg.eigh(x.T @ x / len(x))
        self.rows = np.column_stack([x @ self.rotation, np.ones(len(x))])


def confusions(
    labels: WorkerLabels, beliefs: Array, pseudo_count: float, pooling: float = 0
) -> Array:
    """Return the chance of each label, indexed by worker, label and true class.

    For each true class, a worker is credited with `pooling` labels more, spread as the crowd's are.
    """
    classes = beliefs.shape[1]
    counts = np.full((labels.worker.max() + 1, classes, classes), pseudo_count)
    np.add.at(counts, (labels.worker, labels.given), beliefs[labels.item])
    counts += pooling * counts.sum(axis=0) / counts.sum(axis=(0, 1))
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def posterior(labels: WorkerLabels, log_prior: Array, matrices: Array) -> Array:
    """Return the chance of each true class, given an item's features and all its labels."""
    evidence = log_prior.copy()
    np.add.at(evidence, labels.item, np.log(matrices)[labels.worker, labels.given])
    return np.asarray(softmax(evidence, axis=1))


def fit_with_workers(
    model: Logistic,
    labels: WorkerLabels,
    votes: Array,
    rounds: int,
    pseudo_count: float,
    pooling: float = 0,
) -> Array:
    """Fit `model` by EM from the shares of the votes. Return the beliefs that it learnt last."""
    beliefs = votes / votes.sum(axis=1, keepdims=True)
    log_prior = model.fit(beliefs)
    for _ in range(rounds):
        beliefs = posterior(labels, log_prior, confusions(labels, beliefs, pseudo_count, pooling))
        log_prior = model.fit(beliefs)
    return np.asarray(beliefs)
