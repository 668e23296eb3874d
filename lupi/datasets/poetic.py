"""Vapnik and Vashist's digits: 5 against 8 in 10×10 pixels, with descriptions in words as z.

The file is Li et al.'s repackaging. A description is coded as scores from 0 to 5.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import h5py
import numpy as np
from scipy.sparse import csc_array

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset
from lupi.datasets.files import DataFile, opened

FILE = DataFile(
    "mnist_plus.mat",
    "eb63829ab8753184e8e21c64ad93342a90dc0c3c1a69bf5f2a6b426eef8e3daa",
    (
        "https://raw.githubusercontent.com/wenli-vision/svmplus_matlab/"
        "d3e3728cac84dc463622cc85c27842f6d3959198/data/",
    ),
    subfolder="mnist-poetic",
)
TRAINING_ROWS = 100


class Digits(NamedTuple):
    """Only the training rows have a z: 21 poetic scores. `ying_yang` is another description."""

    train: Dataset
    ying_yang: Array
    validation: Dataset
    test: Dataset


def load() -> Digits:
    """Return the pixels over 255, and labels of +1 for a 5 and −1 for an 8."""
    with opened(FILE) as stream, h5py.File(stream) as file:

        def sample(part: str) -> Dataset:
            x, digits = _dense(file[f"{part}_features"]) / 255, file[f"{part}_labels"][0]
            return Dataset(x, np.empty((len(x), 0)), np.where(digits == 5, 1.0, -1.0))

        train = replace(sample("train"), Z=_dense(file["train_PFfeatures"]))
        return Digits(train, _dense(file["train_YYfeatures"]), sample("val"), sample("test"))


def dataset() -> Dataset:
    """Return the rows that have a description, with 1 for a 5 and 0 for an 8."""
    x, z, y = load().train
    return Dataset(x, z, (y > 0).astype(int))


def _dense(group: Any) -> Array:
    """Read one of MATLAB's sparse matrices, which it stores by columns."""
    values, rows, starts = (group[name][:] for name in ("data", "ir", "jc"))
    shape = int(group.attrs["MATLAB_sparse"]), len(starts) - 1
    return np.asarray(csc_array((values, rows, starts), shape).toarray())
