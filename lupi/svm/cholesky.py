"""Solving (H + D) x = b for one large H and many diagonal matrices D, with no second copy of H."""

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs
from scipy.linalg.blas import dsymv

from lupi.arrays import Array

STRIP = 128
BELOW_DIAGONAL = np.asfortranarray(np.tri(STRIP, k=-1, dtype=bool))


class ShiftedMatrix:
    """A positive semi-definite `matrix` in Fortran order, whose lower triangle this overwrites.

    A `rough` one factorises a copy in single precision, which takes half the time.
    """

    def __init__(self, matrix: Array, rough: bool) -> None:
        self._matrix, self._original_diagonal = matrix, matrix.diagonal().copy()
        self._factor = np.empty_like(matrix, np.float32) if rough else matrix
        self._diagonal = self._factor.reshape(-1, order="F")[:: len(matrix) + 1]
        self._potrf = get_lapack_funcs("potrf", [self._factor])
        self._trsv = get_blas_funcs("trsv", [self._factor])
        self._rounding = np.finfo(self._factor.dtype).eps * self._original_diagonal
        self._damping = self._rounding

    def times(self, vector: Array) -> Array:
        """Return H·vector. This spoils the factor."""
        self._diagonal[:] = self._original_diagonal
        return np.asarray(dsymv(1.0, self._matrix, vector))

    def factorise(self, shift: Array) -> None:
        """Prepare to solve with D = diag(shift)."""
        while True:
            if self._factor is self._matrix:
                _mirror_upper(self._matrix)
            else:
                np.copyto(self._factor, self._matrix)
            self._diagonal[:] = self._original_diagonal + self._damping + shift
            if self._potrf(self._factor, lower=1, clean=0, overwrite_a=1)[1] == 0:
                return
            # Kernel matrices are semi-definite only up to rounding. Damping changes Newton's steps,
            # but not the point that they lead to.
            self._damping = 10 * self._damping + self._rounding.max()

    def solve(self, vector: Array) -> Array:
        half = self._trsv(self._factor, vector, lower=1)
        return np.asarray(self._trsv(self._factor, half, lower=1, trans=1), np.float64)


def _mirror_upper(matrix: Array) -> None:
    """Copy the upper triangle over the lower one, a strip at a time so as to need no memory."""
    for first in range(0, len(matrix), STRIP):
        last = first + STRIP
        matrix[last:, first:last] = matrix[first:last, last:].T
        corner = matrix[first:last, first:last]
        np.copyto(corner, corner.T, where=BELOW_DIAGONAL[: len(corner), : len(corner)])
