"""Kernels, computed a block at a time so that no n × n matrix has to exist."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lupi.arrays import Array

KERNELS = ("linear", "rbf", "poly")
BLOCK_ENTRIES = 2**17  # small enough to stay in a CPU's cache


def blocks(n_rows: int, width: int) -> list[slice]:
    """Cut rows of this width into blocks. scikit-learn's `gen_batches` outlasts a small kernel."""
    height = max(1, BLOCK_ENTRIES // max(1, width))
    return [slice(first, min(first + height, n_rows)) for first in range(0, n_rows, height)]


@dataclass(frozen=True)
class Kernel:
    """a·b, exp(−‖a − b‖² / (2 width²)) or (1 + a·b / width²)^degree, of rows minus `origin`."""

    name: str
    origin: Array
    width: float
    degree: int

    @classmethod
    def on(cls, rows: Array, name: str, width: float | None = None, degree: int = 3) -> "Kernel":
        """Return the kernel for these training rows. The default width is their spread.

        With that width, the RBF kernel is exp(−d² / mean d²). The origin is the rows' mean, so that
        a column's offset costs no digits.
        """
        spread = float(np.sqrt((rows - rows[0]).var(axis=0).sum()))
        return cls(name, rows.mean(axis=0), width or spread or 1.0, degree)

    def __call__(self, a: Array, b: Array) -> Array:
        """Return the matrix of the kernel between the rows of `a` and of `b`."""
        return np.asarray(self._finish(self._left(a) @ self._right(b).T))

    def signed(self, rows: Array, signs: Array) -> Array:
        """Return the whole matrix of `rows`, times signs·signsᵀ."""
        matrix = self(rows, rows)
        matrix *= signs
        matrix *= signs[:, None]
        return matrix

    def times(self, a: Array, b: Array, coefficients: Array) -> Array:
        """Return `self(a, b) @ coefficients`. Rows of `b` whose coefficient is 0 cost nothing."""
        used = np.flatnonzero(coefficients)
        left, right, coefficients = self._left(a), self._right(b[used]).T, coefficients[used]
        if self.name == "linear":
            return np.asarray(left @ (right @ coefficients))
        return np.concatenate(
            [self._finish(left[rows] @ right) @ coefficients for rows in blocks(len(a), len(used))]
        )

    def svc_arguments(self) -> dict[str, Any]:
        """Return the arguments that give scikit-learn's SVC this kernel, on rows minus `origin`."""
        scale = 1 / self.width**2 / (2 if self.name == "rbf" else 1)
        return {"kernel": self.name, "gamma": scale, "degree": self.degree, "coef0": 1.0}

    # Each kernel is a function of one dot product, of rows with up to two more columns.
    def _left(self, rows: Array) -> Array:
        if self.name == "linear":
            return np.asarray(rows - self.origin)
        scaled, ones = (rows - self.origin) / self.width, np.ones(len(rows))
        if self.name == "poly":
            return np.column_stack([scaled, ones])
        return np.column_stack([scaled, ones, (scaled**2).sum(axis=1) / -2])

    def _right(self, rows: Array) -> Array:
        extended = self._left(rows)
        if self.name == "rbf":
            extended[:, -2:] = extended[:, [-1, -2]]
        return extended

    def _finish(self, products: Array) -> Array:
        if self.name == "rbf":
            np.exp(np.minimum(products, 0, out=products), out=products)
        elif self.name == "poly":
            products **= self.degree
        return products
