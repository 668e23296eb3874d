"""The weight-sharing networks, the study's arms, and the closed forms of their task."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge

from lupi.datasets import corrupted
from lupi.methods.marginalisation import marginalise
from lupi.nets import MLP, squared_error, train
from lupi.nets.sharing import TRAM
from lupi.seeds import stream
from lupi_book.shared.sine import truth
from lupi_book.shared.sine.networks import SharingMethods, ridge

ARMS = SharingMethods(width=5)
SAMPLE = corrupted.draw("regression", 60, np.random.default_rng(0))
X, Z, Y = (torch.tensor(part).reshape(60, 1) for part in SAMPLE)


def layer(weights, index, inputs):
    return inputs @ weights[2 * index].T + weights[2 * index + 1].T


def features(weights):
    return layer(weights, 1, layer(weights, 0, X).tanh()).tanh()


def no_pi(weights, draws):
    return ((layer(weights, 2, features(weights)) - Y) ** 2).mean()


def tram(weights, draws):
    """The PI head's loss alone, as in the released notebook."""
    hidden = layer(weights, 3, features(weights) + layer(weights, 0, Z)).tanh()
    return ((layer(weights, 4, hidden) - Y) ** 2).mean()


def dropout(weights, draws):
    variance = layer(weights, 3, Z).exp()
    noisy = features(weights) * (1 + variance.sqrt() * draws)
    return ((layer(weights, 2, noisy) - Y) ** 2).mean() + ARMS.variance_penalty * variance.mean()


def auxiliary(weights, draws):
    y, z = layer(weights, 2, features(weights)).chunk(2, dim=1)
    return (((y - Y) ** 2).mean() + ((z - Z) ** 2).mean()) / 2


def trained(arm, epochs, seeds=(0,)):
    recipe = replace(ARMS.recipe(arm), dtype=torch.float64)
    runs = [ARMS.run(arm, ARMS.rows(arm, SAMPLE, seed), seed) for seed in seeds]
    return list(train(recipe, runs, [epochs], "cpu"))


@pytest.mark.parametrize("loss", [no_pi, tram, dropout, auxiliary])
def test_an_arm_learns_the_features_of_its_literal_version(loss):
    [start], stacked = trained(loss.__name__, 0), trained(loss.__name__, 12, seeds=(7, 0))[1]
    weights, noise = [w.clone().requires_grad_() for w in start.parameters], stream(0, "noise")
    optimizer = torch.optim.Adam(weights, lr=0.01)
    for _ in range(12):
        optimizer.zero_grad()
        loss(weights, torch.tensor(noise.standard_normal((5, 60), np.float32)).T).backward()
        optimizer.step()
    assert_allclose(stacked.features(ARMS.base, SAMPLE.X), features(weights).detach(), atol=1e-9)


def test_all_arms_start_from_the_same_features():
    arms = ("no_pi", "tram", "tram_zeros", "dropout", "auxiliary", "uncorrupted")
    first, *others = (trained(arm, 0)[0].features(ARMS.base, SAMPLE.X) for arm in arms)
    for other in others:
        assert_array_equal(other, first)


def test_the_no_pi_head_sends_no_gradient_into_the_features():
    network = TRAM(MLP((5, 4), activation="tanh"), n_x=1, head_width=3)
    initial = network.initial(2, 1, np.random.default_rng(0))
    weights = [torch.tensor(weight)[None].requires_grad_() for weight in initial]

    def reached_by(head):
        outputs = network(weights, torch.hstack([X, Z]).T[None]).chunk(2, dim=1)[head]
        gradients = torch.autograd.grad(squared_error(outputs, Y.T[None]), weights)
        return [bool(gradient.any()) for gradient in gradients[::2]]

    # The layers: two of features, the no-PI head, and two of the PI head.
    assert reached_by(0) == [False, False, True, False, False]
    assert reached_by(1) == [True, True, False, True, True]


def test_dropout_predicts_without_noise_and_without_z():
    [model] = trained("dropout", 3)
    expected = layer(model.parameters, 2, features(model.parameters))[:, 0]
    for z in (SAMPLE.Z, 1 - SAMPLE.Z):
        assert_allclose(model.predict(np.hstack([SAMPLE.X, z]))[:, 0], expected)


def test_placebos_and_the_uncorrupted_arm_get_their_rows():
    assert not ARMS.rows("tram_zeros", SAMPLE, 0).Z.any()
    mixed = ARMS.rows("dropout_shuffled", SAMPLE, 0)
    assert mixed.Z.sum() == SAMPLE.Z.sum()
    assert (mixed.Z != SAMPLE.Z).any()
    assert_array_equal(ARMS.rows("uncorrupted", SAMPLE, 0).y, SAMPLE.y[SAMPLE.Z[:, 0] == 0])


def test_the_released_ridge_treats_the_first_feature_as_an_intercept():
    table = np.random.default_rng(0).normal(size=(60, 4))
    expected = Ridge(alpha=0.5).fit(table, SAMPLE.y)
    weights = ridge(np.column_stack([np.ones(60), table]), SAMPLE.y, 0.5)
    assert_allclose(weights, [expected.intercept_, *expected.coef_])


def test_marginalising_is_the_mean_over_the_training_z():
    def predict(x, z):
        return np.exp(x * z)[:, 0]

    literal = np.mean([predict(SAMPLE.X, z) for z in SAMPLE.Z], axis=0)
    assert_allclose(marginalise(predict, SAMPLE.X, SAMPLE.Z), literal)


@pytest.mark.parametrize("task", corrupted.TASKS)
@pytest.mark.slow
def test_the_closed_forms_agree_with_simulation(task):
    x, z, y = corrupted.draw(task, 2_000_000, np.random.default_rng(0))
    bins, centres = (50 * x[:, 0]).astype(int), (np.arange(50) + 0.5) / 50
    mean = np.bincount(bins, y) / np.bincount(bins)
    clean = np.bincount(bins, y * (1 - z[:, 0])) / np.bincount(bins, 1 - z[:, 0])
    assert_allclose(mean, truth.conditional_mean(task, centres), atol=0.015)
    assert_allclose(clean, truth.clean(task, centres), atol=0.015)
    assert np.mean((mean - clean) ** 2) == pytest.approx(truth.error_floor(task), rel=0.02)
