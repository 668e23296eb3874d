from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.nn import functional

from lupi.errors import LupiError
from lupi.methods.soft_targets import blend
from lupi.nets import MLP, Recipe, Run, cross_entropy, squared_error, train, training
from lupi.nets.networks import glorot
from lupi.seeds import stream
from lupi_book.chapters.synthetic.two_classes import TwoClassRecipe, softmax_squared_error
from lupi_book.shared.initial_weights import as_pytorch
from lupi_book.shared.optimizers import RMSprop

LITERAL = {
    squared_error: functional.mse_loss,
    cross_entropy: functional.cross_entropy,
    softmax_squared_error: lambda logits, targets: functional.mse_loss(logits.softmax(1), targets),
}
RECIPE = Recipe(MLP((6, 5)), cross_entropy, RMSprop(0.01), 16, torch.float64)


def make_runs(count, rows=37):
    rng = np.random.default_rng(0)
    return [
        Run(seed, rng.normal(size=(rows, 4)), rng.dirichlet(np.ones(3), rows), 0.5 + seed)
        for seed in range(count)
    ]


def outputs(
    recipe,
    runs,
    epochs=5,
):
    models = train(recipe, runs, [epochs], "cpu")
    return [model.predict(runs[model.index].inputs) for model in models]


def plain_loop(recipe, run, epochs, loss):
    """One model, with torch's own layers and optimiser. `loss` takes outputs and row numbers."""
    initial = recipe.network.initial(4, 3, stream(run.seed, "weights"))
    layers = []
    for weight, bias in zip(initial[::2], initial[1::2], strict=True):
        layer = torch.nn.Linear(*weight.shape[::-1], dtype=torch.float64)
        layer.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias[:, 0])})
        layers += [layer, torch.nn.ReLU()]
    model = torch.nn.Sequential(*layers[:-1])
    optimizer = torch.optim.RMSprop(model.parameters(), lr=recipe.optimizer.rate)
    inputs, rng = torch.tensor(run.inputs), stream(run.seed, "batches")
    for _ in range(epochs):
        order = torch.tensor(rng.permutation(len(inputs)))
        for rows in order.split(recipe.batch_size or len(inputs)):
            optimizer.zero_grad()
            loss(model(inputs[rows]), rows).backward()
            optimizer.step()
    return model(inputs).detach().numpy()


@pytest.mark.parametrize("loss", LITERAL)
@pytest.mark.parametrize("batch_size", [None, 16])
@pytest.mark.parametrize("network", [MLP(init=as_pytorch), MLP((6, 5))])
def test_a_stacked_model_equals_one_trained_alone(network, batch_size, loss):
    recipe = replace(RECIPE, network=network, batch_size=batch_size, loss=loss)
    runs = make_runs(3)
    for run, stacked in zip(runs, outputs(recipe, runs), strict=True):

        def literal(predicted, rows, run=run):
            return run.loss_weight * LITERAL[loss](predicted, torch.tensor(run.targets)[rows])

        assert_allclose(stacked, plain_loop(recipe, run, 5, literal), atol=1e-9)


@pytest.mark.parametrize("optimizer", [RMSprop(0.01), RMSprop.keras(0.03, 1e-3)])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-9), (torch.float32, 1e-4)])
def test_the_compiled_loop_takes_the_steps_of_the_stack(optimizer, dtype, tolerance, monkeypatch):
    runs = [replace(run, targets=run.targets[:, :2]) for run in make_runs(3)]
    recipe = TwoClassRecipe(MLP(init=as_pytorch), softmax_squared_error, optimizer, dtype=dtype)
    in_torch = Recipe(**vars(recipe))
    expected = list(train(in_torch, runs, [0, 1, 30], "cpu"))
    monkeypatch.delattr(Recipe, "start")
    for found, other in zip(train(recipe, runs, [0, 1, 30], "cpu"), expected, strict=True):
        for ours, its in zip(found.parameters, other.parameters, strict=True):
            assert_allclose(ours, its, atol=tolerance)


@pytest.mark.parametrize("loss", LITERAL)
def test_a_blended_target_trains_as_two_loss_terms(loss):
    recipe, (run, other) = replace(RECIPE, loss=loss), make_runs(2)
    hard, soft = torch.tensor(run.targets), torch.tensor(other.targets)
    blended = Run(run.seed, run.inputs, *blend(run.targets, other.targets, 0.3, 70.0))

    def literal(predicted, rows):
        return 0.3 * LITERAL[loss](predicted, hard[rows]) + 70 * LITERAL[loss](
            predicted, soft[rows]
        )

    assert_allclose(outputs(recipe, [blended])[0], plain_loop(recipe, run, 5, literal), atol=1e-9)


def test_the_keras_form_of_rmsprop_has_epsilon_under_the_root():
    parameter, expected, mean_square = torch.zeros(3, dtype=torch.float64), np.zeros(3), 0
    step = RMSprop.keras(0.1, 1e-2).start([parameter])
    for gradient in np.random.default_rng(0).normal(size=(4, 3)):
        step([torch.tensor(gradient)])
        mean_square = 0.9 * mean_square + 0.1 * gradient**2
        expected -= 0.1 * gradient / np.sqrt(mean_square + 1e-2)
    assert_allclose(parameter, expected)


@pytest.mark.parametrize(("init", "bounds"), [(glorot, (0.1, 0)), (as_pytorch, (0.05, 0.05))])
def test_initial_weights_fill_their_libraries_ranges(init, bounds):
    layer = MLP(init=init).initial(400, 200, np.random.default_rng(0))
    assert_allclose([np.abs(values).max() for values in layer], bounds, rtol=0.03)


def test_a_run_does_not_depend_on_its_neighbours_or_its_chunk(monkeypatch):
    runs = make_runs(5)
    together = outputs(RECIPE, runs)
    assert_allclose(outputs(RECIPE, runs[3:4])[0], together[3], atol=1e-12)
    assert_allclose(outputs(RECIPE, runs[::-1])[::-1], together, atol=1e-12)
    monkeypatch.setattr(training, "CPU_CHUNK_BYTES", 1)
    assert_allclose(outputs(RECIPE, runs), together, atol=1e-12)
    assert not np.allclose(outputs(RECIPE, [replace(runs[3], seed=9)])[0], together[3])


def test_chunks_bound_the_size_of_the_stack(monkeypatch):
    sizes = []

    def watched(logits, targets):
        sizes.append(len(logits))
        return cross_entropy(logits, targets)

    runs = make_runs(7)
    monkeypatch.setattr(training, "CPU_CHUNK_BYTES", 3 * training._bytes_per_run(RECIPE, runs[0]))
    outputs(replace(RECIPE, loss=watched, batch_size=16), runs, 1)
    assert sizes == [3] * 6 + [1] * 3


def test_evaluating_along_the_way_changes_nothing():
    runs = make_runs(2)
    models = list(train(RECIPE, runs, [0, 2, 5], "cpu"))
    assert len(models) == 6
    for model in models:
        alone = outputs(RECIPE, runs, model.epoch)[model.index]
        assert_allclose(model.predict(runs[model.index].inputs), alone, atol=1e-12)


def test_what_cannot_be_trained_is_named():
    runs = make_runs(2)
    with pytest.raises(ValueError, match="one shape"):
        outputs(RECIPE, [runs[0], make_runs(1, rows=5)[0]])
    runs[1].inputs[0, 0] = np.nan
    with pytest.raises(LupiError, match="seed 1 are not finite"):
        outputs(RECIPE, runs)
