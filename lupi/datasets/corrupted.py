"""A sine wave whose labels are corrupted wherever z = 1 (Provodin's Eq. 7 and 10). Generated.

x ~ U(0, 1), z ~ Bernoulli(0.3), and the score is (1 − z)·sin 2πx + z·u. In the regression, y is the
score plus N(0, 0.1²). For the click bots, y ~ Bernoulli((score + 1) / 2). The arguments `share`
and `noise` take the place of the 0.3 and the 0.1.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset

CORRUPTED_SHARE = 0.3
REGRESSION_NOISE = 0.1


class Corruption(NamedTuple):
    """How u is drawn given x, its mean given x, and the mean over x of (E[u | x] − sin 2πx)²."""

    draw: Callable[[Array, np.random.Generator], Array]
    mean: Callable[[Array], Array]
    distance: float


def _cosine(x: Array) -> Array:
    return np.cos(2 * np.pi * x)


_UNIFORM = Corruption(lambda x, rng: rng.uniform(-1, 1, len(x)), np.zeros_like, 0.5)
TASKS = {
    "regression": _UNIFORM,
    "deterministic": Corruption(lambda x, rng: np.ones_like(x), np.ones_like, 1 + 0.5),
    "bernoulli": Corruption(
        lambda x, rng: rng.binomial(1, 0.7, len(x)), lambda x: np.full_like(x, 0.7), 0.7**2 + 0.5
    ),
    "uniform": _UNIFORM,
    "cosine": Corruption(lambda x, rng: _cosine(x), _cosine, 0.5 + 0.5),
}


def draw(
    task: str,
    n: int,
    rng: np.random.Generator,
    share: float = CORRUPTED_SHARE,
    noise: float = REGRESSION_NOISE,
) -> Dataset:
    """Return `n` rows; x and z have one column each. Only the regression has `noise`."""
    x, z = rng.random(n), rng.random(n) < share
    mean = _on_label_scale(task, np.where(z, TASKS[task].draw(x, rng), np.sin(2 * np.pi * x)))
    y = rng.normal(mean, noise) if task == "regression" else rng.binomial(1, mean)
    return Dataset(x[:, None], z[:, None].astype(float), y.astype(float))


def clean(task: str, x: Array) -> Array:
    """Return E[y | x, z = 0], the noise-free function that errors are measured against."""
    return _on_label_scale(task, np.sin(2 * np.pi * x))


def conditional_mean(task: str, x: Array, share: float = CORRUPTED_SHARE) -> Array:
    """Return E[y | x], which every consistent fit to x and y converges to."""
    corrupt = _on_label_scale(task, TASKS[task].mean(x))
    return (1 - share) * clean(task, x) + share * corrupt


def error_floor(task: str, share: float = CORRUPTED_SHARE) -> float:
    """Return the mean squared distance of `conditional_mean` from `clean`."""
    return share**2 * TASKS[task].distance / (1 if task == "regression" else 4)


def _on_label_scale(task: str, score: Array) -> Array:
    return score if task == "regression" else (score + 1) / 2
