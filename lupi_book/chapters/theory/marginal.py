"""Marginalising over z in the linear model y = x·w + z·v + ε, under each of Collier's conditions.

The rows of x are held fixed, and z = μ(x) + u is drawn anew for each data set. ε has variance 1.
The risk of a fit is its mean squared distance from E[y | x] = x·w + μ(x)·v, over those rows.
No fit here depends on w, so w is 0.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lupi.arrays import Array
from lupi.evaluation.placebos import shuffled
from lupi_book.shared.linear_model import least_squares
from lupi_book.shared.quality import degraded

# "variance": μ(x) is linear in x, and u ~ N(0, I). "outside": μ(x) is not linear, and u = 0.
Condition = Literal["variance", "outside"]


@dataclass(frozen=True)
class MarginalModel:
    """`strength` is the quantity in the condition, as a multiple of its threshold."""

    condition: str
    strength: float
    n: int
    dx: int
    dz: int

    def expected(self) -> dict[str, float]:
        """Return the closed forms of the two risks with the true z, equal at a strength of 1."""
        threshold = self.dz * (
            self.dx / self._degrees_of_freedom if self.condition == "variance" else 1
        )
        return {
            "no_pi": (self.dx + self.strength * threshold) / self.n,
            "marginalised": (self.dx + threshold) / self.n,
        }

    def simulate(
        self, draws: int, rng: np.random.Generator, z_quality: float = 1.0
    ) -> dict[str, Array]:
        """Draw one x, and return each arm's risk on `draws` data sets, fitting it literally.

        Below a `z_quality` of 1, the fits get a degraded z and know its mean given x. y stays.
        """
        x = rng.standard_normal((1, self.n, self.dx))
        mixed, v = x @ rng.standard_normal((self.dx, self.dz)), np.ones((self.dz, 1))
        if self.condition == "variance":
            mean, u = mixed, rng.standard_normal((draws, self.n, self.dz))
            v *= np.sqrt(self.strength / self._degrees_of_freedom)
        else:
            # Centred, or part of what z brings would be a mere intercept.
            mean = mixed**2 - np.mean(mixed**2, axis=1, keepdims=True)
            u = np.zeros((draws, self.n, self.dz))
            outside = mean @ v - x @ least_squares(x, mean @ v)
            v *= np.sqrt(self.strength * self.dz / np.sum(outside**2))
        x, mean, z = np.repeat(x, draws, axis=0), np.repeat(mean, draws, axis=0), mean + u
        y = z @ v + rng.standard_normal((draws, self.n, 1))
        truth, centre = mean @ v, mean.mean(axis=1, keepdims=True)
        if z_quality < 1:
            z = centre + np.array([degraded(x[0], one, z_quality, rng) for one in z - centre])
            mean = centre + z_quality * (mean - centre)

        def fit(given: Array, at_prediction: Array) -> Array:
            weights = least_squares(np.concatenate([x, given], axis=2), y)
            return np.asarray(np.concatenate([x, at_prediction], axis=2) @ weights)

        useless = np.array([shuffled(x[0], one_draw, rng) for one_draw in z])
        predictions = {
            "no_pi": x @ least_squares(x, y),
            "marginalised": fit(z, mean),
            "estimated": fit(z, x @ least_squares(x, z)),
            # A shuffled z has the same mean in every row.
            "shuffled": fit(useless, np.broadcast_to(centre, z.shape)),
        }
        return {arm: ((p - truth) ** 2).mean(axis=(1, 2)) for arm, p in predictions.items()}

    @property
    def _degrees_of_freedom(self) -> int:
        return self.n - self.dx - self.dz - 1
