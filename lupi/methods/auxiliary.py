"""Predicting z as a second task, as scikit-learn estimators."""

from dataclasses import dataclass, replace

import numpy as np

from lupi.arrays import Array
from lupi.methods.base_network import BaseNetwork, NetworkClassifier, NetworkRegressor, to_numpy
from lupi.methods.limits import check_number
from lupi.nets import Run
from lupi.nets.sharing import WithAuxiliaryTask


@dataclass(eq=False, repr=False, kw_only=True)
class BaseAuxiliaryTask(BaseNetwork):
    auxiliary_weight: float = 1.0

    def _train_with(self, z: Array, run: Run) -> list[Array]:
        check_number(self.auxiliary_weight, "auxiliary_weight", may_be_zero=True)
        n_outputs = run.targets.shape[1]
        loss = WithAuxiliaryTask(self._loss(), n_outputs, self.auxiliary_weight)
        both = replace(run, targets=np.hstack([run.targets, z]))
        *layers, weights, biases = to_numpy(self._train(self._base, loss, both))
        return [*layers, weights[:n_outputs], biases[:n_outputs]]


class AuxiliaryTaskClassifier(NetworkClassifier, BaseAuxiliaryTask):
    """A network on X whose features are trained to predict Z as well as y.

    Its last layer has an output for each column of Z, and those are dropped after training.

    Parameters
    ----------
    auxiliary_weight : float, default 1.0
        The weight in the loss of the mean squared error on standardised Z.
    hidden, epochs, batch_size, learning_rate, weight_decay, random_state, device
        As in `TRAMClassifier`.

    Examples
    --------
    >>> import lupi
    >>> X, Z, y = lupi.datasets.load("spiral", rows=300)
    >>> model = lupi.AuxiliaryTaskClassifier(random_state=0).fit(X, y, privileged=Z)
    >>> model.predict_proba(X[:2]).shape
    (2, 3)
    """


class AuxiliaryTaskRegressor(NetworkRegressor, BaseAuxiliaryTask):
    """The regression form of `AuxiliaryTaskClassifier`, with the same parameters."""
