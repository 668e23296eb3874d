"""The linear model of Provodin's Appendix A: y = x·w + z·v + ε, with x and z standard normal.

The error of an estimate ŵ is E‖ŵ − w‖². No estimator here depends on w, so w is 0.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from lupi.arrays import Array
from lupi.evaluation import placebos


@dataclass(frozen=True)
class LinearModel:
    """`n` labelled rows, `m` unlabelled ones with x and z, ‖v‖ = `v`, and ε of sd `sigma`."""

    n: int
    m: int
    dx: int
    dz: int
    v: float
    sigma: float

    def __post_init__(self) -> None:
        if self.c <= 0:
            raise ValueError(f"The teacher's error is finite only if n > dx + dz + 1, got {self}.")

    @property
    def a(self) -> int:
        return self.n - self.dx - 1

    @property
    def b(self) -> int:
        return self.a + self.m

    @property
    def c(self) -> int:
        return self.a - self.dz

    @property
    def threshold(self) -> float:
        """The ‖v‖ above which distillation with unlabelled rows beats least squares."""
        return float(self.sigma * np.sqrt(self.dz / self.c))

    def expected(self) -> dict[str, float]:
        """Return the closed form of each quantity in `simulate`."""
        dx, noise = self.dx, self.sigma**2
        no_pi = dx * (noise + self.v**2) / self.a
        room = dx * (1 / self.a - 1 / self.b)
        dropped = dx * self.dz * noise / (self.a * self.c)
        return {
            "wishart": dx / self.a,
            "no_pi": no_pi,
            "student_labelled": no_pi,
            "appendix": dx * self.v**2 / self.a + dx * noise / self.c,
            "dropped": dropped,
            "cross": -2 * dropped,
            "student": no_pi - room * (self.v**2 - self.threshold**2),
            "self": no_pi,
            # A shuffled z explains nothing, and what z explained becomes noise.
            "shuffled": no_pi + room * (noise + self.v**2) * self.dz / self.c,
            "marginalised": dx * noise / self.c,
        }

    def simulate(self, draws: int, rng: np.random.Generator) -> dict[str, Array]:
        """Return each quantity for each of `draws` data sets, fitting every model literally."""
        n, dx = self.n, self.dx
        rows = rng.standard_normal((draws, n + self.m, dx + self.dz))
        x, z = rows[..., :dx], rows[..., dx:]
        hidden = self.v * z[:, :n, :1]  # z is isotropic, so v may lie along its first column
        y = hidden + self.sigma * rng.standard_normal((draws, n, 1))
        mixed = np.concatenate([x, placebos.noise(x, z, rng)], axis=2)

        no_pi, teacher = least_squares(x[:, :n], y), least_squares(rows[:, :n], y)
        z_error = teacher[:, dx:] - self.v * np.eye(self.dz, 1)
        kept = teacher[:, :dx] + least_squares(x[:, :n], hidden)
        dropped = least_squares(x[:, :n], z[:, :n] @ z_error)
        estimates = {
            "no_pi": no_pi,
            "student_labelled": least_squares(x[:, :n], rows[:, :n] @ teacher),
            "appendix": kept,
            "dropped": dropped,
            "student": least_squares(x, rows @ teacher),
            "self": least_squares(x, x @ no_pi),
            "shuffled": least_squares(x, mixed @ least_squares(mixed[:, :n], y)),
            "marginalised": teacher[:, :dx],
        }
        return {
            "wishart": np.linalg.inv(_gram(x[:, :n], x[:, :n])).trace(axis1=1, axis2=2),
            "cross": 2 * (kept * dropped).sum(axis=(1, 2)),
            **{name: (estimate**2).sum(axis=(1, 2)) for name, estimate in estimates.items()},
        }


def _gram(left: Array, right: Array) -> Array:
    return np.asarray(left.swapaxes(1, 2) @ right)


def least_squares(inputs: Array, targets: Array) -> Array:
    """Fit a stack of data sets: (sets, rows, inputs) and (sets, rows, targets)."""
    return np.linalg.solve(_gram(inputs, inputs), _gram(inputs, targets))


RowCount = Annotated[int, Field(ge=0, le=5000)]
Width = Annotated[int, Field(ge=1, le=100)]
