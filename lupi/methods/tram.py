"""TRAM, "transfer and marginalize" (Collier et al., 2022), as scikit-learn estimators."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import check_array

from lupi.arrays import Array
from lupi.methods.base_tram import BaseTRAM
from lupi.methods.labels import classes_of
from lupi.nets import cross_entropy, squared_error
from lupi.nets.losses import Loss


class TRAMClassifier(ClassifierMixin, BaseTRAM):
    """A network on X whose features were trained by a head that also saw privileged features.

    Tanh layers turn X into features. The PI head predicts y from those and Z, and is what trains
    them. The no-PI head is linear in the features, sends no gradient into them, and makes the
    predictions (Provodin et al., 2024, arXiv:2408.14319, Eq. 5 and 6). X and Z are standardised,
    and both heads minimise the cross-entropy with Adam.

    Parameters
    ----------
    hidden : tuple of int, default (64, 64)
        The widths of the shared layers.
    head_width : int, default 64
        The width of the PI head's hidden layer.
    two_step : bool, default False
        Whether the no-PI head is trained afterwards on the frozen features, for `epochs` more, or
        along with them. The features are the same either way.
    epochs : int, default 100
        There is no early stopping: tune this, or `weight_decay`.
    batch_size : int or None, default 128
        None takes all rows in each step.
    learning_rate : float, default 0.01
        The first step's. It falls linearly to 0 over the training.
    weight_decay : float, default 0.0
        Decoupled, as in AdamW.
    random_state : int, RandomState or None, default None
        Draws the initial weights and the order of the rows.
    device : str, default "auto"
        Where to train: "auto" is CUDA if there is one, else the CPU. Prediction is on the CPU.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)

    Examples
    --------
    >>> import numpy as np
    >>> from lupi import TRAMClassifier
    >>> rng = np.random.default_rng(0)
    >>> X, is_bot = rng.normal(size=(1000, 2)), rng.random(1000) < 0.3
    >>> y = np.where(is_bot | (X[:, 0] > 0), "click", "no click")  # bots always click
    >>> model = TRAMClassifier(epochs=30, random_state=0).fit(X, y, privileged=is_bot)
    >>> model.predict_at([[-2, 0], [-2, 0]], z=[False, True]).tolist()
    ['no click', 'click']
    """

    def predict(self, X: Any) -> Array:
        """Return the no-PI head's classes."""
        best = self._no_pi_outputs(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> Array:
        """Return the no-PI head's class probabilities, in the order of `classes_`."""
        return np.asarray(softmax(self._no_pi_outputs(X), axis=1))

    def predict_at(self, X: Any, z: Any) -> Array:
        """Return the PI head's classes at a chosen z, given as in `predict_proba_at`."""
        best = self._pi_outputs(X, z).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba_at(self, X: Any, z: Any) -> Array:
        """Return the PI head's class probabilities at a chosen z.

        `z` is in the units of `privileged`: one value or row for all of X, or one for each row.
        """
        return np.asarray(softmax(self._pi_outputs(X, z), axis=1))

    def _encode(self, y: Array) -> Array:
        self.classes_ = classes_of(y)
        return np.asarray(y[:, None] == self.classes_, dtype=np.float32)

    def _loss(self) -> Loss:
        return cross_entropy


class TRAMRegressor(RegressorMixin, BaseTRAM):
    """The regression form of `TRAMClassifier`, with the same parameters.

    Both heads minimise the squared error of the standardised target.

    Examples
    --------
    >>> import numpy as np
    >>> from lupi import TRAMRegressor
    >>> rng = np.random.default_rng(0)
    >>> X, is_faulty = rng.normal(size=(1000, 1)), rng.random(1000) < 0.5
    >>> y = X[:, 0] + 4 * is_faulty  # a faulty sensor reads 4 too high
    >>> model = TRAMRegressor(epochs=30, random_state=0).fit(X, y, privileged=is_faulty)
    >>> model.predict([[1]]).round(), model.predict_at([[1]], z=0).round()
    (array([3.]), array([1.]))
    """

    def predict(self, X: Any) -> Array:
        """Return the no-PI head's predictions."""
        return self._decode(self._no_pi_outputs(X))

    def predict_at(self, X: Any, z: Any) -> Array:
        """Return the PI head's predictions at a chosen z.

        `z` is in the units of `privileged`: one value or row for all of X, or one for each row.
        """
        return self._decode(self._pi_outputs(X, z))

    def _encode(self, y: Array) -> Array:
        values = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        with np.errstate(over="ignore"):
            self._y_mean, self._y_scale = float(values.mean()), float(values.std()) or 1.0
        if not np.isfinite(self._y_scale):
            raise ValueError("y holds numbers too large to standardise.")
        return np.asarray((values[:, None] - self._y_mean) / self._y_scale)

    def _decode(self, outputs: Array) -> Array:
        return self._y_mean + self._y_scale * outputs[:, 0]

    def _loss(self) -> Loss:
        return squared_error
