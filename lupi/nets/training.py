"""The one training loop."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from lupi.arrays import Array
from lupi.errors import LupiError
from lupi.nets.devices import resolve_device, send
from lupi.nets.losses import Loss
from lupi.nets.networks import HasFeatures, Network
from lupi.nets.optimizers import Optimizer
from lupi.seeds import stream

# On a CPU a chunk that stays in cache is fastest; a GPU wants as few chunks as it can hold.
CPU_CHUNK_BYTES = 24 * 2**20
GPU_CHUNK_BYTES = 2**30
PREDICTED_ROWS = 2048  # at a time

Rows = Array | Tensor


@dataclass(frozen=True)
class Recipe:
    """What the runs of one stack share. Without a `batch_size`, an epoch is one full-batch step.
    With `replacement`, an epoch is one step too, on a batch that is drawn with replacement.

    The network gets `noise` more inputs: fresh N(0, 1) draws in training, and zeros in prediction.
    """

    network: Network
    loss: Loss
    optimizer: Optimizer
    batch_size: int | None = None
    dtype: torch.dtype = torch.float32
    noise: int = 0
    replacement: bool = False

    def start(
        self,
        seeds: Sequence[int | str],
        values: Sequence[Tensor],
        all_inputs: Tensor,
        all_targets: Tensor,
        loss_weights: Tensor,
    ) -> Callable[[int], None]:
        """Return a function that trains `values` in place for so many more epochs."""
        parameters = [value.detach().requires_grad_() for value in values]
        step, passes = self.optimizer.start(values), _passes(all_inputs, all_targets, seeds, self)
        noise = [stream(seed, "noise") for seed in seeds] if self.noise else []

        def advance(epochs: int) -> None:
            for inputs, targets in chain.from_iterable(islice(passes, epochs)):
                if noise:
                    shape = (self.noise, inputs.shape[2])
                    draws = np.array([rng.standard_normal(shape, np.float32) for rng in noise])
                    inputs = torch.cat([inputs, send(draws, inputs, self.dtype)], dim=1)
                losses = self.loss(self.network(parameters, inputs), targets)
                step(torch.autograd.grad(losses, parameters, loss_weights))

        return advance


@dataclass(frozen=True)
class Run:
    """One model's data and seed. Runs with one seed share initial weights and the order of rows."""

    seed: int | str
    inputs: Array  # (rows, n_inputs)
    targets: Array  # (rows, n_outputs)
    loss_weight: float = 1.0


@dataclass(frozen=True)
class Checkpoint:
    """The model of `runs[index]` after `epoch` epochs.

    Rows that are scored often can be put on the device once, and given as a tensor.
    """

    index: int
    epoch: int
    recipe: Recipe
    parameters: list[Tensor]

    def predict(self, inputs: Rows) -> Array:
        """Return the outputs, of shape (rows, n_outputs); for a classifier, the logits."""
        return self._outputs(inputs)[0].T.cpu().numpy()

    def loss(self, inputs: Rows, targets: Rows) -> float:
        """Return the recipe's loss on the given rows."""
        return self.recipe.loss(self._outputs(inputs), self._stack_of_one(targets)).item()

    def features(self, base: HasFeatures, x: Array) -> Array:
        """Return the last hidden layer of `base`, whose parameters this model's start with."""
        return self._apply(base.features, x)[0].T.cpu().numpy()

    def _outputs(self, inputs: Rows) -> Tensor:
        if self.recipe.noise:
            inputs = pad(torch.as_tensor(inputs), (0, self.recipe.noise))
        return self._apply(self.recipe.network, inputs)

    def _apply(self, network: Callable[[list[Tensor], Tensor], Tensor], inputs: Rows) -> Tensor:
        stacked = [parameter[None] for parameter in self.parameters]
        pieces = torch.split(self._stack_of_one(inputs), PREDICTED_ROWS, dim=2)
        return torch.cat([network(stacked, piece) for piece in pieces], dim=2)

    def _stack_of_one(self, rows: Rows) -> Tensor:
        return torch.as_tensor(rows).to(self.parameters[0]).T[None]


def train(
    recipe: Recipe, runs: Sequence[Run], epochs: Collection[int], device: str = "auto"
) -> Iterator[Checkpoint]:
    """Train every run, and yield its checkpoint after each of `epochs` (0 is the start).

    Runs are trained a chunk at a time, so memory is bounded as long as the
    caller evaluates checkpoints and lets them go. All draws are made on the CPU from a run's own
    seed: its neighbours and the device change its result by rounding only.
    """
    shapes = {(run.inputs.shape, run.targets.shape) for run in runs}
    if len(shapes) != 1:
        raise ValueError(f"The runs of a stack need one shape of inputs and targets, got {shapes}.")
    [(inputs, targets)] = shapes
    if len(inputs) != 2 or len(targets) != 2 or inputs[0] != targets[0]:
        raise ValueError(
            f"Inputs and targets must be matrices with as many rows, got {inputs} and {targets}."
        )
    where = resolve_device(device)
    budget = CPU_CHUNK_BYTES if where.type == "cpu" else GPU_CHUNK_BYTES
    size = max(1, budget // _bytes_per_run(recipe, runs[0]))
    for first in range(0, len(runs), size):
        yield from _train_chunk(recipe, runs[first : first + size], first, epochs, where)


def _initial(recipe: Recipe, run: Run) -> list[Array]:
    rng = stream(run.seed, "weights")
    return recipe.network.initial(run.inputs.shape[1], run.targets.shape[1], rng)


def _bytes_per_run(recipe: Recipe, run: Run) -> int:
    """Estimate data, parameters with their gradients and state, and one batch's activations."""
    parameters = _initial(recipe, run)
    rows = min(len(run.inputs), recipe.batch_size or len(run.inputs))
    # A layer's values are kept before and after its activation, and have a gradient.
    activations = 3 * rows * sum(len(parameter) for parameter in parameters)
    state = 4 * sum(parameter.size for parameter in parameters)
    return (run.inputs.size + run.targets.size + state + activations) * recipe.dtype.itemsize


def _train_chunk(
    recipe: Recipe, runs: Sequence[Run], first: int, epochs: Collection[int], device: torch.device
) -> Iterator[Checkpoint]:
    def stack(arrays: Sequence[Array | float]) -> Tensor:
        return torch.as_tensor(np.array(arrays), dtype=recipe.dtype, device=device)

    layers = zip(*(_initial(recipe, run) for run in runs), strict=True)
    values = [stack(layer) for layer in layers]
    data = [
        stack([getattr(run, part) for run in runs]) for part in ("inputs", "targets", "loss_weight")
    ]
    advance = recipe.start([run.seed for run in runs], values, *data)
    del data  # full batches are kept in another layout
    done = 0
    for epoch in sorted(set(epochs)):
        advance(epoch - done)
        done = epoch
        finite = torch.stack([value.isfinite().flatten(1).all(1) for value in values]).all(0)
        for offset, is_finite in enumerate(finite.tolist()):
            if not is_finite:
                raise LupiError(
                    f"The weights of the run with seed {runs[offset].seed!r} are not finite by "
                    f"epoch {epoch}: its data holds NaN or infinity, or the rate is too high."
                )
            model = [value[offset].clone() for value in values]
            yield Checkpoint(first + offset, epoch, recipe, model)


def _passes(
    inputs: Tensor, targets: Tensor, seeds: Sequence[int | str], recipe: Recipe
) -> Iterator[Iterator[tuple[Tensor, Tensor]]]:
    """Yield, without end, each epoch's batches in the layout (models, features, rows)."""
    (n_models, n_rows, _), batch_size = inputs.shape, recipe.batch_size
    if batch_size is None:
        inputs, targets = inputs.mT.contiguous(), targets.mT.contiguous()
        while True:
            yield iter([(inputs, targets)])

    def gather(data: Tensor, rows: Tensor) -> Tensor:
        picked = data.flatten(0, 1).index_select(0, rows.flatten())
        return picked.view(*rows.shape, -1).mT

    generators = {seed: stream(seed, "batches") for seed in seeds}
    offsets = n_rows * np.arange(n_models)[:, None]
    while True:
        orders = {
            seed: rng.integers(n_rows, size=batch_size)
            if recipe.replacement
            else rng.permutation(n_rows)
            for seed, rng in generators.items()
        }
        order = send(offsets + [orders[seed] for seed in seeds], inputs)
        yield (
            (gather(inputs, rows), gather(targets, rows).contiguous())
            for rows in torch.split(order, batch_size, dim=1)
        )
