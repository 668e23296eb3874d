"""Lopez-Paz's synthetic experiments as training and test rows, and their script's fourth one."""

from functools import partial

import numpy as np

from lupi.arrays import Array
from lupi.datasets import synthetic
from lupi.datasets.dataset import Dataset, Split
from lupi.datasets.synthetic import DIMENSION, RELEVANT


def per_row_released(w: Array, n: int, rng: np.random.Generator) -> Dataset:
    """Experiment 4 as released: three columns drawn once per call, so training and test differ."""
    x = rng.standard_normal((n, len(w)))
    return synthetic.split_at_median(x, x[:, rng.choice(len(w), RELEVANT, replace=False)], w)


EXPERIMENTS = synthetic.EXPERIMENTS | {"per-row-released": per_row_released}
WITH_NOISE = {"clean-labels": synthetic.clean_labels, "clean-features": synthetic.clean_features}


def draw(
    experiment: str,
    n_train: int,
    n_test: int,
    rng: np.random.Generator,
    dimension: int = DIMENSION,
    *,
    noise: float = 1.0,
) -> Split:
    """Draw w ~ N(0, I), then training and test rows that share it.

    `noise` is the standard deviation of the noise in experiments 1 and 2. The others have none.
    """
    w = rng.standard_normal(dimension)
    generate = EXPERIMENTS[experiment]
    if experiment in WITH_NOISE:
        generate = partial(WITH_NOISE[experiment], noise=noise)
    return Split(generate(w, n_train, rng), generate(w, n_test, rng))
