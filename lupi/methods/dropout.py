"""Heteroscedastic dropout, after Lambert et al. (2018), as scikit-learn estimators."""

from dataclasses import dataclass, replace

import numpy as np

from lupi.arrays import Array
from lupi.methods.base_network import BaseNetwork, NetworkClassifier, NetworkRegressor, to_numpy
from lupi.methods.limits import check_number
from lupi.nets import Run
from lupi.nets.sharing import HeteroscedasticDropout, PenalisedVariance


@dataclass(eq=False, repr=False, kw_only=True)
class BaseDropout(BaseNetwork):
    variance_penalty: float = 0.01

    def _train_with(self, z: Array, run: Run) -> list[Array]:
        check_number(self.variance_penalty, "variance_penalty", may_be_zero=True)
        network = HeteroscedasticDropout(self._base, run.inputs.shape[1])
        loss = PenalisedVariance(self._loss(), self.variance_penalty)
        both = replace(run, inputs=np.hstack([run.inputs, z]))
        return to_numpy(self._train(network, loss, both, noise=self.hidden[-1]))


class HeteroscedasticDropoutClassifier(NetworkClassifier, BaseDropout):
    """A network on X that is trained under noise, whose size it learns from Z.

    In training, each of the last hidden layer's features is multiplied by 1 + σ(z)·N(0, 1), where
    log σ² is linear in z. Prediction has no noise. The twin has none in training either, so it
    takes the placebo of a constant z, which is ordinary dropout, to tell z's part from the noise's.

    Parameters
    ----------
    variance_penalty : float, default 0.01
        The weight of the mean σ² in the loss.
    hidden, epochs, batch_size, learning_rate, weight_decay, random_state, device
        As in `TRAMClassifier`.

    Examples
    --------
    >>> import lupi
    >>> X, Z, y = lupi.datasets.load("bots", rows=500)
    >>> model = lupi.HeteroscedasticDropoutClassifier(epochs=30, random_state=0)
    >>> model.fit(X, y, privileged=Z).predict([[0.25], [0.75]])
    array([1, 0])
    """


class HeteroscedasticDropoutRegressor(NetworkRegressor, BaseDropout):
    """The regression form of `HeteroscedasticDropoutClassifier`, with the same parameters."""
