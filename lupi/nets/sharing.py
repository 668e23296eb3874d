"""Networks in which z shapes the features of x during training.

Each takes x and z side by side, and its parameters start with those of `base`, a plain network on
x. So with one seed they all start from the same features, and any of them is deployed as `base`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from lupi.arrays import Array
from lupi.nets.losses import Loss, squared_error
from lupi.nets.networks import MLP, dense


@dataclass(frozen=True)
class TRAM:
    """Collier et al.'s two heads: the outputs are the no-PI head's, then the PI head's.

    The no-PI head sends no gradient into the features. The PI head has one hidden layer, on the
    features and z side by side.
    """

    base: MLP
    n_x: int
    head_width: int

    def initial(self, n_inputs: int, n_outputs: int, rng: np.random.Generator) -> list[Array]:
        return [
            *self.base.initial(self.n_x, n_outputs, rng),
            *self._pi_head.initial(self.base.hidden[-1] + n_inputs - self.n_x, n_outputs, rng),
        ]

    def __call__(self, parameters: Sequence[Tensor], inputs: Tensor) -> Tensor:
        shared, head = parameters[: self.base.n_parameters], parameters[self.base.n_parameters :]
        features, z = self.base.features(shared, inputs[:, : self.n_x]), inputs[:, self.n_x :]
        both = self._joined(shared, features, z)
        return torch.cat([dense(shared[-2:], features.detach()), self._pi_head(head, both)], dim=1)

    def _joined(self, shared: Sequence[Tensor], features: Tensor, z: Tensor) -> Tensor:
        return torch.cat([features, z], dim=1)

    @property
    def _pi_head(self) -> MLP:
        return replace(self.base, hidden=(self.head_width,))


@dataclass(frozen=True)
class BothHeads:
    """TRAM's joint loss: the sum of `loss` over its two heads."""

    loss: Loss

    def __call__(self, outputs: Tensor, targets: Tensor) -> Tensor:
        no_pi, pi = outputs.chunk(2, dim=1)
        return self.loss(no_pi, targets) + self.loss(pi, targets)


@dataclass(frozen=True)
class HeteroscedasticDropout:
    """Lambert et al.'s dropout, on the last features: each is multiplied by 1 + σ(z)·N(0, 1).

    log σ² is linear in z. The inputs end in one draw for each feature (see `Recipe.noise`), and the
    outputs end in the row's mean σ².
    """

    base: MLP
    n_x: int

    def initial(self, n_inputs: int, n_outputs: int, rng: np.random.Generator) -> list[Array]:
        log_variance = replace(self.base, hidden=())
        return [
            *self.base.initial(self.n_x, n_outputs, rng),
            *log_variance.initial(n_inputs - self.n_x, self.base.hidden[-1], rng),
        ]

    def __call__(self, parameters: Sequence[Tensor], inputs: Tensor) -> Tensor:
        shared, width = parameters[:-2], self.base.hidden[-1]
        x, z, draws = inputs[:, : self.n_x], inputs[:, self.n_x : -width], inputs[:, -width:]
        deviation = (dense(parameters[-2:], z) / 2).exp()
        features = self.base.features(shared, x) * (1 + deviation * draws)
        variance = deviation.square().mean(1, keepdim=True)
        return torch.cat([dense(shared[-2:], features), variance], dim=1)


@dataclass(frozen=True)
class PenalisedVariance:
    """Heteroscedastic dropout's loss: `loss`, plus `weight` times the noise's mean variance."""

    loss: Loss
    weight: float

    def __call__(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return self.loss(outputs[:, :-1], targets) + self.weight * outputs[:, -1].mean(1)


@dataclass(frozen=True)
class WithAuxiliaryTask:
    """`loss` on the first `n_outputs`, plus `weight` times the squared error on the others."""

    loss: Loss
    n_outputs: int
    weight: float

    def __call__(self, outputs: Tensor, targets: Tensor) -> Tensor:
        main, extra = slice(self.n_outputs), slice(self.n_outputs, None)
        auxiliary = squared_error(outputs[:, extra], targets[:, extra])
        return self.loss(outputs[:, main], targets[:, main]) + self.weight * auxiliary
