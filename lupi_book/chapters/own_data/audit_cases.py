"""Tables on which the audit's right answer is known. All but breast cancer are generated."""

from typing import Any, Literal

import numpy as np
from sklearn.linear_model import LinearRegression

from lupi.datasets.dataset import Dataset
from lupi.evaluation import placebos
from lupi_book.shared import experiments
from lupi_book.shared.pools import whole_table

Case = Literal[
    "clean-labels", "noise", "shuffled", "constant", "copy-of-x", "method-alone", "unlabelled"
]

ROWS, FEW_LABELS, CANCER_ROWS = 200, 100, 569
OVERFITTED_ROWS, OVERFITTED_COLUMNS, OVERFITTED_NOISE = 100, 50, 1.5


def draw(
    case: str, rng: np.random.Generator, labelled: int | None = None
) -> tuple[Dataset, dict[str, Any]]:
    """Return a case's rows, and the audit's arguments for it. Each has its own usual `labelled`."""
    if case == "method-alone":
        return overfitted(rng, labelled or OVERFITTED_ROWS), {"model": LinearRegression()}
    if case in ("shuffled", "unlabelled"):
        whole = whole_table("breast-cancer")
        order = rng.permutation(len(whole.y))
        x, z, y = whole.take(order[: labelled or ROWS] if case == "shuffled" else order)
        if case == "unlabelled":
            y = np.where(np.arange(len(y)) < (labelled or FEW_LABELS), y, np.nan)
        return Dataset(x, placebos.shuffled(x, z, rng), y), {}
    x, z, y = experiments.draw("clean-labels", labelled or ROWS, 1, rng).train
    useless = {
        "noise": placebos.noise,
        "constant": placebos.constant,
        "copy-of-x": placebos.copy_of_x,
    }
    return Dataset(x, useless[case](x, z, rng) if case in useless else z, y), {}


def overfitted(rng: np.random.Generator, n: int) -> Dataset:
    """A regression on which least squares overfits, so that any shrinkage gains. z is noise."""
    x = rng.standard_normal((n, OVERFITTED_COLUMNS))
    signal = x.sum(axis=1) / np.sqrt(OVERFITTED_COLUMNS)
    y = signal + OVERFITTED_NOISE * rng.standard_normal(n)
    return Dataset(x, rng.standard_normal((n, 3)), y)
