"""The networks of Provodin's real-data experiments, computed in a cheaper order.

As released, a network embeds its inputs, applies a linear layer, adds W₂·GELU(W₁·LayerNorm(h)), and
reads out. The first steps are affine in a few inputs, and the read-out has two outputs. So we
multiply those weights together first, and only then apply them to the rows. The parameters, the
function and its gradients are the released ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import gelu, pad

from lupi.arrays import Array

DEVIATION = 0.02
NORM_EPSILON = 1e-5
EXPANSION = 4


@dataclass(frozen=True)
class Residual:
    """One block, on inputs whose `groups` of columns, of these sizes, are embedded apart.

    The parameters are each group's weights and biases, the block's, and the read-out.
    """

    groups: tuple[int, ...]
    width: int = 148

    @property
    def n_parameters(self) -> int:
        return 2 * len(self.groups) + 6

    def initial(self, n_inputs: int, n_outputs: int, rng: np.random.Generator) -> list[Array]:
        embeddings = [array for size in self.groups for array in _layer(self.width, size, rng)]
        return [*embeddings, *_block(self.width, len(self.groups), n_outputs, rng)]

    def __call__(self, parameters: Sequence[Tensor], inputs: Tensor) -> Tensor:
        return self._mapped(parameters, inputs, parameters[-1])

    def features(self, parameters: Sequence[Tensor], inputs: Tensor) -> Tensor:
        """Return what the read-out sees."""
        return self._mapped(parameters, inputs, None)

    def _mapped(self, parameters: Sequence[Tensor], inputs: Tensor, by: Tensor | None) -> Tensor:
        """Return the features, or the matrix `by` times them."""
        *embeddings, mix, bias, gain, up, down = parameters[: self.n_parameters - 1]
        affine, inputs = _affine(mix, bias, embeddings), _with_ones(inputs)
        centred = affine - affine.mean(1, keepdim=True)
        # The norm's variance is a quadratic form in the few inputs.
        variance = ((centred.mT @ centred / self.width) @ inputs * inputs).sum(1, keepdim=True)
        scaled = inputs * (variance + NORM_EPSILON).rsqrt()
        if by is not None:
            affine, down = by @ affine, by @ down
        return torch.baddbmm(affine @ inputs, down, gelu((up @ (gain * centred)) @ scaled))


@dataclass(frozen=True)
class ResidualTRAM:
    """TRAM on `base`, whose parameters come first. The outputs are those of `sharing.TRAM`.

    The PI head is a second block, on the features and an embedding of z side by side.
    """

    base: Residual

    def initial(self, n_inputs: int, n_outputs: int, rng: np.random.Generator) -> list[Array]:
        n_x, width = sum(self.base.groups), self.base.width
        return [
            *self.base.initial(n_x, n_outputs, rng),
            *_layer(width, n_inputs - n_x, rng),
            *_block(width, 2, n_outputs, rng),
        ]

    def __call__(self, parameters: Sequence[Tensor], inputs: Tensor) -> Tensor:
        n_x, n_base = sum(self.base.groups), self.base.n_parameters
        features = self.base.features(parameters, inputs[:, :n_x])
        *embedding, mix, bias, gain, up, down, read_out = parameters[n_base:]
        on_features, on_z = mix.chunk(2, dim=2)
        from_z = _affine(on_z, bias, embedding) @ _with_ones(inputs[:, n_x:])
        h = torch.baddbmm(from_z, on_features, features)
        centred = h - h.mean(1, keepdim=True)
        scaled = centred * ((centred * centred).mean(1, keepdim=True) + NORM_EPSILON).rsqrt()
        pi = torch.baddbmm(read_out @ h, read_out @ down, gelu((up * gain.mT) @ scaled))
        no_pi = parameters[n_base - 1] @ features.detach()
        return torch.cat([no_pi, pi], dim=1)


def _layer(units: int, n_inputs: int, rng: np.random.Generator) -> list[Array]:
    return [rng.normal(0, DEVIATION, (units, n_inputs)), np.zeros((units, 1))]


def _block(width: int, n_groups: int, n_outputs: int, rng: np.random.Generator) -> list[Array]:
    """Draw the linear layer, the norm's gains, W₁, W₂ and the read-out."""
    shapes = (EXPANSION * width, width), (width, EXPANSION * width), (n_outputs, width)
    return [
        *_layer(width, n_groups * width, rng),
        np.ones((width, 1)),
        *(rng.normal(0, DEVIATION, shape) for shape in shapes),
    ]


def _affine(mix: Tensor, bias: Tensor, embeddings: Sequence[Tensor]) -> Tensor:
    """Return the embeddings and a linear layer as one matrix, whose last column is the bias."""
    weights, biases = embeddings[::2], embeddings[1::2]
    parts = [block @ w for block, w in zip(mix.chunk(len(weights), 2), weights, strict=True)]
    return torch.cat([*parts, torch.baddbmm(bias, mix, torch.cat(list(biases), dim=1))], dim=2)


def _with_ones(inputs: Tensor) -> Tensor:
    return pad(inputs, (0, 0, 0, 1), value=1.0)
