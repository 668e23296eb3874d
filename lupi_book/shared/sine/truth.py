"""What is known in closed form about the rows of `lupi.datasets.corrupted`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lupi.arrays import Array
from lupi.datasets.corrupted import CORRUPTED_SHARE, on_label_scale


class Corruption(NamedTuple):
    """The mean of u given x, and the mean over x of (E[u | x] − sin 2πx)²."""

    mean: Callable[[Array], Array]
    distance: float


TASKS = {
    "regression": Corruption(np.zeros_like, 0.5),
    "deterministic": Corruption(np.ones_like, 1 + 0.5),
    "bernoulli": Corruption(lambda x: np.full_like(x, 0.7), 0.7**2 + 0.5),
    "uniform": Corruption(np.zeros_like, 0.5),
    "cosine": Corruption(lambda x: np.cos(2 * np.pi * x), 0.5 + 0.5),
}


def clean(task: str, x: Array) -> Array:
    """Return E[y | x, z = 0], the noise-free function that errors are measured against."""
    return on_label_scale(task, np.sin(2 * np.pi * x))


def conditional_mean(task: str, x: Array, share: float = CORRUPTED_SHARE) -> Array:
    """Return E[y | x], which every consistent fit to x and y converges to."""
    corrupt = on_label_scale(task, TASKS[task].mean(x))
    return (1 - share) * clean(task, x) + share * corrupt


def error_floor(task: str, share: float = CORRUPTED_SHARE) -> float:
    """Return the mean squared distance of `conditional_mean` from `clean`."""
    return share**2 * TASKS[task].distance / (1 if task == "regression" else 4)
