"""The reordered networks and their schedule, against a literal PyTorch version."""

import math

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from lupi.nets import Recipe, Run, cross_entropy, train
from lupi.nets.sharing import BothHeads
from lupi.seeds import stream
from lupi_book.chapters.real_data.residual import Residual, ResidualTRAM
from lupi_book.chapters.real_data.studies.real_data import RealDataSettings, schedule

WIDTH, ROWS, BATCH = 6, 50, 16


def block(weights, embedded):
    mix, bias, gain, up, down = weights
    h = F.linear(torch.cat(embedded, dim=1), mix, bias)
    return h + F.linear(F.gelu(F.linear(F.layer_norm(h, [WIDTH], gain), up)), down)


def literal_features(weights, groups, x):
    parts = x.split(groups, dim=1)
    embedded = [F.linear(part, *weights[2 * k : 2 * k + 2]) for k, part in enumerate(parts)]
    return block(weights[2 * len(groups) :][:5], embedded)


def literal_heads(network, weights, inputs):
    if isinstance(network, Residual):
        return [F.linear(literal_features(weights, network.groups, inputs), weights[-1])]
    groups = network.base.groups
    base, head = weights[:-8], weights[-8:]
    features = literal_features(base, groups, inputs[:, : sum(groups)])
    z = F.linear(inputs[:, sum(groups) :], *head[:2])
    return [
        F.linear(features.detach(), base[-1]),
        F.linear(block(head[2:7], [features, z]), head[7]),
    ]


def released_rate(step):
    if step < 50:
        return 0.006 * step / 50
    return 6e-5 + (0.006 - 6e-5) * (1 + math.cos(math.pi * (step - 50) / 30)) / 2


def literal_training(network, run, name):
    drawn = network.initial(run.inputs.shape[1], 2, stream(run.seed, "weights"))
    weights = [torch.tensor(array).squeeze(1).requires_grad_() for array in drawn]
    optimizer = torch.optim.AdamW(
        [
            {"params": [w for w in weights if w.dim() == 2], "weight_decay": 0.1},
            {"params": [w for w in weights if w.dim() == 1], "weight_decay": 0.0},
        ],
        lr=0.001,
        betas=(0.9, 0.95),
        eps=1e-8 if name == "released" else 1e-7,
    )
    rng, norms = stream(run.seed, "batches"), []
    if name == "released":
        batches = [rng.integers(ROWS, size=BATCH) for _ in range(80)]
    else:
        batches = [rows for _ in range(5) for rows in np.split(rng.permutation(ROWS), [16, 32, 48])]
    inputs, targets = torch.tensor(run.inputs), torch.tensor(run.targets)
    for step, rows in enumerate(batches):
        optimizer.zero_grad()
        heads = literal_heads(network, weights, inputs[rows])
        sum(F.cross_entropy(logits, targets[rows]) for logits in heads).backward()
        if name == "released":
            norms.append(torch.nn.utils.clip_grad_norm_(weights, 1.0))
            for group in optimizer.param_groups:
                group["lr"] = released_rate(step)
        optimizer.step()
    assert name == "text" or min(norms) < 1 < max(norms)  # clipping is put to the test
    return torch.cat(literal_heads(network, weights, inputs), dim=1).detach().numpy()


@pytest.mark.parametrize("name", ["released", "text"])
@pytest.mark.parametrize(
    "network",
    [
        Residual((7,), WIDTH),
        Residual((2, 3, 2), WIDTH),
        ResidualTRAM(Residual((4,), WIDTH)),
        ResidualTRAM(Residual((2, 3), WIDTH)),
    ],
)
@pytest.mark.slow
def test_a_stack_trains_as_the_literal_network_does_alone(network, name):
    rng = np.random.default_rng(0)
    runs = []
    for seed in range(2):
        inputs = rng.normal(0, 30, size=(ROWS, 7))
        runs.append(Run(seed, inputs, np.eye(2)[(inputs[:, 0] > inputs[:, 6]).astype(int)]))
    plan = schedule(RealDataSettings(schedule=name, steps=80, epochs=5, batch_size=BATCH), ROWS)
    loss = cross_entropy if isinstance(network, Residual) else BothHeads(cross_entropy)
    recipe = Recipe(
        network, loss, plan.optimizer, BATCH, torch.float64, replacement=plan.replacement
    )
    for run, model in zip(runs, train(recipe, runs, plan.epochs[-1:], "cpu"), strict=True):
        expected = literal_training(network, run, name)
        np.testing.assert_allclose(model.predict(run.inputs), expected, rtol=1e-6, atol=1e-10)


def test_many_rows_are_predicted_in_pieces_that_join_up():
    network, inputs = Residual((3,), WIDTH), np.random.default_rng(0).normal(size=(5000, 3))
    recipe = Recipe(network, cross_entropy, schedule(RealDataSettings(), 1).optimizer)
    [model] = train(recipe, [Run(0, inputs, np.ones((5000, 2)))], [0], "cpu")
    weights = [parameter.squeeze(1) for parameter in model.parameters]
    expected = literal_features(weights, (3,), torch.tensor(inputs).float())
    np.testing.assert_allclose(model.features(network, inputs), expected, atol=1e-6)
