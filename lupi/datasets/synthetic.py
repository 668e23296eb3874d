"""The four synthetic experiments of Lopez-Paz et al. (2016). All of this data is generated.

Each generator takes the hyperplane w, of length d, and draws `n` rows with labels 0 and 1.
"""

from collections.abc import Callable

import numpy as np

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset

DIMENSION, RELEVANT = 50, 3


def clean_labels(w: Array, n: int, rng: np.random.Generator, *, noise: float = 1.0) -> Dataset:
    """Experiment 1: x ~ N(0, I), z = w·x, y = [z + noise·N(0, 1) > 0]."""
    x = rng.standard_normal((n, len(w)))
    score = x @ w
    return _labelled(x, score[:, None], score + noise * rng.standard_normal(n))


def clean_features(w: Array, n: int, rng: np.random.Generator, *, noise: float = 1.0) -> Dataset:
    """Experiment 2: z ~ N(0, I), x = z + noise·N(0, I), y = [w·z > 0]."""
    z = rng.standard_normal((n, len(w)))
    return _labelled(z + noise * rng.standard_normal(z.shape), z, z @ w)


def relevant_features(w: Array, n: int, rng: np.random.Generator) -> Dataset:
    """Experiment 3: z is the first three columns of x, y = [w₁..₃·z > 0]."""
    x = rng.standard_normal((n, len(w)))
    z = x[:, :RELEVANT]
    return _labelled(x, z, z @ w[:RELEVANT])


def per_row_text(w: Array, n: int, rng: np.random.Generator) -> Dataset:
    """Experiment 4 as the text has it: each row draws three columns J; z = x_J, y = [w_J·z > 0]."""
    x, chosen = _with_chosen_columns(len(w), n, rng)
    return _labelled(x, x[chosen].reshape(n, RELEVANT), (x * chosen) @ w)


def per_row_masked(w: Array, n: int, rng: np.random.Generator) -> Dataset:
    """Experiment 4, another reading of the text: z is x with the columns outside J set to zero."""
    x, chosen = _with_chosen_columns(len(w), n, rng)
    return _labelled(x, x * chosen, (x * chosen) @ w)


def per_row_sorted(w: Array, n: int, rng: np.random.Generator) -> Dataset:
    """Experiment 4 as in a line that the release comments out: a row's three largest values."""
    x = rng.standard_normal((n, len(w)))
    return split_at_median(x, -np.sort(-x)[:, :RELEVANT], w)


EXPERIMENTS: dict[str, Callable[[Array, int, np.random.Generator], Dataset]] = {
    "clean-labels": clean_labels,
    "clean-features": clean_features,
    "relevant-features": relevant_features,
    "per-row-text": per_row_text,
    "per-row-masked": per_row_masked,
    "per-row-sorted": per_row_sorted,
}


def dataset(n: int, rng: np.random.Generator, experiment: str) -> Dataset:
    return EXPERIMENTS[experiment](rng.standard_normal(DIMENSION), n, rng)


def _labelled(x: Array, z: Array, score: Array) -> Dataset:
    return Dataset(x, z, (score > 0).astype(int))


def split_at_median(x: Array, z: Array, w: Array) -> Dataset:
    score = z @ w[:RELEVANT]
    return _labelled(x, z, score - np.median(score))


def _with_chosen_columns(dimension: int, n: int, rng: np.random.Generator) -> tuple[Array, Array]:
    chosen = rng.permuted(np.tile(np.arange(dimension) < RELEVANT, (n, 1)), axis=1)
    return rng.standard_normal((n, dimension)), chosen
