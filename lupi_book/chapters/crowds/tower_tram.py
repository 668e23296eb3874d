"""TRAM with the PI head of Google's `uncertainty-baselines`, in `wide_resnet_tram.py`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from lupi.arrays import Array
from lupi.nets.networks import MLP, dense


@dataclass(frozen=True)
class TowerTRAM:
    """As `TRAM`, but z has a layer of its own, and the features also reach the output directly."""

    base: MLP
    n_x: int
    head_width: int

    def initial(self, n_inputs: int, n_outputs: int, rng: np.random.Generator) -> list[Array]:
        layer, both = MLP(init=self.base.init), self.base.hidden[-1] + self.head_width
        return [
            *self.base.initial(self.n_x, n_outputs, rng),
            *layer.initial(n_inputs - self.n_x, self.head_width, rng),
            *layer.initial(both, self.head_width, rng),
            *layer.initial(both, n_outputs, rng),
        ]

    def __call__(self, parameters: Sequence[Tensor], inputs: Tensor) -> Tensor:
        shared, head = parameters[: self.base.n_parameters], parameters[self.base.n_parameters :]
        features = self.base.features(shared, inputs[:, : self.n_x])
        z = dense(head[:2], inputs[:, self.n_x :]).relu()
        joint = dense(head[2:4], torch.cat([features, z], dim=1)).relu() + z
        with_z = dense(head[4:], torch.cat([features, joint], dim=1))
        return torch.cat([dense(shared[-2:], features.detach()), with_z], dim=1)
