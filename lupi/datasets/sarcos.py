"""SARCOS: 21 inputs of a robot arm as x, one of 7 torques as y, and the other six as z."""

import pandas as pd
from scipy.io import loadmat

from lupi.datasets.dataset import Dataset
from lupi.datasets.files import DataFile, fetch

MIRRORS = ("https://gaussianprocess.org/gpml/data/",)
TRAINING_FILE = DataFile(
    "sarcos_inv.mat", "b8a249733253ba6097372fedee7696833fcf30de42037d5b4a7227f21a6d1d97", MIRRORS
)
TEST_FILE = DataFile(
    "sarcos_inv_test.mat",
    "161a59b5c3b4f4b404584323f181607b2acbe620eb134dc720760dc3f38f5cec",
    MIRRORS,
)
TEST_ROWS = 4_449
JOINTS = range(1, 8)
INPUTS = [
    f"{kind}_{joint}" for kind in ("position", "velocity", "acceleration") for joint in JOINTS
]
TORQUES = [f"torque_{joint}" for joint in JOINTS]


def dataset(file: DataFile, torque: int = 1) -> Dataset:
    """Return one file's rows, with the torque of that joint (1 to 7) as y."""
    table = pd.DataFrame(
        loadmat(fetch(file))[file.name.removesuffix(".mat")], None, INPUTS + TORQUES
    )
    target = TORQUES[torque - 1]
    return Dataset(table[INPUTS], table[TORQUES].drop(columns=target), table[target])
