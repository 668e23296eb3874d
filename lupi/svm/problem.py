"""A two-class SVM+ problem, and what a solver returns for it."""

from dataclasses import dataclass, replace

import numpy as np

from lupi.arrays import Array
from lupi.svm.kernels import Kernel

# Decision values are only as good as the gap's square root, and the last digits are cheap.
TARGET_GAP = 1e-10
CONVERGED_GAP = 1e-5
# The margin is at ±1, and the solvers give decision values to about this.
FLAT = 1e-5


@dataclass(frozen=True)
class Expansion:
    """The function Σᵢ coefficients[i] · kernel(rows[i], ·) + intercept."""

    kernel: Kernel
    rows: Array
    coefficients: Array
    intercept: float

    def __call__(self, rows: Array) -> Array:
        return self.kernel.times(rows, self.rows, self.coefficients) + self.intercept

    def hyperplane(self) -> tuple[Array, float]:
        """For a linear kernel, return w and b such that the function is w·x + b."""
        weights = self.coefficients @ (self.rows - self.kernel.origin)
        return weights, float(self.intercept - weights @ self.kernel.origin)


@dataclass(frozen=True)
class PlusProblem:
    """Minimise ½‖w‖² + ½γ‖w*‖² + C Σ ξ(zᵢ) subject to yᵢ f(xᵢ) ≥ 1 − ξ(zᵢ) and ξ(zᵢ) ≥ 0.

    f = ⟨w, ·⟩ + b is the decision function, ξ = ⟨w*, ·⟩ + b* the correcting function, and y is ±1.
    """

    x: Array
    z: Array
    y: Array
    C: float
    gamma: float
    kernel: Kernel
    privileged_kernel: Kernel


@dataclass(frozen=True)
class Solution:
    """The two functions, and the multipliers α and β of the two constraints.

    `gap` bounds how far `objective` lies above the optimum, as a share of `objective`.
    """

    decision: Expansion
    correcting: Expansion | None  # an ordinary SVM has none
    alpha: Array
    beta: Array
    objective: float
    gap: float
    iterations: int

    @property
    def converged(self) -> bool:
        return self.gap <= CONVERGED_GAP

    def collapsed(self, y: Array) -> Expansion | None:
        """If w is 0, return the constant decision function, so that rounding predicts nothing."""
        values = self.decision(self.decision.rows)
        if np.ptp(values) >= FLAT:
            return None
        # A tie goes to the larger class.
        level = float(values.mean() if abs(values.mean()) > FLAT else 1e-12 * y.mean())
        return replace(self.decision, coefficients=np.zeros(len(values)), intercept=level)
