"""Table 1's n = 200 cell on the training engine, beside a plain PyTorch loop in the same run.

Both train a teacher, a no-PI model and a student for each of 100 seeds, from the same data and
initial weights, on one CPU thread. Drawing the data and scoring the models are not timed.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from scipy.special import softmax

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset
from lupi.nets import Recipe, Run, train
from lupi.seeds import stream
from lupi_book.chapters.synthetic.studies.synthetic import SyntheticSettings, released_recipe
from lupi_book.shared.experiments import draw
from lupi_book.shared.scaling import standardised

SETTINGS = SyntheticSettings()
RECIPE = released_recipe(SETTINGS)

# Trains one model for each run, and returns each model's logits on its training rows.
Trainer = Callable[[Sequence[Run]], list[Array]]


def engine(recipe: Recipe, runs: Sequence[Run]) -> list[Array]:
    models = train(recipe, runs, [SETTINGS.epochs], "cpu")
    return [model.predict(runs[model.index].inputs) for model in models]


def plain(runs: Sequence[Run]) -> list[Array]:
    logits = []
    for run in runs:
        inputs, targets = (torch.tensor(a, dtype=torch.float32) for a in (run.inputs, run.targets))
        weight, bias = RECIPE.network.initial(inputs.shape[1], 2, stream(run.seed, "weights"))
        layer = torch.nn.Linear(inputs.shape[1], 2)
        layer.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias[:, 0])})
        optimizer = torch.optim.RMSprop(layer.parameters(), lr=SETTINGS.rate)
        for _ in range(SETTINGS.epochs):
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(layer(inputs).softmax(1), targets).backward()
            optimizer.step()
        logits.append(layer(inputs).detach().numpy())
    return logits


def time_cell(trainer: Trainer, samples: Sequence[Dataset]) -> tuple[float, Array]:
    """Return the seconds that the three arms take, and the no-PI and student logits."""
    start = time.perf_counter()
    teachers = trainer([Run(seed, s.Z, np.eye(2)[s.y]) for seed, s in enumerate(samples)])
    no_pi = trainer([Run(seed, s.X, np.eye(2)[s.y]) for seed, s in enumerate(samples)])
    students = trainer(
        [Run(seed, s.X, softmax(teachers[seed], axis=1)) for seed, s in enumerate(samples)]
    )
    return time.perf_counter() - start, np.array([no_pi, students])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=SETTINGS.seeds)
    seeds = parser.parse_args().seeds
    torch.set_num_threads(1)
    samples = [
        standardised(draw("clean-labels", 200, 1, stream(seed, "data"))).train
        for seed in range(seeds)
    ]
    general = Recipe(RECIPE.network, RECIPE.loss, RECIPE.optimizer)
    ours = {"the engine": partial(engine, RECIPE), "its general stack": partial(engine, general)}
    for trainer in (plain, *ours.values()):  # torch and numba load much on first use
        time_cell(trainer, samples[:1])
    slow, expected = time_cell(plain, samples)
    print(f"{'plain loop':18}{slow:7.2f} s   ratio  same class on training rows")
    for name, trainer in ours.items():
        timings = [time_cell(trainer, samples) for _ in range(5)]
        fast = float(np.median([seconds for seconds, _ in timings]))
        same = np.mean(timings[0][1].argmax(-1) == expected.argmax(-1))
        print(f"{name:18}{fast:7.2f} s {slow / fast:7.0f}  {same:.2%}")


if __name__ == "__main__":
    main()
