"""Teachers, students and placebos on the training engine: what the distillation studies share."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from lupi.arrays import Array
from lupi.datasets.dataset import Split
from lupi.evaluation.placebos import NONE
from lupi.methods.soft_targets import blend, soften
from lupi.nets import Checkpoint, Recipe, Run, train
from lupi.seeds import stream
from lupi_book.runs.arms import COPY_OF_X, rows_given
from lupi_book.runs.study import Cell, Row, cell_name
from lupi_book.shared.devices import placed
from lupi_book.shared.distillation.arms import (
    DISTILLATION,
    SPARSE_XZ,
    TEACHER_OF,
    TEACHER_XZ,
    TEACHERS,
)

RUN_KEYS = ("arm", "epochs", "temperature", "imitation")
EARLY_COLUMNS = ("early_train_loss", "early_test_loss")
# Lopez-Paz's grid, for MNIST and for SARCOS.
TEMPERATURES = (1.0, 2.0, 5.0, 10.0, 20.0, 50.0)
IMITATIONS = tuple(tenths / 10 for tenths in range(11))


@dataclass(frozen=True)
class TargetKind:
    """How labels become targets, how a teacher's outputs are softened, and how outputs score."""

    targets: Callable[[Array], Array]
    soften: Callable[[Array, float], Array]
    soft_weight: Callable[[float], float]
    score: Callable[[Array, Array], dict[str, float]]


def accuracy(logits: Array, y: Array) -> float:
    return float(np.mean(logits.argmax(axis=1) == y))


def classification(n_classes: int) -> TargetKind:
    """Soft labels softmax(logits / T), whose loss is multiplied by T², as both releases have it."""
    return TargetKind(
        targets=lambda y: np.eye(n_classes, dtype=np.float32)[y],
        soften=soften,
        soft_weight=lambda temperature: temperature**2,
        score=lambda logits, y: {"accuracy": accuracy(logits, y)},
    )


class StudentSetting(NamedTuple):
    """An arm that learns from a teacher, with its temperature and its imitation weight."""

    arm: str
    temperature: float
    imitation: float


def student_grid(
    arms: Iterable[str], temperatures: Iterable[float], imitations: Iterable[float]
) -> list[StudentSetting]:
    return [StudentSetting(*values) for values in product(arms, temperatures, imitations)]


class _TestedRun(NamedTuple):
    """A run, with the position of its cell, the labels of its rows, and its test inputs."""

    run: Run
    cell: int
    labels: Row
    test_inputs: Array


@dataclass
class DistillationTrainer:
    """Trains the arms of a batch of cells, and collects one row for each run in `rows`.

    Besides its score, a row holds the run's losses after `early_epoch` epochs, which the regression
    run compares: a broken method may still converge, but it does not start the same way.
    """

    cells: Sequence[Cell]
    splits: Sequence[Split]
    task: TargetKind
    recipe: Recipe
    early_epoch: int
    device: str
    rows: list[Row] = field(default_factory=list)
    # The networks that learnt from labels, by arm, position of the cell, and epochs.
    teachers: dict[tuple[str, int, int], Checkpoint] = field(default_factory=dict)
    # The outputs on the training rows of teachers that are not networks, by arm and cell.
    other_teachers: dict[tuple[str, int], Array] = field(default_factory=dict)

    def train_on_labels(
        self, arm: str, epochs: Collection[int], recipe: Recipe | None = None
    ) -> None:
        """Train a teacher, or a network on x alone, and score it after each of `epochs`."""
        # A student must not start from its own teacher's initial weights: that alone would help it.
        role = "/teacher" if arm in TEACHERS else ""
        tested = []
        for cell, split in enumerate(self.splits):
            inputs, test_inputs = self.inputs(arm, cell)
            run = Run(cell_name(self.cells[cell]) + role, inputs, self.task.targets(split.train.y))
            tested.append(_TestedRun(run, cell, {"arm": arm}, test_inputs))
        for model in self._train(recipe or self.recipe, tested, epochs):
            self.teachers[arm, model.index, model.epoch] = model

    def distil(self, plan: Sequence[StudentSetting], epochs: int) -> None:
        """Train students for `epochs`, each from a teacher that was trained for as long.

        The teacher of the arm "zeros" outputs 0, and is not trained.
        """
        teacher_of = {student.arm: TEACHER_OF[student.arm] for student in plan}
        tested = []
        for cell, split in enumerate(self.splits):
            hard = self.task.targets(split.train.y)
            outputs = {
                arm: self.outputs(teacher, cell, epochs) if teacher else np.zeros_like(hard)
                for arm, teacher in teacher_of.items()
            }
            for student in plan:
                targets, weight = blend(
                    hard,
                    self.task.soften(outputs[student.arm], student.temperature),
                    1 - student.imitation,
                    student.imitation * self.task.soft_weight(student.temperature),
                )
                run = Run(cell_name(self.cells[cell]), split.train.X, targets, weight)
                tested.append(_TestedRun(run, cell, student._asdict(), split.test.X))
        self._train(self.recipe, tested, [epochs])

    def outputs(self, teacher: str, cell: int, epochs: int) -> Array:
        """Return a trained teacher's outputs on the training rows."""
        if (teacher, cell) in self.other_teachers:
            return self.other_teachers[teacher, cell]
        return self.teachers[teacher, cell, epochs].predict(self.inputs(teacher, cell)[0])

    def add_row(self, cell: int, test_outputs: Array, **columns: Any) -> None:
        """Score outputs on a cell's test rows, and add the row."""
        score = self.task.score(test_outputs, self.splits[cell].test.y)
        self.rows.append({**self.cells[cell], **dict.fromkeys(RUN_KEYS), **columns, **score})

    def inputs(self, arm: str, cell: int) -> tuple[Array, Array]:
        """Return what an arm sees of the training rows and of the test rows."""
        fit, test = self.splits[cell]
        method, given = DISTILLATION[arm]
        if given in (NONE, COPY_OF_X):
            return fit.X, test.X
        z = rows_given(given, fit, stream(cell_name(self.cells[cell]), "shuffle")).Z
        if method in (TEACHER_XZ, SPARSE_XZ):
            return np.hstack([fit.X, z]), np.hstack([test.X, test.Z])
        return z, test.Z

    def _train(
        self, recipe: Recipe, tested: Sequence[_TestedRun], epochs: Collection[int]
    ) -> list[Checkpoint]:
        early_epoch = min(self.early_epoch, *epochs)
        early, models = {}, []
        runs = [each.run for each in tested]
        # Many runs share their test rows, which go to the device once.
        distinct = {id(each.test_inputs): each.test_inputs for each in tested}
        on_device = {key: placed(rows, self.device) for key, rows in distinct.items()}
        for model in train(recipe, runs, {early_epoch, *epochs}, self.device):
            run, cell, labels, test_rows = tested[model.index]
            test_inputs = on_device[id(test_rows)]
            if model.epoch == early_epoch:
                test_targets = self.task.targets(self.splits[cell].test.y)
                early[model.index] = {
                    "early_train_loss": run.loss_weight * model.loss(run.inputs, run.targets),
                    "early_test_loss": model.loss(test_inputs, test_targets),
                }
            if model.epoch in epochs:
                columns = {**labels, "epochs": model.epoch, **early[model.index]}
                self.add_row(cell, model.predict(test_inputs), **columns)
                models.append(model)
        return models
