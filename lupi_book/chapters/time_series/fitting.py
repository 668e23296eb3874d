"""What the studies of privileged time series share: their settings, ordinary models and score."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field
from sklearn.linear_model import RidgeCV

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset, Split
from lupi.seeds import stream
from lupi_book.chapters.time_series.arms import TIME_SERIES
from lupi_book.chapters.time_series.lupts import fit_with_intercept
from lupi_book.runs.arms import rows_by_arm
from lupi_book.runs.study import Cell, Row, cell_name

Rule = Callable[[Array], Array]
Method = Callable[[Dataset], Rule]
# With fewer rows than this, least squares on the series' columns is not determined.
Size = Annotated[int, Field(ge=30)]
PENALTIES = np.logspace(-2, 4, 13)
# R² may be near 0, so a re-check compares it on this scale.
SCALES = {"r2": 0.1}


def among(allowed: Collection[object]) -> AfterValidator:
    def check(value: object) -> object:
        if value not in allowed:
            raise ValueError(f"choose among {', '.join(map(str, allowed))}")
        return value

    return AfterValidator(check)


def standardiser(rows: Array) -> Rule:
    """Return the scaling that gives these rows a mean of 0 and, if they vary, a spread of 1."""
    centre, spread = rows.mean(axis=0), np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
    return lambda values: (values - centre) / spread


def ridge(rows: Dataset) -> Rule:
    """Ridge regression on standardised x, with the penalty chosen by leaving one row out."""
    scale = standardiser(rows.X)
    model = RidgeCV(PENALTIES).fit(scale(rows.X), rows.y)
    return lambda x: scale(x) @ model.coef_ + model.intercept_


def least_squares(rows: Dataset) -> Rule:
    weights, intercept = fit_with_intercept(rows.X, rows.y)
    return lambda x: x @ weights + intercept


def today(rows: Dataset) -> Rule:
    """A line through the present value of the quantity to predict."""
    line = least_squares(replace(rows, X=rows.X[:, :1]))
    return lambda x: line(x[:, :1])


def r2(predictions: Array, y: Array) -> float:
    return float(1 - np.mean((predictions - y) ** 2) / y.var())


def fitted(methods: Mapping[str, Method], train: Dataset, cell: Cell) -> dict[str, Rule]:
    """Fit each arm's method to z, or to the placebo that the arm is given."""
    arms = {arm: TIME_SERIES[arm] for arm in methods}
    given = rows_by_arm(arms, train, stream(cell_name(cell), "placebos"))
    return {arm: method(given[arm]) for arm, method in methods.items()}


def scored(methods: Mapping[str, Method], split: Split, cell: Cell) -> Iterator[Row]:
    for arm, rule in fitted(methods, split.train, cell).items():
        yield {"arm": arm, "r2": r2(rule(split.test.X), split.test.y)}
