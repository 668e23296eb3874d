"""Three tables of diagnoses, whose z is tests that cost money or need a visit."""

import io
from typing import Any

import pandas as pd

from lupi.datasets.dataset import Dataset
from lupi.datasets.files import on_github, read, read_table
from lupi.datasets.natural import UCI_LICENCE, on_uci, with_roles
from lupi.datasets.source import CatalogueEntry

HOSPITALS = {
    site: on_uci(f"processed.{site}.data", sha256, "45/heart+disease.zip", "cleveland")
    for site, sha256 in {
        "cleveland": "a74b7efa387bc9d108d7d0115d831fe9b414b29ae7124f331b622b4efa0427c8",
        "hungarian": "d1ad108f785768cd3d7e82dc522e6f5a61eea93cccfb3a46ee8076f73fc3d796",
        "switzerland": "834a405ccf5b66ab4056bb77794adc8df0b7125186454c0a1d002d33c6c3b314",
        "va": "e7c93d8d0d2acdadfa4c5e8de768e2191e7f618b952e29623f1f0d5949ff6b8f",
    }.items()
}
THYROID = tuple(
    on_uci(f"ann-{part}.data", sha256, "102/thyroid+disease.zip", "thyroid")
    for part, sha256 in {
        "train": "3da53a156bda36cb0c97e9f4b6b111c9226c54c4aa00230de5604b787c47e3a6",
        "test": "c649ea19416e78c7996cfaaa2a9e281cb597d4b075aaa68c494fc3e4ee3aa30b",
    }.items()
)
NHANES = on_github(
    "NHANESraw.rda",
    "2a15823c1c89d39f68c794952650c246bbb9c96f919f7bb848f806c3dfd8ab13",
    "cran/NHANES/0d8e4c9f9bd0fc2e4737cb60165d29de8a3eb5aa/data",
    "nhanes",
)
CHEAP_TESTS = ("age", "sex", "cp", "trestbps", "chol", "fbs", "restecg")
DEAR_TESTS = ("thalach", "exang", "oldpeak", "slope", "ca", "thal")
ASSAYS = ("TSH", "T3", "TT4", "T4U", "FTI")
INTERVIEW = (
    "Gender", "Age", "Race1", "Education", "MaritalStatus", "HHIncomeMid", "Poverty", "HomeRooms",
    "HomeOwn", "Work", "HealthGen", "DaysPhysHlthBad", "DaysMentHlthBad", "LittleInterest",
    "Depressed", "SleepHrsNight", "SleepTrouble", "PhysActive", "Alcohol12PlusYr", "AlcoholYear",
    "Smoke100", "SmokeNow",
)  # fmt: skip
EXAMINATION = (
    "Weight", "Height", "BMI", "Pulse", "BPSysAve", "BPDiaAve", "DirectChol", "TotChol",
    "UrineVol1", "UrineFlow1",
)  # fmt: skip


def cleveland() -> Dataset:
    names = [*CHEAP_TESTS, *DEAR_TESTS, "disease"]
    # A blood pressure or cholesterol of 0 was not measured.
    gaps = {name: ["?", "0"] if name in ("trestbps", "chol") else ["?"] for name in names}
    sites = [
        read_table(f, names=names, na_values=gaps).assign(site=s) for s, f in HOSPITALS.items()
    ]
    rows = pd.concat(sites, ignore_index=True)
    y = (rows["disease"] > 0).astype(int)
    return with_roles(rows, y, DEAR_TESTS, codes=["cp", "restecg", "slope", "thal"])


def thyroid() -> Dataset:
    names = ["age", "sex", *(f"history_{number}" for number in range(1, 15)), *ASSAYS, "diagnosis"]
    parts = [read_table(file, names=names, sep=r"\s+") for file in THYROID]
    rows = pd.concat(parts, ignore_index=True)
    return with_roles(rows, rows["diagnosis"] - 1, ASSAYS)


def nhanes() -> Dataset:
    import rdata  # it loads xarray, which no other set needs

    classes: Any = rdata.conversion.DEFAULT_CLASS_MAP
    tibbles = {**classes, "tbl_df": classes["data.frame"]}
    [rows] = rdata.read_rda(
        io.BytesIO(read(NHANES)), constructor_dict=tibbles, default_encoding="utf-8"
    ).values()
    rows = rows.rename(columns=str).astype(dict.fromkeys(rows.select_dtypes("number"), float))
    rows = rows.mask(rows.isna())  # R's NA is a signalling NaN, at which NumPy warns
    is_examined = rows[list(EXAMINATION)].notna().any(axis=1)
    rows = rows[(rows["Age"] >= 20) & rows["Diabetes"].notna() & is_examined].reset_index(drop=True)
    y = (rows["Diabetes"] == "Yes").astype(int)
    return with_roles(rows[[*INTERVIEW, *EXAMINATION]], y, EXAMINATION)


SOURCES = {
    "cleveland": CatalogueEntry(
        "Heart disease, four hospitals",
        "y is 1 for narrowed coronary arteries, in Cleveland and three other hospitals. x is the "
        "hospital, and seven findings that cost up to 16 dollars each.",
        "A. Janosi, W. Steinbrunn, M. Pfisterer and R. Detrano, with costs by P. Turney, "
        f"{UCI_LICENCE}",
        cleveland,
        tuple(HOSPITALS.values()),
        why_missing="z is six tests that cost 87 to 103 dollars each.",
        dropped="Nothing is dropped.",
    ),
    "thyroid": CatalogueEntry(
        "Thyroid",
        "y is one of two rare conditions (0 and 1), or none (2). x is age, sex and history.",
        f"R. Quinlan and the Garvan Institute, {UCI_LICENCE}",
        thyroid,
        THYROID,
        why_missing="z is five results of blood tests, which cost money and nearly decide y.",
        dropped="Nothing is dropped.",
    ),
    "nhanes": CatalogueEntry(
        "NHANES",
        "y is 1 if an adult in the US survey of 2009 to 2012 reports diabetes. x is 22 answers on "
        "background, health and habits. The survey's weights are not used.",
        "The US National Center for Health Statistics, through R. Pruim's NHANES. GPL 2 or later.",
        nhanes,
        (NHANES,),
        why_missing="z is ten measurements of the body, blood and urine, which need a visit.",
        dropped="The age at diagnosis is dropped, since it gives y away.",
    ),
}
