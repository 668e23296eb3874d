"""Two classes, with some mislabelled rows that lie far out. All of it is generated."""

import numpy as np

from lupi.datasets.dataset import Dataset

SHARE = 0.1
DIMENSION = 2
SECOND_OPINION_NOISE = 0.5


def draw(n: int, distance: float, rng: np.random.Generator, *, share: float = SHARE) -> Dataset:
    """Return rows around ±(1, 1), of which `share` are `distance` times as far out and mislabelled.

    z is a second opinion: the true class, ±1, plus noise.
    """
    true_class, is_outlier = rng.choice([-1.0, 1.0], n), rng.random(n) < share
    centres = true_class * np.where(is_outlier, distance, 1)
    x = centres[:, None] + rng.standard_normal((n, DIMENSION))
    z = true_class + SECOND_OPINION_NOISE * rng.standard_normal(n)
    return Dataset(x, z[:, None], np.where(is_outlier, -true_class, true_class))


def dataset(n: int, rng: np.random.Generator, distance: float) -> Dataset:
    x, z, y = draw(n, distance, rng)
    return Dataset(x, z, (y > 0).astype(int))
