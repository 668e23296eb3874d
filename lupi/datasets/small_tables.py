"""Small public tables: Momeni and Tatwawadi's five tasks, and Breast Cancer. Labels are 0 and 1."""

import io
from collections.abc import Sequence

import pandas as pd
from sklearn.datasets import load_breast_cancer, load_wine

from lupi.datasets.dataset import Dataset
from lupi.datasets.files import DataFile, read

IONOSPHERE = DataFile(
    "ionosphere.data",
    "46d52186b84e20be52918adb93e8fb9926b34795ff7504c24350ae0616a04bbd",
    ("https://archive.ics.uci.edu/static/public/52/",),
    archive="ionosphere.zip",
)
ABALONE = DataFile(
    "abalone.data",
    "de37cdcdcaaa50c309d514f248f7c2302a5f1f88c168905eba23fe2fbc78449f",
    ("https://archive.ics.uci.edu/static/public/1/",),
    archive="abalone.zip",
)
RING = DataFile(
    "ring.dat",
    "79e736d7a244643c8f900059f6a931aeff0e2faa5ce2f72cc1482cc0b88ded11",
    (
        "https://raw.githubusercontent.com/kedartatwawadi/LUPI/"
        "c8bc76293325bd26885bfc3f898c333598fb91d0/SVM-Experiments/",
    ),
)

THRESHOLD_RINGS = 9
ABALONE_COLUMNS = (
    "sex", "length", "diameter", "height", "whole_weight", "shucked_weight", "viscera_weight",
    "shell_weight", "rings",
)  # fmt: skip


def ionosphere() -> Dataset:
    names = [f"pulse_{pulse}_{part}" for pulse in range(1, 18) for part in ("real", "imaginary")]
    table = _table(IONOSPHERE, [*names, "good"])
    return _dataset(table.iloc[:, 2:9], table.iloc[:, 9:15], table["good"] == "g")


def ring() -> Dataset:
    table = _table(RING, [*(f"A{number}" for number in range(1, 21)), "Class"])
    return _dataset(table.iloc[:, :10], table.iloc[:, 10:20], table["Class"] == 1)


def abalone() -> Dataset:
    table = _table(ABALONE, ABALONE_COLUMNS)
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


def _table(file: DataFile, names: Sequence[str]) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(read(file)), names=list(names), comment="@")


def _dataset(x: pd.DataFrame, z: pd.DataFrame, is_positive: pd.Series) -> Dataset:
    return Dataset(x.astype(float), z.astype(float), is_positive.astype(int))
