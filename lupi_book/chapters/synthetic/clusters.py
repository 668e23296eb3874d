"""The generated clusters as training and test rows, with a third generator and a second z.

The first two generators have one joint law of (x, cluster, y), drawn in opposite orders.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from lupi.arrays import Array
from lupi.datasets import clusters
from lupi.datasets.clusters import ClusterRows, around, flip, side
from lupi.datasets.dataset import Dataset, Split

Direction = Literal["anticausal", "causal-same-law", "causal-independent"]
# What z is: the cluster that x lies in, or the score on which P(y | x) depends.
Role = Literal["cluster", "score"]


def causal_same_law(centre: Array, w: Array, n: int, rng: np.random.Generator) -> ClusterRows:
    """x → cluster → y, with the probabilities that Bayes' rule gives for `anticausal`."""
    x = around(rng.choice([-1, 1], n), centre, rng)
    cluster = side(x @ centre, rng)
    return ClusterRows(x, cluster, x @ centre, flip(cluster, rng))


GENERATORS: dict[str, Callable[[Array, Array, int, np.random.Generator], ClusterRows]] = {
    "anticausal": clusters.anticausal,
    "causal-same-law": causal_same_law,
    "causal-independent": clusters.causal_independent,
}


def draw(
    direction: str, role: str, n_train: int, n_test: int, dimension: int, rng: np.random.Generator
) -> Split:
    """Draw the centre and the rule, then training and test rows with labels 0 and 1."""
    centre, w = clusters.centre_and_rule(dimension, rng)

    def sample(n: int) -> Dataset:
        rows = GENERATORS[direction](centre, w, n, rng)
        z = rows.cluster if role == "cluster" else rows.score
        return Dataset(rows.x, z[:, None].astype(float), (rows.y > 0).astype(int))

    return Split(sample(n_train), sample(n_test))
