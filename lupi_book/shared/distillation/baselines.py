"""Ordinary linear models, tuned by cross-validation on the training rows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import GridSearchCV

from lupi.arrays import Array

if TYPE_CHECKING:  # it loads torch, which `logistic` does not need
    from lupi_book.shared.distillation.trainer import DistillationTrainer

FOLDS = 5


def add_logistic(
    trainer: "DistillationTrainer", penalty: Literal["l1", "l2"], c_grid: Sequence[float]
) -> None:
    """Add the arm logistic_l1 or logistic_l2. With no early step, its "early" losses are final."""
    for cell, (fit, test) in enumerate(trainer.splits):
        _add_tuned(trainer, cell, f"logistic_{penalty}", (fit.X, test.X), penalty, c_grid)


def add_sparse_teacher(trainer: "DistillationTrainer", arm: str, c_grid: Sequence[float]) -> None:
    """Add a teacher that is an L1-penalised logistic regression on what `arm` sees."""
    for cell in range(len(trainer.splits)):
        inputs = trainer.inputs(arm, cell)
        log_odds = _add_tuned(trainer, cell, arm, inputs, "l1", c_grid).decision_function(inputs[0])
        trainer.other_teachers[arm, cell] = np.column_stack([np.zeros_like(log_odds), log_odds])


def _add_tuned(
    trainer: "DistillationTrainer",
    cell: int,
    arm: str,
    inputs: tuple[Array, Array],
    penalty: str,
    c_grid: Sequence[float],
) -> LogisticRegression:
    (fit, test), (fit_inputs, test_inputs) = trainer.splits[cell], inputs
    search = GridSearchCV(logistic(penalty), {"C": c_grid}, scoring="accuracy", cv=FOLDS)
    model = search.fit(fit_inputs.astype(np.float64), fit.y).best_estimator_
    probabilities = model.predict_proba(test_inputs)
    trainer.add_row(
        cell,
        probabilities,
        arm=arm,
        early_train_loss=float(log_loss(fit.y, model.predict_proba(fit_inputs))),
        early_test_loss=float(log_loss(test.y, probabilities)),
    )
    return model


def add_ridge(trainer: "DistillationTrainer", penalties: Sequence[float]) -> None:
    """Add the arm ridge, tuned by leaving one row out. Its "early" losses are final."""
    for cell, (fit, test) in enumerate(trainer.splits):
        model = RidgeCV(list(penalties)).fit(fit.X, fit.y)  # it writes to a lone penalty
        predictions = model.predict(test.X)
        trainer.add_row(
            cell,
            predictions[:, None],
            arm="ridge",
            early_train_loss=float(mean_squared_error(fit.y, model.predict(fit.X))),
            early_test_loss=float(mean_squared_error(test.y, predictions)),
        )


def logistic(penalty: str) -> LogisticRegression:
    if penalty == "l2":  # solved tightly, so that another machine finds the same optimum
        return LogisticRegression(solver="newton-cg", tol=1e-8, max_iter=1000)
    # On separable data, liblinear needs minutes for a tighter tolerance and predicts the same.
    model = LogisticRegression(solver="liblinear", tol=1e-3, random_state=0)
    # scikit-learn 1.8 replaced `penalty` by `l1_ratio`.
    if model.get_params().get("penalty") == "l2":
        return model.set_params(penalty="l1")
    return model.set_params(l1_ratio=1)
