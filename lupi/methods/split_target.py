"""The split target: the part of y that passes through z is learnt from a teacher."""

import warnings
from abc import ABCMeta, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier, is_regressor
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from lupi.arrays import Array
from lupi.methods.any_model import is_frozen
from lupi.methods.calibration import Calibration
from lupi.methods.columns import Columns, as_frame
from lupi.methods.inputs import as_columns, warn_of_no_privileged
from lupi.methods.labels import classes_of, labelled_rows
from lupi.methods.learners import AveragedRidge, Blend, Forest, Own
from lupi.tables import as_pandas, require_same_rows

TREES, RIDGE_AND_FOREST = 60, (0.6, 0.4)
# A tree draws as many rows as there are labels, within these limits.
TREE_SAMPLE = (500, 20_000)
MIN_TAUGHT = 10
# A teacher is ignored until its held-out answers beat chance by this many standard errors.
MIN_EVIDENCE = 2


class BaseSplitTarget(BaseEstimator, metaclass=ABCMeta):
    __metadata_request__fit: ClassVar = {"privileged": True}
    allow_unlabelled = True

    def __init__(self, estimator: Any = None, teacher: Any = None, random_state: Any = None):
        self.estimator = estimator
        self.teacher = teacher
        self.random_state = random_state

    def fit(self, X: Any, y: Any, privileged: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_features)
            Numbers, dates, categories or texts that name categories, with or without gaps.
        y : array of shape (n_rows,)
            NaN or None marks a row with no label.
        privileged : DataFrame or array of shape (n_rows, n_privileged) or (n_rows,)
            Columns as in X, matched to it by position. A row may lack all of them. Without
            `privileged`, this warns and fits the twin: the same model of X, from the labels alone.
        """
        frame = as_frame(X, "X")
        validate_data(self, X, y, skip_check_array=True)
        require_same_rows({"X": frame, "y": y if isinstance(y, pd.Series) else np.asarray(y)})
        labelled, labels = labelled_rows(y)
        if len(labelled) < 2:
            raise ValueError(f"y needs two labels or more, and has n_samples = {len(labelled)}.")
        targets = self._targets(labels)
        for role in ("estimator", "teacher"):
            _own_models(getattr(self, role), role)
        self._seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        self._sample = int(np.clip(len(labelled), *TREE_SAMPLE))

        if privileged is None:
            warn_of_no_privileged("the estimator learns from X and y alone")
            rows, taught = labelled[:0], targets[:0]
        else:
            z = as_frame(as_columns(as_pandas(privileged)), "privileged")
            require_same_rows({"X": frame, "privileged": z})
            rows, taught = self._teach(z, labelled, targets)
        used = np.union1d(labelled, rows)
        self._columns = Columns(frame.iloc[used])
        x = self._columns.numbers(frame.iloc[used])
        self._learn(x, used.searchsorted(labelled), targets, used.searchsorted(rows), taught)
        self.n_unlabelled_ = len(used) - len(labelled)
        return self

    def _teach(self, z: pd.DataFrame, labelled: Array, targets: Array) -> tuple[Array, Array]:
        """Return the rows that have z, and the teacher's answers; or none if it knows nothing."""
        rows = np.flatnonzero(z.notna().any(axis=1))
        is_known, has_z = np.isin(rows, labelled), np.isin(labelled, rows)
        if has_z.sum() < MIN_TAUGHT:
            message = f"Under {MIN_TAUGHT} labelled rows have `privileged`, so it is not used."
            warnings.warn(message, stacklevel=3)
            return rows[:0], targets[:0]
        numbers = Columns(z.iloc[rows[is_known]]).numbers(z.iloc[rows])
        teacher = self._blend("teacher", TREES // 2).fit(numbers[is_known], targets[has_z])
        answers = teacher.predict(numbers) - teacher.mean_
        answers[is_known] = teacher.held_out_ - teacher.mean_
        if not (trust := _trust(answers[is_known], targets[has_z])):
            return rows[:0], targets[:0]
        _warn_of_a_shift(answers, is_known)
        return rows, trust * answers

    def _learn(self, x: Array, labelled: Array, y: Array, rows: Array, taught: Array) -> None:
        self._parts, through_z, held_out = [], np.zeros_like(y), np.zeros_like(y)
        if len(rows):
            student = self._blend("estimator", TREES // 2).fit(x[rows], taught)
            # Where a labelled row has no z, the student's guess stands in for the teacher's.
            held_out, has_z = student.predict(x[labelled]), np.isin(labelled, rows)
            at = rows.searchsorted(labelled[has_z])
            through_z = held_out.copy()
            through_z[has_z], held_out[has_z] = taught[at], student.held_out_[at]
            self._parts.append(student)
        rest = self._blend("estimator", TREES).fit(x[labelled], y - through_z)
        self._parts.append(rest)
        left, whole = (part.var(axis=0).sum() for part in (y - through_z, y))
        self.privileged_share_ = float(max(0, 1 - left / whole)) if len(rows) else 0.0
        if is_classifier(self):
            self._calibration = Calibration(held_out + rest.held_out_, y)

    def _blend(self, role: str, trees: int) -> Blend:
        if models := _own_models(getattr(self, role), role):
            return Blend([Own(m, self._seed) for m in models], [1 / len(models)] * len(models))
        return Blend([AveragedRidge(), Forest(trees, self._sample, self._seed)], RIDGE_AND_FOREST)

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self, "n_unlabelled_")
        frame = as_frame(X, "X")
        validate_data(self, X, reset=False, skip_check_array=True)
        x = self._columns.numbers(frame)
        return np.asarray(sum(part.predict(x) for part in self._parts))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy, or R² for a quantity, on the rows that have a label."""
        rows, labels = labelled_rows(y)
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        measure = accuracy_score if is_classifier(self) else r2_score
        return float(measure(labels, self.predict(X)[rows], sample_weight=weights))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    @abstractmethod
    def _targets(self, labels: Array) -> Array:
        """Return the columns that least squares is to fit."""


def _own_models(given: Any, role: str) -> list[Any]:
    models = [] if given is None else list(given) if isinstance(given, list | tuple) else [given]
    for model in models:
        is_estimator = hasattr(model, "__sklearn_tags__") and not isinstance(model, type)
        if not (is_estimator and is_regressor(model)) or is_frozen(model):
            raise ValueError(
                f"{role} must be a scikit-learn regressor that can be fitted, or a list of them, "
                f"got {model!r}. Classes too are learnt by regression: for a "
                "RandomForestClassifier, give a RandomForestRegressor."
            )
    return models


def _trust(answers: Array, targets: Array) -> float:
    """Return the share of the teacher's answers to keep: 0 up to the least evidence, then more."""
    answers, targets = answers - answers.mean(axis=0), targets - targets.mean(axis=0)
    # The variance that their product would have, were the rows paired at random.
    by_chance = ((answers.T @ answers) * (targets.T @ targets)).sum() / (len(answers) - 1)
    agreement, least = (answers * targets).sum(), MIN_EVIDENCE * np.sqrt(by_chance)
    return float(1 - (least / agreement) ** 2) if agreement > least else 0.0


def _warn_of_a_shift(answers: Array, is_known: Array) -> None:
    known, others = answers[is_known], answers[~is_known]
    chance = 4 * np.sqrt(1 / len(known) + 1 / max(len(others), 1))
    gap = np.linalg.norm(others.mean(axis=0) - known.mean(axis=0)) if len(others) else 0
    if gap > max(chance, 0.5) * np.linalg.norm(known.std(axis=0)):
        warnings.warn(
            "The teacher's answers for the unlabelled rows are unlike those for the labelled ones, "
            "and will move the predictions. Leave those rows out, unless their `privileged` was "
            "measured in the same way and they are like the rows that you will predict.",
            stacklevel=4,
        )


class PrivilegedClassifier(ClassifierMixin, BaseSplitTarget):
    """The method to try first: it needs no tuning, and falls back on its twin if z is useless.

    A teacher predicts y from Z. One model of X learns the teacher's answers, on every row that has
    Z, and another what the teacher leaves of y, on the labelled rows. A prediction is their sum.
    Most of the gain comes from rows with Z and no label. With such rows, a Z that is only a noisy
    reading of what X tells can do harm, so compare the model with its twin.

    Parameters
    ----------
    estimator : regressor or list of regressors, default: ridge regression and extra trees
        The model of X, blended by held-out errors if there are several. It is a regressor for
        classes too, and gets the columns as standardised or one-hot numbers with no gaps.
    teacher : regressor or list of regressors, with the same default
        Likewise, the model of Z.
    random_state : int, optional

    Attributes
    ----------
    privileged_share_ : float
        How much the fit leant on Z: the share of y's variance that was learnt through the teacher.
        If Z was found useless it is 0, and the model is exactly its twin. It is not the gain, which
        `lupi.compare` measures.
    n_unlabelled_ : int
        The rows without a label that were used.
    classes_ : array of shape (n_classes,)

    Examples
    --------
    >>> import lupi
    >>> X, Z, y = lupi.datasets.load("breast-cancer")
    >>> few = y.where(y.index % 10 == 0)  # NaN for nine rows in ten
    >>> model = lupi.PrivilegedClassifier(random_state=0).fit(X, few, privileged=Z)
    >>> model.n_unlabelled_, round(model.privileged_share_, 1)
    (512, 0.8)
    """

    score = BaseSplitTarget.score

    def predict(self, X: Any) -> Array:
        """Return the most probable classes."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> Array:
        """Return the classes' probabilities, in the order of `classes_`."""
        return np.asarray(softmax(self._log_odds(X), axis=1))

    def decision_function(self, X: Any) -> Array:
        """Return the second class's log-odds; or, for more classes, their log-probabilities."""
        odds = self._log_odds(X)
        return np.asarray(odds[:, 1] - odds[:, 0] if odds.shape[1] == 2 else log_softmax(odds, 1))

    def _log_odds(self, X: Any) -> Array:
        scores = self._scores(X)
        return self._calibration.log_odds(scores)

    def _targets(self, labels: Array) -> Array:
        self.classes_ = classes_of(labels)
        columns = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        return np.asarray(labels[:, None] == columns, float)


class PrivilegedRegressor(RegressorMixin, BaseSplitTarget):
    """The regression form of `PrivilegedClassifier`, with the same parameters and attributes."""

    score = BaseSplitTarget.score

    def predict(self, X: Any) -> Array:
        """Return the predictions."""
        return self._scores(X)[:, 0]

    def _targets(self, labels: Array) -> Array:
        return np.asarray(check_array(labels[:, None], dtype=np.float64, input_name="y"))
