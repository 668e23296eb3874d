"""The linear system of Karlsson et al.'s code, and what LuPTS saves on it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lupi.arrays import Array
from lupi.datasets.dataset import REGRESSION, Dataset

FIRST_VARIANCE, WEIGHT_SPREAD, LARGEST_EIGENVALUE = 5.0, 0.2, 1.5


@dataclass(frozen=True)
class LinearSystem:
    """Each state is the last times a transition, plus noise of the standard deviation `noise`.

    y is the last state times `last`, plus x times `direct`, plus standard normal noise. The system
    is Markov if `direct` is 0.
    """

    transitions: Array
    last: Array
    direct: Array
    noise: float

    @classmethod
    def random(
        cls, steps: int, dimension: int, direct: float, noise: float, rng: np.random.Generator
    ) -> Self:
        """Draw a system whose direct weights are about `direct` times as large as the last."""
        transitions = rng.normal(0, WEIGHT_SPREAD, (steps - 1, dimension, dimension))
        transitions[:, range(dimension), range(dimension)] = 1
        largest = np.linalg.eigvals(transitions).real.max(axis=1)
        transitions *= LARGEST_EIGENVALUE / largest[:, None, None]
        last, other = rng.normal(0, WEIGHT_SPREAD, (2, dimension))
        return cls(transitions, last, direct * other, noise)

    @property
    def best_weights(self) -> Array:
        """The weights of the best rule on x."""
        return np.asarray(self._from_each_step()[0][0] + self.direct)

    def draw(self, n: int, rng: np.random.Generator) -> Dataset:
        """Return series whose z is (rows, steps, columns)."""
        states = [rng.normal(0, np.sqrt(FIRST_VARIANCE), (n, len(self.last)))]
        for transition in self.transitions:
            states.append(states[-1] @ transition + rng.normal(0, self.noise, states[0].shape))
        y = states[-1] @ self.last + states[0] @ self.direct + rng.standard_normal(n)
        return Dataset(states[0], np.stack(states[1:], axis=1), y, task=REGRESSION)

    def saving(self, steps: list[Array]) -> float:
        """Return the theorem's sum for these states, whose mean is no-PI's error minus LuPTS's.

        It needs no y, and holds only for a Markov system.
        """
        to_weights, total = np.linalg.pinv(steps[0]), 0.0
        for states, (_, variance) in zip(steps[1:], self._from_each_step()[1:], strict=True):
            basis = np.linalg.qr(states).Q
            projected = to_weights @ basis @ basis.T
            total += variance * np.sum((to_weights - projected) ** 2)
            to_weights = projected
        return total

    def _from_each_step(self) -> list[tuple[Array, float]]:
        """Return the best weights on each step, and the variance of y that they leave."""
        found = [(self.last, 1.0)]
        for transition in self.transitions[::-1]:
            weights, variance = found[-1]
            added = self.noise**2 * float(weights @ weights)
            found.append((transition @ weights, variance + added))
        return found[::-1]
