"""Three tables of pupils and students, whose z is their marks on the way to the outcome."""

from lupi.datasets.dataset import Dataset
from lupi.datasets.files import on_github, read_table
from lupi.datasets.natural import RDATASETS, UCI_LICENCE, on_uci, with_roles
from lupi.datasets.source import CatalogueEntry

STUDENT = on_uci(
    "student-por.csv",
    "a7594a11d7771c0efe1a740824e0e833da9c4cad07c39a9766a874575563fb3f",
    "320/student+performance.zip",
    "student",
    "student.zip",
    "student-por.csv",
)
DROPOUT = on_uci(
    "data.csv",
    "3ef126de5cefff26eb11fbb4237f1a1401cb64b488e2f1d598c23cedeb4c45ae",
    "697/predict+students+dropout+and+academic+success.zip",
    "dropout",
)
STAR = on_github(
    "STAR.csv",
    "0e8b179ea3d883730b25008ca1293c4c8f886aa8d5d299c03ab6ff05d0123ae6",
    f"{RDATASETS}/AER",
    "star",
)
DROPOUT_CODES = (
    "Marital status", "Application mode", "Course", "Previous qualification", "Nacionality",
    "Mother's qualification", "Father's qualification", "Mother's occupation",
    "Father's occupation",
)  # fmt: skip
KINDERGARTEN = (
    "gender", "ethnicity", "birth", "stark", "readk", "mathk", "lunchk", "schoolk", "degreek",
    "ladderk", "experiencek", "tethnicityk",
)  # fmt: skip


def student() -> Dataset:
    rows = read_table(STUDENT, sep=";")
    return with_roles(rows, rows["G3"], ["G1", "G2", "absences"])


def dropout() -> Dataset:
    rows = read_table(DROPOUT, sep=";").rename(columns=str.strip)
    y = rows["Target"].map({"Dropout": 0, "Enrolled": 1, "Graduate": 2})
    z = [*rows.filter(like="Curricular units"), "Debtor", "Tuition fees up to date"]
    return with_roles(rows, y, z, codes=DROPOUT_CODES)


def star() -> Dataset:
    rows, z = read_table(STAR), ["read1", "math1", "read2", "math2"]
    is_followed = rows["stark"].notna() & rows[[*z, "math3"]].notna().any(axis=1)
    rows = rows[is_followed].reset_index(drop=True)
    year, quarter = (rows["birth"].str[part].astype(float) for part in (slice(4), -1))
    rows["birth"] = year + (quarter - 1) / 4
    return with_roles(rows[[*KINDERGARTEN, *z]], rows["math3"], z, groups=rows["schoolidk"])


SOURCES = {
    "student": CatalogueEntry(
        "Student performance",
        "y is a pupil's final mark in Portuguese, from 0 to 20. x is a questionnaire on home and "
        "school. The file for mathematics has mostly the same pupils, and is not used.",
        f"P. Cortez and A. Silva (2008), {UCI_LICENCE}",
        student,
        (STUDENT,),
        why_missing="z is the two terms' marks and the year's absences, unknown when it starts.",
        dropped="Nothing is dropped.",
    ),
    "dropout": CatalogueEntry(
        "University dropout",
        "y says whether a student dropped out (0), is still enrolled (1) or graduated (2). x is "
        "known at enrolment.",
        f"V. Realinho, M. Vieira Martins, J. Machado and L. Baptista (2021), {UCI_LICENCE}",
        dropout,
        (DROPOUT,),
        why_missing="z is the first two semesters' results, and debts and fees, which may also "
        "postdate enrolment.",
        dropped="Nothing is dropped.",
    ),
    "star": CatalogueEntry(
        "Tennessee STAR",
        "y is a pupil's mathematics score in third grade, and x is known in kindergarten. A group "
        "is a school. Pupils who have a z and no y are unlabelled rows.",
        "E. Word and others (1990), through J. Stock, M. Watson and R's AER. GPL 2 or 3.",
        star,
        (STAR,),
        why_missing="z is the scores of first and second grade, which come later.",
        dropped="The other columns of grades 1 to 3 are dropped.",
    ),
}
