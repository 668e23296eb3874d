"""Small public tables: Momeni and Tatwawadi's five tasks, and Breast Cancer. Labels are 0 and 1."""

import pandas as pd
from sklearn.datasets import load_breast_cancer, load_wine

from lupi.datasets.dataset import Dataset
from lupi.datasets.files import DataFile, read_table

THRESHOLD_RINGS = 9
ABALONE_COLUMNS = (
    "sex", "length", "diameter", "height", "whole_weight", "shucked_weight", "viscera_weight",
    "shell_weight", "rings",
)  # fmt: skip


def ionosphere(file: DataFile) -> Dataset:
    names = [f"pulse_{pulse}_{part}" for pulse in range(1, 18) for part in ("real", "imaginary")]
    table = read_table(file, names=[*names, "good"])
    return _dataset(table.iloc[:, 2:9], table.iloc[:, 9:15], table["good"] == "g")


def ring(file: DataFile) -> Dataset:
    table = read_table(
        file, names=[*(f"A{number}" for number in range(1, 21)), "Class"], comment="@"
    )
    return _dataset(table.iloc[:, :10], table.iloc[:, 10:20], table["Class"] == 1)


def abalone(file: DataFile) -> Dataset:
    table = read_table(file, names=ABALONE_COLUMNS)
    z = table[["rings"]].assign(near_threshold=table["rings"] == THRESHOLD_RINGS)
    return _dataset(table.iloc[:, 1:8], z, (table["rings"] > THRESHOLD_RINGS).rename("old"))


def wine() -> Dataset:
    table, excess = _wine()
    return _dataset(table.iloc[:, :4], table.iloc[:, 4:9], excess >= 0)


def wine_flags() -> Dataset:
    table, excess = _wine()
    z = table[["proline"]].assign(near_threshold=excess.abs() < table["proline"].std() / 4)
    return _dataset(table.iloc[:, :7], z, excess >= 0)


def breast_cancer() -> Dataset:
    table, is_benign = load_breast_cancer(return_X_y=True, as_frame=True)
    return _dataset(table.iloc[:, 10:20], table.iloc[:, 20:], (is_benign == 0).rename("malignant"))


def _wine() -> tuple[pd.DataFrame, pd.Series]:
    """Return the columns in the source's order, and each wine's proline above the median."""
    table, cultivar = load_wine(return_X_y=True, as_frame=True)
    table.insert(0, "cultivar", cultivar + 1)
    return table, (table["proline"] - table["proline"].median()).rename("high_proline")


def _dataset(x: pd.DataFrame, z: pd.DataFrame, is_positive: pd.Series) -> Dataset:
    return Dataset(x.astype(float), z.astype(float), is_positive.astype(int))
