"""Two clusters of x, with a label that is their cause or their effect. All of it is generated.

In every generator x is N(±centre, I), and the label is noisy: `FLIPPED` of the rows get the other
class. The first two generators have one joint law of (x, cluster, y), drawn in opposite orders.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset, Split

Direction = Literal["anticausal", "causal-same-law", "causal-independent"]
# What z is: the cluster that x lies in, or the score on which P(y | x) depends.
Role = Literal["cluster", "score"]
DISTANCE = 1.5  # of each centre from the origin
FLIPPED = 0.1


class ClusterRows(NamedTuple):
    x: Array
    cluster: Array
    score: Array
    y: Array


def anticausal(centre: Array, w: Array, n: int, rng: np.random.Generator) -> ClusterRows:
    """y → cluster → x: the label picks a cluster, and x is drawn around its centre."""
    y = rng.choice([-1, 1], n)
    cluster = _flip(y, rng)
    x = _around(cluster, centre, rng)
    return ClusterRows(x, cluster, x @ centre, y)


def causal_same_law(centre: Array, w: Array, n: int, rng: np.random.Generator) -> ClusterRows:
    """x → cluster → y, with the probabilities that Bayes' rule gives for `anticausal`."""
    x = _around(rng.choice([-1, 1], n), centre, rng)
    cluster = _side(x @ centre, rng)
    return ClusterRows(x, cluster, x @ centre, _flip(cluster, rng))


def causal_independent(centre: Array, w: Array, n: int, rng: np.random.Generator) -> ClusterRows:
    """cluster → x → y, by a rule w that was drawn without regard to the centres."""
    cluster = rng.choice([-1, 1], n)
    x = _around(cluster, centre, rng)
    return ClusterRows(x, cluster, x @ w, _flip(_side(x @ w, rng), rng))


GENERATORS: dict[str, Callable[[Array, Array, int, np.random.Generator], ClusterRows]] = {
    "anticausal": anticausal,
    "causal-same-law": causal_same_law,
    "causal-independent": causal_independent,
}


def draw(
    direction: str, role: str, n_train: int, n_test: int, dimension: int, rng: np.random.Generator
) -> Split:
    """Draw the centre and the rule, then training and test rows with labels 0 and 1."""
    centre, w = (DISTANCE * v / np.linalg.norm(v) for v in rng.standard_normal((2, dimension)))

    def sample(n: int) -> Dataset:
        rows = GENERATORS[direction](centre, w, n, rng)
        z = rows.cluster if role == "cluster" else rows.score
        return Dataset(rows.x, z[:, None].astype(float), (rows.y > 0).astype(int))

    return Split(sample(n_train), sample(n_test))


def _around(cluster: Array, centre: Array, rng: np.random.Generator) -> Array:
    return rng.normal(np.outer(cluster, centre))


def _side(score: Array, rng: np.random.Generator) -> Array:
    return np.where(rng.random(len(score)) < expit(2 * score), 1, -1)


def _flip(signs: Array, rng: np.random.Generator) -> Array:
    return np.where(rng.random(len(signs)) < FLIPPED, -signs, signs)
