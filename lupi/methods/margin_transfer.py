"""Margin transfer as a scikit-learn estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.svm import SVC

from lupi.arrays import Array
from lupi.methods.any_model import fresh, is_frozen, last_step
from lupi.methods.base_svm import BaseSVM
from lupi.methods.inputs import as_privileged, numeric_privileged, warn_of_no_privileged
from lupi.methods.limits import check_number
from lupi.methods.teacher import with_teacher_inputs
from lupi.svm import ordinary
from lupi.tables import Table


@dataclass(eq=False, repr=False)
class MarginTransferSVM(BaseSVM):
    """An SVM in which a row counts for as much as a teacher on z finds it easy.

    The teacher g is fitted to z and y, and gives each row a margin yᵢ g(zᵢ). The SVM on x
    then minimises ½‖w‖² + C Σ max(margin, epsilon) ξᵢ. This is margin transfer (Sharmanska et al.,
    2014) as Momeni and Tatwawadi define it. More than two classes are fitted one against the rest,
    each with its own teacher.

    Parameters
    ----------
    C : float, default=1
        The cost of slack for a row with a margin of 1.
    teacher : classifier, optional
        Anything with `decision_function`, or else `predict_proba`, whose p counts as g = 2p − 1.
        By default, scikit-learn's `SVC()`. One that was trained elsewhere, on the classes of y,
        goes in a `FrozenEstimator`, and gets z in its own units.
    epsilon : float, default=0.1
        The least weight. With 0, the rows that the teacher gets wrong are left out.
    kernel, width, degree
        The kernel on x, as for `SVMPlus`.
    scale_privileged : bool, default=True
        Whether numeric privileged columns are standardised before the teacher sees them.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        The labels. Below, n_problems is 1 for two classes, and n_classes for more.
    weights_ : array of shape (n_problems, n_rows)
        max(margin, epsilon) for each training row.
    coef_ : array of shape (n_problems, n_features)
        w, for a linear kernel only.
    intercept_ : array of shape (n_problems,)
        b.

    Examples
    --------
    >>> from lupi import MarginTransferSVM
    >>> X, y = [[0], [1], [2], [3], [4], [5]], [0, 0, 0, 1, 1, 0]
    >>> Z = [0, 0, 0, 1, 1, 1]  # the last label disagrees with z
    >>> MarginTransferSVM().fit(X, y, privileged=Z).weights_.round(1)
    array([[1. , 1. , 1. , 1. , 1. , 0.1]])
    """

    _added: ClassVar = {"scale_privileged": True}

    C: float = 1.0
    teacher: Any = None
    _: KW_ONLY
    epsilon: float = 0.1
    kernel: str = "rbf"
    width: float | None = None
    degree: int = 3
    scale_privileged: bool = True

    def fit(self, X: Any, y: Any, privileged: Any = None) -> Self:
        """Fit the teacher, and then the weighted SVM.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
            Numbers, none missing.
        y : array of shape (n_rows,)
        privileged : array or DataFrame of shape (n_rows, n_privileged) or (n_rows,)
            Whatever the teacher takes, matched to X by position. Without it, this warns and gives
            every row a weight of 1.
        """
        check_number(self.C, "C")
        check_number(self.epsilon, "epsilon", may_be_zero=True)
        x, labels = self._read(X, y, privileged)
        kernel = self._kernel_on(x)
        if privileged is None:
            warn_of_no_privileged("this is an ordinary SVM")
            self.weights_ = np.ones((len(labels), len(x)))
        else:
            check = numeric_privileged if self.teacher is None else as_privileged
            teacher = SVC() if self.teacher is None else self.teacher
            margins = with_teacher_inputs(
                check(privileged, len(x)),
                teacher,
                lambda z: self._margins(teacher, z, labels),
                scale=self.scale_privileged,
            )
            self.weights_ = np.maximum(margins, self.epsilon)
            kept = zip(labels, self.weights_ > 0, strict=True)
            if any(len(set(signs[weighted])) < 2 for signs, weighted in kept):
                raise ValueError(
                    "The teacher gets every row of a class wrong, which leaves that class no "
                    "weight. Choose an epsilon above 0."
                )
        self._decisions = [
            ordinary.solve(x, signs, self.C * weights, kernel).decision
            for signs, weights in zip(labels, self.weights_, strict=True)
        ]
        return self

    def _margins(self, teacher: Any, z: Table, labels: list[Array]) -> Array:
        if not is_frozen(last_step(teacher)):
            fitted = [fresh(teacher).fit(z, (signs > 0).astype(int)) for signs in labels]
            return np.asarray(labels * np.vstack([_scores(model, z) for model in fitted]))
        if not np.array_equal(teacher.classes_, self.classes_):
            raise ValueError(
                f"Its classes are {teacher.classes_}, and those of y are {self.classes_}."
            )
        return np.asarray(labels * _scores(teacher, z))


def _scores(teacher: Any, z: Table) -> Array:
    """Return g: one row for two classes, and a row for each class for more."""
    if hasattr(teacher, "decision_function"):
        return np.atleast_2d(np.transpose(teacher.decision_function(z)))
    if not hasattr(teacher, "predict_proba"):
        raise ValueError(
            f"teacher needs decision_function or predict_proba, and {teacher!r} has neither."
        )
    scores = np.transpose(2 * teacher.predict_proba(z) - 1)
    return np.asarray(scores[1:] if len(scores) == 2 else scores)
