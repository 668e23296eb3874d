"""Two clusters of x, with a label that is their cause or their effect. All of it is generated.

x is N(±centre, I), and the label is noisy: `FLIPPED` of the rows get the other class.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset
from lupi.datasets.synthetic import DIMENSION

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
    cluster = flip(y, rng)
    x = around(cluster, centre, rng)
    return ClusterRows(x, cluster, x @ centre, y)


def causal_independent(centre: Array, w: Array, n: int, rng: np.random.Generator) -> ClusterRows:
    """cluster → x → y, by a rule w that was drawn without regard to the centres."""
    cluster = rng.choice([-1, 1], n)
    x = around(cluster, centre, rng)
    return ClusterRows(x, cluster, x @ w, flip(side(x @ w, rng), rng))


def dataset(n: int, rng: np.random.Generator, direction: str) -> Dataset:
    generate = {"anticausal": anticausal, "causal-independent": causal_independent}[direction]
    rows = generate(*centre_and_rule(DIMENSION, rng), n, rng)
    return Dataset(rows.x, rows.cluster.astype(float), (rows.y > 0).astype(int))


def centre_and_rule(dimension: int, rng: np.random.Generator) -> tuple[Array, Array]:
    centre, w = (DISTANCE * v / np.linalg.norm(v) for v in rng.standard_normal((2, dimension)))
    return centre, w


def around(cluster: Array, centre: Array, rng: np.random.Generator) -> Array:
    return rng.normal(np.outer(cluster, centre))


def side(score: Array, rng: np.random.Generator) -> Array:
    return np.where(rng.random(len(score)) < expit(2 * score), 1, -1)


def flip(signs: Array, rng: np.random.Generator) -> Array:
    return np.where(rng.random(len(signs)) < FLIPPED, -signs, signs)
