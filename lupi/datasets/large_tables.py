"""Provodin's four real tables: their files, and which columns are x, z and y."""

import hashlib
from dataclasses import dataclass, replace
from typing import IO, Literal, NamedTuple

import pandas as pd

from lupi.datasets import repeat_buyers
from lupi.datasets.dataset import Dataset
from lupi.datasets.files import DataFile, fetch, read_table
from lupi.errors import DataUnavailableError

SmokerRows = Literal["first-60000", "all"]
NEO_ROWS, NEO_HAZARDOUS = 90_836, 8_840
HEAD_ROWS = 60_000
POSITIVE = (1, True, "Y")
# Of the columns that we use, in the record's 60,000 rows.
HEAD_FINGERPRINT = "3e7c17226e48bd86280c9b69aa868fb3c9d07de312901a337cdd7e53d90689b8"


@dataclass(frozen=True)
class ColumnKinds:
    """Columns that Provodin's networks encode together: one-hot, or else standardised."""

    names: tuple[str, ...]
    one_hot: bool


class Layout(NamedTuple):
    """The networks embed each part of x apart."""

    x: tuple[ColumnKinds, ...]
    z: ColumnKinds
    y: str

    @property
    def names(self) -> list[str]:
        return [*(name for part in (*self.x, self.z) for name in part.names), self.y]


def _categories(*names: str) -> ColumnKinds:
    return ColumnKinds(names, one_hot=True)


def _numbers(*names: str) -> ColumnKinds:
    return ColumnKinds(names, one_hot=False)


_BLOOD = ("gamma_GTP", "HDL_chole", "SGOT_ALT", "SGOT_AST", "triglyceride", "LDL_chole")
LAYOUTS = {
    "heart": Layout(
        (_categories("HighBP", "HighChol", "Smoker", "Stroke", "Diabetes", "GenHlth"),),
        _categories("PhysHlth", "DiffWalk", "Age", "Income"),
        "HeartDiseaseorAttack",
    ),
    "neo": Layout(
        (_numbers("est_diameter_max", "relative_velocity"),),
        _numbers("miss_distance", "absolute_magnitude"),
        "hazardous",
    ),
    "smoker": Layout(
        (_numbers(*_BLOOD, "hemoglobin", "DBP", "waistline", "BLDS"),),
        _categories("age", "sex", "weight", "SMK_stat_type_cd", "height"),
        "DRK_YN",
    ),
    "repeat-buyers": Layout(
        (_categories("age_range", "gender", "weekday"), _categories("item_id")),
        _categories("click_tercile", "favourite"),
        "purchase",
    ),
}


def _is_neo(stream: IO[bytes]) -> bool:
    try:
        rows = pd.read_csv(stream, usecols=["id", *LAYOUTS["neo"].names]).dropna()
    except ValueError:
        return False
    return len(rows) == NEO_ROWS and rows["hazardous"].eq(True).sum() == NEO_HAZARDOUS


def _kaggle(name: str, sha256: str, slug: str) -> DataFile:
    address = f"https://www.kaggle.com/api/v1/datasets/download/{slug}"
    return DataFile(name, sha256, (address,), archive=f"{slug.partition('/')[2]}.zip")


HEART = _kaggle(
    "heart_disease_health_indicators_BRFSS2015.csv",
    "953fb23bb131736d7879539a071d3f6d1eaae8d4867ab05335d0ba89b94d5f99",
    "alexteboul/heart-disease-health-indicators-dataset",
)
# Our copy has every row, but its numbers were written anew, so the source's hash is unknown.
NEO = replace(
    _kaggle(
        "neo.csv",
        "483f2b9378a4ad833c60fba36400222b8229b75116c680bd065a6235da294daa",
        "sameepvani/nasa-nearest-earth-objects",
    ),
    has_shape=_is_neo,
)
SMOKER = _kaggle(
    "smoking_driking_dataset_Ver01.csv",
    "0a90c42e343e720fe119eb77b6c1ae2b9bfdcba9f5a1227f18f1e6ce59358e38",
    "sooyoungher/smoking-drinking-dataset",
)
_EXTRACT = "smoking_driking_dataset_Ver01.first60000.csv.gz"
SMOKER_HEAD = replace(
    SMOKER,
    other_forms={_EXTRACT: "0fcc5e9a0cb1b0d493dc33fa2b4520254b2eee25f4a958c76b444bb8b69fd17c"},
)


def dataset(task: str) -> Dataset:
    """Return a table with its columns as they are. Texts and ids become categories."""
    rows, layout = table(task).reset_index(drop=True), LAYOUTS[task]
    x = rows[[name for part in layout.x for name in part.names]]
    y = rows[layout.y].isin(POSITIVE).astype(int)
    if task == "repeat-buyers":  # the thirds of the clicks depend on a split
        return Dataset(x.astype("category"), rows[["clicks", "favourite"]], y)
    z = rows[list(layout.z.names)].astype({"sex": "category"} if task == "smoker" else {})
    return Dataset(x, z, y, groups=rows["id"] if task == "neo" else None)


def table(task: str, smoker_rows: SmokerRows = "first-60000") -> pd.DataFrame:
    """Return all the rows of a task, not yet encoded."""
    if task == "repeat-buyers":
        return repeat_buyers.load()
    if task == "smoker":
        rows = _smoker_head() if smoker_rows == "first-60000" else read_table(SMOKER)
        return rows.drop_duplicates()
    return read_table(HEART if task == "heart" else NEO)


def fingerprint(rows: pd.DataFrame) -> str:
    """Return a hash of the values that Smoker or Drinker uses, however a file spells them."""
    values = rows[LAYOUTS["smoker"].names].assign(
        sex=rows["sex"] == "Male", DRK_YN=rows["DRK_YN"] == "Y"
    )
    return hashlib.sha256(values.to_numpy("<f4").tobytes()).hexdigest()


def _smoker_head() -> pd.DataFrame:
    path = fetch(SMOKER_HEAD)
    rows = pd.read_csv(path) if path.name == _EXTRACT else read_table(SMOKER, nrows=HEAD_ROWS)
    if fingerprint(rows) != HEAD_FINGERPRINT:
        raise DataUnavailableError(
            f"the first {HEAD_ROWS:,} rows of {SMOKER.name} are not those of the record",
            "Use the whole file, with --set smoker_rows=all.",
        )
    return rows
