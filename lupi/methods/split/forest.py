"""Extra trees, whose held-out scores come from the trees that did not draw a row's group."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from lupi.arrays import Array
from lupi.methods.split.task import GRID, AsScores, Task, on_grid

SETTINGS = {"min_samples_leaf": 3, "max_features": 0.7}


@dataclass(frozen=True)
class ExtraTrees:
    trees: list[Any]
    as_scores: AsScores

    def predict(self, x: Array) -> Array:
        x = _single(x)
        return self.as_scores(np.asarray(sum(_answers(t, x) for t in self.trees)) / len(self.trees))


def forest(x: Array, task: Task, trees: int, sample: int) -> tuple[ExtraTrees, Array]:
    """Grow each tree on a bootstrap sample of the groups, and on `sample` rows at most."""
    x, (targets, as_scores) = _single(x), task.as_least_squares()
    targets, weights = on_grid(targets), on_grid(task.weights / task.weights.mean()).clip(GRID)
    grown, total, count = [], np.zeros_like(targets), np.zeros((len(x), 1))
    rng, groups = np.random.RandomState(task.seed), task.groups.max() + 1
    # On a small table, ExtraTreesRegressor spends longer on cloning trees than on growing them.
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for _ in range(trees):
            times = np.bincount(rng.randint(groups, size=min(groups, sample)), minlength=groups)
            times = times[task.groups]
            if len(drawn := np.flatnonzero(times)) > sample:
                drawn = np.sort(rng.choice(drawn, sample, replace=False))
            tree = ExtraTreeRegressor(**SETTINGS, random_state=rng)
            tree.fit(x[drawn], targets[drawn], times[drawn] * weights[drawn], check_input=False)
            grown.append(tree.tree_)
            total += (is_out := (times == 0)[:, None]) * _answers(tree.tree_, x)
            count += is_out
    return ExtraTrees(grown, as_scores), as_scores(total / count.clip(1))


def _answers(tree: Any, x: Array) -> Array:
    return np.reshape(tree.predict(x), (len(x), -1))


def _single(x: Array) -> Array:
    return np.ascontiguousarray(x.clip(-1e30, 1e30), np.float32)
