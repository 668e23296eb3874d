"""The networks of one seed on one real table: training them, and scoring them as they learn."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from sklearn.metrics import roc_auc_score

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset
from lupi.methods.soft_targets import blend, soften
from lupi.nets import Adam, Checkpoint, Recipe, Run, cross_entropy, train
from lupi.nets.sharing import BothHeads
from lupi.replication.data.real_tables import Prepared
from lupi.replication.runs.study import Row
from lupi.replication.studies.residual import Residual, ResidualTRAM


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
        "normalised_auc": float(2 * roc_auc_score(y, logits) - 1),
    }


def class_one(model: Checkpoint, inputs: Array) -> Array:
    outputs = model.predict(inputs)
    return np.asarray(outputs[:, 1] - outputs[:, 0])


@dataclass
class Networks:
    """All start from `seed`, so those on x share their first weights and their batches."""

    data: Prepared
    curve_rows: Dataset
    width: int
    schedule: Schedule
    seed: str
    device: str
    temperature: float
    imitation: float
    rows: list[Row] = field(default_factory=list)

    @property
    def on_x(self) -> Residual:
        return Residual(self.data.groups, self.width)

    @property
    def on_xz(self) -> Residual:
        return Residual((*self.data.groups, self.data.split.train.Z.shape[1]), self.width)

    @property
    def tram_recipe(self) -> Recipe:
        network = ResidualTRAM(self.on_x)
        return replace(self.recipe(self.on_x), network=network, loss=BothHeads(cross_entropy))

    @cached_property
    def labels(self) -> Array:
        return np.asarray(np.eye(2, dtype=np.float32)[self.data.split.train.y])

    def plain(self, arm: str, targets: Array) -> Checkpoint:
        """Train the network on x toward `targets`."""
        models = self.trained(self.recipe(self.on_x), self.data.split.train.X, targets)
        return self._scored(arm, models, with_z=False)[0]

    def teacher(self, best_on_test: bool) -> Checkpoint:
        rows = self.data.split.train
        models = self.trained(self.recipe(self.on_xz), _inputs(rows, True), self.labels)
        last, best = self._scored("teacher", models, with_z=True)
        return best if best_on_test else last

    def distil(self, arm: str, teacher: Checkpoint, with_z: bool) -> None:
        soft = soften(teacher.predict(_inputs(self.data.split.train, with_z)), self.temperature)
        targets, _ = blend(self.labels, soft, 1 - self.imitation, self.imitation)
        self.plain(arm, targets)

    def tram(self, arm: str, z: Array) -> Checkpoint:
        """Return the part that is deployed, which is a network on x."""
        deployed, inputs = self.recipe(self.on_x), np.hstack([self.data.split.train.X, z])
        models = (
            replace(model, recipe=deployed, parameters=model.parameters[: self.on_x.n_parameters])
            for model in self.trained(self.tram_recipe, inputs, self.labels)
        )
        return self._scored(arm, models, with_z=False)[0]

    def recipe(self, network: Residual) -> Recipe:
        plan = self.schedule
        return Recipe(
            network, cross_entropy, plan.optimizer, plan.batch_size, replacement=plan.replacement
        )

    def trained(self, recipe: Recipe, inputs: Array, targets: Array) -> Iterator[Checkpoint]:
        return train(recipe, [Run(self.seed, inputs, targets)], self.schedule.epochs, self.device)

    def add_final(self, arm: str, logits: Array, steps: int = 0) -> None:
        """Add a row for these logits on all the test rows."""
        scored = scores(logits, self.data.split.test.y)
        self.rows.append({"arm": arm, "test_rows": "all", "steps": steps, **scored})

    def _scored(
        self, arm: str, models: Iterator[Checkpoint], with_z: bool
    ) -> tuple[Checkpoint, Checkpoint]:
        """Add an arm's rows. Return its last model, and the trained one with the lowest loss."""
        inputs, lowest = _inputs(self.curve_rows, with_z), np.inf
        for model in models:
            steps = model.epoch * self.schedule.steps_per_epoch
            scored = scores(class_one(model, inputs), self.curve_rows.y)
            self.rows.append({"arm": arm, "test_rows": "curve", "steps": steps, **scored})
            if steps and scored["loss"] < lowest:
                best, lowest = model, scored["loss"]
        self.add_final(arm, class_one(model, _inputs(self.data.split.test, with_z)), steps)
        return model, best


def _inputs(rows: Dataset, with_z: bool) -> Array:
    return np.hstack([rows.X, rows.Z]) if with_z else rows.X
