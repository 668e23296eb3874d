"""The choice of device, and training on a GPU. Tests that need CUDA skip without it."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.utils._python_dispatch import TorchDispatchMode

from lupi import read_result
from lupi.errors import LupiError
from lupi.nets import (
    MLP,
    Adam,
    Checkpoint,
    Recipe,
    Run,
    cross_entropy,
    resolve_device,
    train,
    training,
)
from lupi.nets.sharing import TRAM, BothHeads, HeteroscedasticDropout, PenalisedVariance
from lupi_book.chapters.real_data.residual import Residual, ResidualTRAM
from lupi_book.contents import STUDIES, load_study
from lupi_book.runs import batches
from lupi_book.runs.recheck import recheck
from lupi_book.shared.optimizers import GradientDescent, MatrixDecayAdam, RMSprop

needs_cuda = pytest.mark.skipif(resolve_device("auto").type != "cuda", reason="needs CUDA")

BASE, BOTH = MLP((6,)), BothHeads(cross_entropy)
RECIPES = {
    "full batch": Recipe(BASE, cross_entropy, GradientDescent(0.1, 0.01)),
    "minibatches": Recipe(BASE, cross_entropy, RMSprop.keras(0.01, 1e-7), 16),
    "tram": Recipe(TRAM(BASE, 3, 5), BOTH, Adam(), 16),
    "dropout": Recipe(
        HeteroscedasticDropout(BASE, 3), PenalisedVariance(cross_entropy, 0.1), Adam(), 16, noise=6
    ),
    "real data": Recipe(
        ResidualTRAM(Residual((1, 2), 4)),
        BOTH,
        MatrixDecayAdam(0.01, 0.1, clip=1.0),
        16,
        replacement=True,
    ),
}
each_recipe = pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
RNG = np.random.default_rng(0)
RUNS = [Run(seed, RNG.normal(size=(37, 4)), RNG.dirichlet([1, 1], 37)) for seed in range(3)]


def train_watched(recipe, device, at_step):
    steps = count()

    def loss(outputs, targets):
        at_step(next(steps))
        return recipe.loss(outputs, targets)

    list(train(replace(recipe, loss=loss), RUNS, [12], device))


@pytest.mark.parametrize("name", ["gpu", "cuda:99"])
def test_a_device_that_is_not_there_is_named(name):
    with pytest.raises(LupiError, match=f"Device '{name}' cannot be used"):
        resolve_device(name)


@each_recipe
def test_a_step_reads_no_value_back(recipe):
    """These are the operations whose result a GPU would have to send to the host."""
    waiting, seen, marks = {"_local_scalar_dense", "nonzero", "masked_select", "index"}, [], []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            seen.append(operation.overloadpacket.__name__)
            return operation(*args, **kwargs or {})

    with Watch():
        train_watched(recipe, "cpu", lambda step: marks.append(len(seen)))
    assert waiting & set(seen[: marks[0]])  # checking the device reads a value back
    assert not waiting & set(seen[marks[0] : marks[-1]])


SMALL = {
    "spiral": {"steps": [1, 2], "teacher_steps": 1, "test_per_class": 3},
    "real-data": {"tasks": ["heart"], "stop_after": 2, "score_every": 1, "curve_rows": 100},
}


@pytest.mark.parametrize(("name", "networks"), [("spiral", 140), ("real-data", 10)])
@pytest.mark.slow
def test_a_gpu_gets_all_seeds_in_one_stack(name, networks, needs, monkeypatch):
    """The CPU stands in for the GPU, with the GPU's batches and chunks."""
    study, sizes, sound = load_study(name), [], training._train_chunk
    settings = study.settings.override(SMALL[name])
    needs(study.files(settings))

    def two_stacks_only(recipe, runs, *more):
        sizes.append(len(runs))
        if len(sizes) == 2:
            raise InterruptedError
        return sound(recipe, runs, *more)

    monkeypatch.setattr(batches, "_environment", lambda device: {"device": "cuda"})
    monkeypatch.setattr(training, "CPU_CHUNK_BYTES", training.GPU_CHUNK_BYTES)
    monkeypatch.setattr(training, "_train_chunk", two_stacks_only)
    with pytest.raises(InterruptedError):
        next(batches.compute(study, settings, study.cells(settings), "cpu"))
    assert sizes[-1] == networks


@pytest.mark.parametrize(
    ("name", "changes", "n_rows"),
    [
        ("spiral", SMALL["spiral"], 9),
        ("real-data", SMALL["real-data"], 100),
        ("synthetic", {"sizes": [50], "epochs": 11, "test_rows": 77, "c_grid": [1]}, 77),
    ],
)
@pytest.mark.slow
def test_test_rows_are_sent_once_for_all_evaluations(name, changes, n_rows, needs, monkeypatch):
    study, scored, sound = load_study(name), [], Checkpoint._apply
    settings = study.settings.override(changes | {"seeds": 1})
    needs(study.files(settings))
    monkeypatch.setattr(Checkpoint, "_apply", lambda *a: scored.append(a[-1]) or sound(*a))
    study.run(settings, study.cells(settings)[:1], "cpu")
    tests = [rows for rows in scored if len(rows) == n_rows]
    assert all(isinstance(rows, torch.Tensor) for rows in tests)
    assert 0 < 2 * len({id(rows) for rows in tests}) <= len(tests)


@needs_cuda
@each_recipe
def test_a_step_does_not_wait_for_the_gpu(recipe):
    def forbid_waiting(step):
        torch.cuda.set_sync_debug_mode("error" if 3 <= step < 10 else "default")

    try:
        train_watched(recipe, "cuda", forbid_waiting)
    finally:
        torch.cuda.set_sync_debug_mode("default")


@needs_cuda
@each_recipe
def test_a_gpu_repeats_the_cpu(recipe):
    exact = replace(recipe, dtype=torch.float64)
    cpu, gpu = (
        [model.predict(RUNS[0].inputs) for model in train(exact, RUNS, [5], device)]
        for device in ("cpu", "cuda")
    )
    assert_allclose(gpu, cpu, atol=1e-6)


@needs_cuda
@pytest.mark.parametrize("name", [name for name in STUDIES if load_study(name).on_device])
def test_a_gpu_repeats_the_record(name, needs):
    study = load_study(name)
    needs(study.files(study.settings))
    assert recheck(study, read_result(name), "cuda").runs > 0
