"""What the SVM estimators share: labels, kernels, and prediction."""

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from lupi.arrays import Array
from lupi.methods.labels import classes_of
from lupi.methods.limits import Limits, check_number, check_rows
from lupi.saved import Saved
from lupi.svm.kernels import KERNELS, Kernel
from lupi.svm.problem import Expansion

# Squares of kernel values must not overflow.
LARGEST = 1e60


class BaseSVM(ClassifierMixin, Saved):
    """One decision function for two classes, and one for each class against the rest for more."""

    __metadata_request__fit: ClassVar = {"privileged": True}
    _limits = Limits(classes=100, rows=100_000, rows_times_classes=500_000)
    _decisions: list[Expansion]

    def decision_function(self, X: Any) -> Array:
        """Return f(x): of shape (n_rows,), positive for `classes_[1]`, or (n_rows, n_classes)."""
        check_is_fitted(self, "_decisions")
        return evaluate(self._decisions, validate_data(self, X, reset=False, dtype=np.float64))

    def predict(self, X: Any) -> Array:
        """Return each row's class."""
        scores = self.decision_function(X)
        chosen = scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)
        return np.asarray(self.classes_[chosen])

    @property
    def coef_(self) -> Array:
        check_is_fitted(self, "_decisions")
        if self._decisions[0].kernel.name != "linear":
            raise AttributeError("coef_ exists only with kernel='linear'.")
        return np.array([decision.hyperplane()[0] for decision in self._decisions])

    @property
    def intercept_(self) -> Array:
        check_is_fitted(self, "_decisions")
        if self._decisions[0].kernel.name != "linear":
            return np.array([decision.intercept for decision in self._decisions])
        return np.array([decision.hyperplane()[1] for decision in self._decisions])

    def _read(self, X: Any, y: Any, privileged: Any) -> tuple[Array, list[Array]]:
        """Return a copy of X, and the labels of each two-class problem as ±1."""
        check_rows(self, X, y, privileged=privileged)
        x, y = validate_data(self, X, y, dtype=np.float64, copy=True)
        self.classes_ = classes_of(y)
        positives = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        return x, [np.where(y == positive, 1.0, -1.0) for positive in positives]

    def _kernel_on(self, rows: Array, prefix: str = "") -> Kernel:
        """Return the kernel that the parameters starting with `prefix` describe."""
        name, width, degree = (getattr(self, prefix + key) for key in ("kernel", "width", "degree"))
        if name not in KERNELS:
            raise ValueError(f"{prefix}kernel must be one of {', '.join(KERNELS)}, got {name!r}.")
        if width is not None:
            check_number(width, f"{prefix}width")
        check_scalar(degree, f"{prefix}degree", Integral, min_val=1)
        table = "privileged" if prefix else "X"
        if np.abs(rows).max() > LARGEST:
            raise ValueError(f"{table} holds numbers above {LARGEST:g}. Scale its columns.")
        kernel = Kernel.on(rows, name, width, degree)
        farthest = rows[[((rows - kernel.origin) ** 2).sum(axis=1).argmax()]]
        with np.errstate(over="ignore", invalid="ignore"):
            if not kernel(farthest, farthest) < LARGEST**2:
                raise ValueError(
                    f"The kernel on {table} overflows. Raise {prefix}width or lower {prefix}degree."
                )
        return kernel


def evaluate(functions: list[Expansion], rows: Array) -> Array:
    """Return one column for each function, or a vector for a single one."""
    values = np.column_stack([function(rows) for function in functions])
    return values[:, 0] if len(functions) == 1 else values
