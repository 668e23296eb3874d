"""Momeni and Tatwawadi's spiral of three classes. This data is generated.

Class k has evenly spaced radii r in [0, 1] and angles θ = 2πk/3 + 2πr + N(0, noise²). Then
x = (r sin θ, r cos θ), and z = (r, θ) with θ not wrapped to one turn.
"""

import numpy as np

from lupi.datasets.dataset import Dataset

CLASSES = 3
NOISE = 0.4  # of the report's training rows


def draw(per_class: int, noise: float, rng: np.random.Generator) -> Dataset:
    y = np.repeat(np.arange(CLASSES), per_class)
    radius = np.tile(np.linspace(0, 1, per_class), CLASSES)
    angle = 2 * np.pi * (y / CLASSES + radius) + rng.normal(0, noise, len(y))
    x = radius[:, None] * np.column_stack([np.sin(angle), np.cos(angle)])
    return Dataset(x, np.column_stack([radius, angle]), y)


def dataset(n: int, rng: np.random.Generator) -> Dataset:
    rows = draw(-(-n // CLASSES), NOISE, rng)
    return rows.take(rng.permutation(len(rows.y))[:n])
