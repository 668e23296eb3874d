"""The weight-sharing methods and their placebos, as arms on the corrupted sine wave."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset
from lupi.evaluation.placebos import NONE
from lupi.methods.marginalisation import marginalise
from lupi.nets import MLP, Adam, Checkpoint, Recipe, Run, squared_error
from lupi.nets.networks import dense
from lupi.nets.sharing import TRAM, BothHeads, HeteroscedasticDropout, PenalisedVariance
from lupi.seeds import stream
from lupi_book.runs.arms import rows_given
from lupi_book.shared import sharing_arms as arms
from lupi_book.shared.initial_weights import positive_biases
from lupi_book.shared.sharing_arms import SHARING

# From rows of inputs to predictions of y.
Predictor = Callable[[Array], Array]


class NotebookTRAM(TRAM):
    """As in Provodin's notebook, the PI head gets the features plus x's first layer applied to z.

    That needs x and z of one width.
    """

    def initial(self, n_inputs: int, n_outputs: int, rng: np.random.Generator) -> list[Array]:
        return super().initial(self.n_x, n_outputs, rng)  # z adds no input to the head

    def _joined(self, shared: Sequence[Tensor], features: Tensor, z: Tensor) -> Tensor:
        return features + dense(shared[:2], z)


@dataclass(frozen=True)
class SharingMethods:
    """Provodin's networks and training."""

    width: int = 64
    rate: float = 0.01
    ridge_penalty: float = 0.5
    variance_penalty: float = 0.01
    logistic_penalty: float = 1.0  # scikit-learn's default, which the released notebook keeps

    @property
    def base(self) -> MLP:
        return MLP((self.width, self.width), init=positive_biases, activation="tanh")

    def recipe(self, arm: str) -> Recipe:
        optimizer = Adam(self.rate)
        match _method(arm):
            case arms.TRAM:
                tram = NotebookTRAM(self.base, 1, self.width)
                return Recipe(tram, BothHeads(squared_error), optimizer)
            case arms.DROPOUT:
                loss = PenalisedVariance(squared_error, self.variance_penalty)
                return Recipe(
                    HeteroscedasticDropout(self.base, 1), loss, optimizer, noise=self.width
                )
        return Recipe(self.base, squared_error, optimizer)

    def rows(self, arm: str, sample: Dataset, seed: int | str) -> Dataset:
        """Return the rows that an arm trains on."""
        if arm == "uncorrupted":
            return sample.take(sample.Z[:, 0] == 0)
        return rows_given(SHARING[arm].given, sample, stream(seed, "shuffle"))

    def run(self, arm: str, rows: Dataset, seed: int | str) -> Run:
        x, z, y = rows.X, rows.Z, rows.y[:, None]
        match _method(arm):
            case arms.TRAM | arms.DROPOUT:
                return Run(seed, np.hstack([x, z]), y)
            case arms.AUXILIARY:  # z is a second target
                return Run(seed, x, np.hstack([y, z]))
        return Run(seed, x, y)

    def features(self, model: Checkpoint, x: Array) -> Array:
        return model.features(self.base, x).astype(np.float64)

    def last_layer(self, model: Checkpoint, x: Array) -> Array:
        """Return what the network's trained no-PI head predicts, without a refit."""
        deployed = model.parameters[: self.base.n_parameters]
        return replace(model, recipe=self.recipe("no_pi"), parameters=deployed).predict(x)[:, 0]

    def predictors(
        self, arm: str, model: Checkpoint, rows: Dataset, is_regression: bool
    ) -> Iterator[tuple[str, Predictor]]:
        """Yield the released predictor, a linear head refitted to the frozen features.

        TRAM also gives those that its PI head allows.
        """

        def pi_head(x: Array, z: Array) -> Array:
            return model.predict(np.hstack([x, z]))[:, 1]

        penalty = self.ridge_penalty if is_regression else self.logistic_penalty
        head = fit_head(self.features(model, rows.X), rows.y, penalty, is_regression)
        yield arm, lambda x: head(self.features(model, x))
        if arm == "tram":
            yield "pi_head_at_0", lambda x: pi_head(x, np.zeros_like(x))
            yield "marginalised", lambda x: marginalise(pi_head, x, rows.Z)
        elif arm == "tram_shuffled":
            yield "pi_head_at_0_shuffled", lambda x: pi_head(x, np.zeros_like(x))


def fit_head(features: Array, y: Array, penalty: float, is_regression: bool) -> Predictor:
    """Fit a ridge regression, or a logistic regression with C = 1 / `penalty`, to the features."""
    if is_regression:
        weights = ridge(features, y, penalty)
        return lambda new: new @ weights
    # Solved tightly, so that another machine finds the same optimum.
    head = LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-8).fit(features, y)
    return lambda new: head.predict_proba(new)[:, 1]


def ridge(features: Array, y: Array, penalty: float) -> Array:
    """Return the released head's weights: no intercept, and no penalty on the first feature."""
    penalties = np.r_[0, np.full(features.shape[1] - 1, penalty)]
    return np.linalg.solve(features.T @ features + np.diag(penalties), features.T @ y)


def _method(arm: str) -> str | None:
    """Return None for a plain network on x."""
    method, given = SHARING[arm]
    return None if given == NONE else method
