"""Ordinary linear models on x alone, tuned by cross-validation on the training rows."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import GridSearchCV

from lupi.studies.classroom import Classroom

FOLDS = 5


def add_logistic(room: Classroom, penalty: Literal["l1", "l2"], c_grid: Sequence[float]) -> None:
    """Add the arm logistic_l1 or logistic_l2. With no early step, its "early" losses are final."""
    search = GridSearchCV(_logistic(penalty), {"C": c_grid}, scoring="accuracy", cv=FOLDS)
    for cell, (fit, test) in enumerate(room.splits):
        model = search.fit(fit.x.astype(np.float64), fit.y).best_estimator_
        probabilities = model.predict_proba(test.x)
        room.add_row(
            cell,
            probabilities,
            arm=f"logistic_{penalty}",
            early_train_loss=float(log_loss(fit.y, model.predict_proba(fit.x))),
            early_test_loss=float(log_loss(test.y, probabilities)),
        )


def add_ridge(room: Classroom, penalties: Sequence[float]) -> None:
    """Add the arm ridge, tuned by leaving one row out. Its "early" losses are final."""
    for cell, (fit, test) in enumerate(room.splits):
        model = RidgeCV(list(penalties)).fit(fit.x, fit.y)  # it writes to a lone penalty
        predictions = model.predict(test.x)
        room.add_row(
            cell,
            predictions[:, None],
            arm="ridge",
            early_train_loss=float(mean_squared_error(fit.y, model.predict(fit.x))),
            early_test_loss=float(mean_squared_error(test.y, predictions)),
        )


def _logistic(penalty: str) -> LogisticRegression:
    if penalty == "l2":  # solved tightly, so that another machine finds the same optimum
        return LogisticRegression(solver="newton-cg", tol=1e-8, max_iter=1000)
    # On separable data, liblinear needs minutes for a tighter tolerance and predicts the same.
    model = LogisticRegression(solver="liblinear", tol=1e-3, random_state=0)
    # scikit-learn 1.8 replaced `penalty` by `l1_ratio`.
    if model.get_params().get("penalty") == "l2":
        return model.set_params(penalty="l1")
    return model.set_params(l1_ratio=1)
