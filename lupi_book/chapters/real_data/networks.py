"""The networks of some seeds on one real table: training them, and scoring them as they learn."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset
from lupi.evaluation.metrics import ranked_auc
from lupi.methods.soft_targets import blend, soften
from lupi.nets import Adam, Checkpoint, Recipe, Run, cross_entropy, train
from lupi.nets.sharing import BothHeads
from lupi.nets.training import Rows
from lupi_book.chapters.real_data.residual import Residual, ResidualTRAM
from lupi_book.runs.study import Row
from lupi_book.shared.devices import placed
from lupi_book.shared.real_tables import Prepared


@dataclass(frozen=True)
class Schedule:
    """How every network is trained, and after which of the engine's epochs it is scored."""

    optimizer: Adam
    batch_size: int
    replacement: bool
    epochs: list[int]
    steps_per_epoch: int


def scores(logits: Array, y: Array) -> Row:
    """Return the cross-entropy, the accuracy and 2·AUC − 1, from the logits of class 1."""
    logits = logits.astype(np.float64)
    return {
        "loss": float(np.mean(np.logaddexp(0, logits) - y * logits)),
        "accuracy": float(np.mean((logits > 0) == y)),
        "normalised_auc": 2 * ranked_auc(y == 1, logits) - 1,
    }


def class_one(model: Checkpoint, inputs: Rows) -> Array:
    outputs = model.predict(inputs)
    return np.asarray(outputs[:, 1] - outputs[:, 0])


@dataclass
class Trial:
    """One seed's rows, and its scores. Its networks on x share their first weights and batches."""

    seed: str
    data: Prepared
    curve_rows: Dataset
    rows: list[Row] = field(default_factory=list)

    @cached_property
    def labels(self) -> Array:
        return np.asarray(np.eye(2, dtype=np.float32)[self.data.split.train.y])

    def add_final(self, arm: str, logits: Array, steps: int = 0) -> None:
        """Add a row for these logits on all the test rows."""
        scored = scores(logits, self.data.split.test.y)
        self.rows.append({"arm": arm, "test_rows": "all", "steps": steps, **scored})


@dataclass
class Networks:
    """Trains an arm as one stack. Every list has an entry for each of the `trials`."""

    trials: list[Trial]
    width: int
    schedule: Schedule
    device: str
    temperature: float
    imitation: float

    @property
    def on_x(self) -> Residual:
        return Residual(self.trials[0].data.groups, self.width)

    @property
    def on_xz(self) -> Residual:
        return Residual((*self.on_x.groups, self.train_rows[0].Z.shape[1]), self.width)

    @property
    def tram_recipe(self) -> Recipe:
        network = ResidualTRAM(self.on_x)
        return replace(self.recipe(self.on_x), network=network, loss=BothHeads(cross_entropy))

    @property
    def train_rows(self) -> list[Dataset]:
        return [trial.data.split.train for trial in self.trials]

    @property
    def labels(self) -> list[Array]:
        return [trial.labels for trial in self.trials]

    def plain(self, arm: str, targets: list[Array]) -> list[Checkpoint]:
        """Train the network on x toward `targets`."""
        inputs = [rows.X for rows in self.train_rows]
        return self._scored(arm, self._trained(self.recipe(self.on_x), inputs, targets), False)[0]

    def teacher(self, best_on_test: bool) -> list[Checkpoint]:
        inputs = [_inputs(rows, True) for rows in self.train_rows]
        models = self._trained(self.recipe(self.on_xz), inputs, self.labels)
        last, best = self._scored("teacher", models, with_z=True)
        return best if best_on_test else last

    def distil(self, arm: str, teachers: list[Checkpoint], with_z: bool) -> None:
        targets = []
        for teacher, rows, labels in zip(teachers, self.train_rows, self.labels, strict=True):
            soft = soften(teacher.predict(_inputs(rows, with_z)), self.temperature)
            targets.append(blend(labels, soft, 1 - self.imitation, self.imitation)[0])
        self.plain(arm, targets)

    def tram(self, arm: str, zs: list[Array]) -> list[Checkpoint]:
        """Return the part that is deployed, which is a network on x."""
        inputs = [np.hstack([rows.X, z]) for rows, z in zip(self.train_rows, zs, strict=True)]
        deployed = self.recipe(self.on_x)
        models = (
            replace(model, recipe=deployed, parameters=model.parameters[: self.on_x.n_parameters])
            for model in self._trained(self.tram_recipe, inputs, self.labels)
        )
        return self._scored(arm, models, with_z=False)[0]

    def recipe(self, network: Residual) -> Recipe:
        plan = self.schedule
        return Recipe(
            network, cross_entropy, plan.optimizer, plan.batch_size, replacement=plan.replacement
        )

    def _trained(
        self, recipe: Recipe, inputs: list[Array], targets: list[Array]
    ) -> Iterator[Checkpoint]:
        runs = list(map(Run, (trial.seed for trial in self.trials), inputs, targets))
        return train(recipe, runs, self.schedule.epochs, self.device)

    def _scored(
        self, arm: str, models: Iterator[Checkpoint], with_z: bool
    ) -> tuple[list[Checkpoint], list[Checkpoint]]:
        """Add an arm's rows. Return its last models, and the trained ones with the lowest loss."""
        inputs = [placed(_inputs(trial.curve_rows, with_z), self.device) for trial in self.trials]
        last, best, lowest = [], {}, np.full(len(self.trials), np.inf)
        for model in models:
            trial, steps = self.trials[model.index], model.epoch * self.schedule.steps_per_epoch
            scored = scores(class_one(model, inputs[model.index]), trial.curve_rows.y)
            trial.rows.append({"arm": arm, "test_rows": "curve", "steps": steps, **scored})
            if steps and scored["loss"] < lowest[model.index]:
                best[model.index], lowest[model.index] = model, scored["loss"]
            if model.epoch == self.schedule.epochs[-1]:
                test = _inputs(trial.data.split.test, with_z)
                trial.add_final(arm, class_one(model, test), steps)
                last.append(model)
        return last, [best[index] for index in range(len(last))]


def _inputs(rows: Dataset, with_z: bool) -> Array:
    return np.hstack([rows.X, rows.Z]) if with_z else rows.X
