"""Momeni's LUPI-FNN: a network on the spiral, its rows weighted by a teacher on z."""

from collections.abc import Sequence
from itertools import groupby, product
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from lupi.arrays import Array
from lupi.datasets import spiral
from lupi.datasets.dataset import Dataset
from lupi.evaluation.placebos import shuffled
from lupi.methods.soft_targets import soften
from lupi.nets import MLP, Recipe, Run, cross_entropy, train
from lupi.seeds import stream
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi_book.shared.devices import placed
from lupi_book.shared.distillation.trainer import accuracy
from lupi_book.shared.initial_weights import small_weights
from lupi_book.shared.optimizers import GradientDescent
from lupi_book.shared.quality import with_quality


class SpiralSettings(Settings):
    """Every arm runs at `rate`. No-PI and the probability weights also run at `other_rates`.

    Where the classes overlap in z, as with a lower `z_quality`, the teacher oscillates at its
    default rate. It settles at a `teacher_rate` of 0.1.
    """

    seeds: PositiveInt = 20
    per_class: Annotated[int, Field(ge=2, le=100_000)] = 300
    test_per_class: Annotated[int, Field(ge=2, le=100_000)] = 3000
    noise: PositiveFloat = spiral.NOISE
    test_noise: PositiveFloat = 0.5
    teacher_steps: PositiveInt = 4000
    teacher_rate: PositiveFloat = 0.4
    steps: ListOf[PositiveInt] = (200, 1000, 2000, 4000, 6000, 8000, 10_000)
    rate: PositiveFloat = 0.1
    other_rates: ListOf[PositiveFloat] = (0.2, 0.4, 0.8, 1.6)
    penalty: NonNegativeFloat = 0.001
    z_quality: Fraction = 1.0


class Student(NamedTuple):
    """An arm, the weights that it takes from `row_weights`, and its optimiser."""

    arm: str
    weights: str
    optimizer: GradientDescent


def teacher_logits(
    settings: SpiralSettings, samples: Sequence[Dataset], seeds: Sequence[int | str], device: str
) -> list[Array]:
    """Train a linear softmax on each sample's z, and return its logits on those rows."""
    recipe = Recipe(
        MLP(init=small_weights), cross_entropy, GradientDescent(settings.teacher_rate, 1e-4)
    )
    runs = [Run(seed, s.Z, _one_hot(s.y)) for seed, s in zip(seeds, samples, strict=True)]
    teachers = train(recipe, runs, [settings.teacher_steps], device)
    return [model.predict(samples[model.index].Z) for model in teachers]


def row_weights(logits: Array, y: Array, rng: np.random.Generator) -> dict[str, Array]:
    """Return the text's weights, the notebook's, and their placebos."""
    probability, logit = soften(logits, 1)[np.arange(len(y)), y], logits.max(axis=1)
    mixed = shuffled(logits, np.column_stack([probability, logit]), rng)
    return {
        "no_pi": np.ones(len(y)),
        "probability": probability,
        "probability_shuffled": mixed[:, 0],
        "logit": logit,
        "logit_shuffled": mixed[:, 1],
        "constant": np.full(len(y), logit.mean()),
        "logit_normalised": logit / logit.mean(),
    }


def student_recipe(optimizer: GradientDescent) -> Recipe:
    return Recipe(MLP((100,), init=small_weights), cross_entropy, optimizer)


def weighted_run(seed: int | str, rows: Dataset, weights: Array) -> Run:
    """Cross-entropy is linear in its targets, so scaling a row's target scales its loss."""
    return Run(seed, rows.X, weights[:, None] * _one_hot(rows.y))


def run(settings: SpiralSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    seeds = [cell_name(cell) for cell in batch]
    samples = [spiral.draw(settings.per_class, settings.noise, stream(s, "data")) for s in seeds]
    samples = [with_quality(samples[i], settings.z_quality, cell) for i, cell in enumerate(batch)]
    tests = [
        spiral.draw(settings.test_per_class, settings.test_noise, stream(s, "test")) for s in seeds
    ]
    logits = teacher_logits(settings, samples, seeds, device)
    weights = [
        row_weights(logits[i], samples[i].y, stream(s, "placebo")) for i, s in enumerate(seeds)
    ]

    students = _students(settings, list(weights[0]))
    test_inputs = [placed(test.X, device) for test in tests]
    rows = []
    for optimizer, alike in groupby(students, key=lambda student: student.optimizer):
        stack = list(product(alike, range(len(batch))))
        runs = [weighted_run(seeds[i], samples[i], weights[i][s.weights]) for s, i in stack]
        models = train(student_recipe(optimizer), runs, settings.steps, device)
        for model in sorted(models, key=lambda model: model.index):
            (student, i), trained = stack[model.index], runs[model.index]
            loss = model.loss(trained.inputs, trained.targets)
            squares = sum(float(layer.square().sum()) for layer in model.parameters[::2])
            rows.append(
                {
                    **batch[i],
                    "arm": student.arm,
                    "rate": optimizer.rate,
                    "steps": model.epoch,
                    "accuracy": accuracy(model.predict(test_inputs[i]), tests[i].y),
                    "objective": loss + optimizer.penalty * squares / 2,
                    "squared_norm": squares,
                    "mean_weight": float(weights[i][student.weights].mean()),
                }
            )
    return rows


def _students(settings: SpiralSettings, kinds: Sequence[str]) -> list[Student]:
    rate, penalty = settings.rate, settings.penalty
    return [
        *(Student(kind, kind, GradientDescent(rate, penalty)) for kind in kinds),
        Student("weak_penalty", "no_pi", GradientDescent(rate, penalty / 4)),
        *(
            Student(kind, kind, GradientDescent(other, penalty))
            for kind in ("no_pi", "probability")
            for other in settings.other_rates
            if other != rate
        ),
    ]


def _one_hot(y: Array) -> Array:
    return np.asarray(np.eye(spiral.CLASSES)[y])


STUDY = Study(
    name="spiral",
    settings=SpiralSettings(),
    cells=lambda settings: grid(seed=range(settings.seeds)),
    run=run,
    batch_cells=2,
    gpu_batch_cells=20,
    checks=[
        Check(
            overrides={"seeds": 2, "steps": [200], "other_rates": [0.4]},
            keys=("seed", "arm", "rate", "steps"),
            columns=("objective", "squared_norm", "mean_weight"),
        )
    ],
    on_device=True,
)
