"""The split target beside its twin and a shuffled z, on generated families of tables."""

import warnings
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt
from sklearn.linear_model import LogisticRegression

from lupi.evaluation.calling import repeatable
from lupi.evaluation.metrics import auc, explained
from lupi.evaluation.placebos import NONE, REAL, shuffled
from lupi.methods.split_target import PrivilegedClassifier, PrivilegedRegressor
from lupi.seeds import stream
from lupi_book.chapters.natural_tables.families import (
    FAMILIES,
    QUANTITIES,
    Family,
    FamilyDraw,
    draw,
)
from lupi_book.runs.settings import ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_by_cell, cell_name, grid


class FamilySettings(Settings):
    """`labels` and `unlabelled` count cases, which have three rows in "groups" and "copies"."""

    families: ListOf[Family] = FAMILIES
    labels: ListOf[Annotated[int, Field(ge=50)]] = (100, 1000)
    unlabelled: ListOf[NonNegativeInt] = (0, 2000)
    seeds: PositiveInt = 10


def _arms(settings: FamilySettings, cell: Cell) -> Iterator[Row]:
    rng = stream(cell_name({**cell, "unlabelled": None}), "data")
    trial = draw(cell["family"], cell["labels"], cell["unlabelled"], rng)
    is_quantity = cell["family"] in QUANTITIES
    given = {NONE: None, REAL: trial.z, shuffled.name: shuffled(trial.x, trial.z, rng)}
    for name, z in given.items():
        model = (PrivilegedRegressor if is_quantity else PrivilegedClassifier)(
            random_state=cell["seed"]
        )
        with warnings.catch_warnings(action="ignore"), repeatable(cell["seed"]):
            model.fit(trial.x, trial.y, z, **trial.more)
            scores = _scores(model, trial, is_quantity)
        yield {"arm": f"split-target {name}", **{k: round(v, 5) for k, v in scores.items()}}


def _scores(model: Any, trial: FamilyDraw, is_quantity: bool) -> dict[str, float]:
    """The slope of the calibration is that of a logistic regression on the model's log-odds."""
    x, y = trial.fresh_x, trial.fresh_y
    if is_quantity:
        return {"score": explained(float(y.var()), model, x, y), "slope": np.nan}
    line = LogisticRegression(C=1e6, tol=1e-8).fit(model.decision_function(x)[:, None], y)
    return {"score": auc(model, x, y), "slope": float(line.coef_[0, 0])}


STUDY = Study(
    name="split-target-families",
    settings=FamilySettings(),
    cells=lambda settings: grid(
        family=settings.families,
        labels=settings.labels,
        unlabelled=settings.unlabelled,
        seed=range(settings.seeds),
    ),
    run=cell_by_cell(_arms),
    batch_cells=5,
    checks=[
        Check(
            overrides={"families": ["reversed", "groups"], "labels": [100], "seeds": 1},
            keys=("family", "labels", "unlabelled", "seed", "arm"),
            columns=("score", "slope"),
            scales={"score": 1, "slope": 1},
        )
    ],
)
