"""The arms of the chapter's studies, and how they are drawn."""

from lupi.evaluation.placebos import NONE, REAL, Arm
from lupi.methods.registry import METHODS
from lupi_book.chapters.natural_tables import STUDIES
from lupi_book.runs.arms import CONSTANT, COPY_OF_X, SHUFFLED
from lupi_book.site.looks import BLACK, BLUE, GREEN, GREY, ORANGE, PINK, RED, Look

NATURAL_TABLES = {
    **{
        f"{name} {given}": Arm(method.title, given)
        for name, method in METHODS.items()
        for given in (REAL, NONE, SHUFFLED, CONSTANT, COPY_OF_X)
    },
    **{
        f"{name} {NONE}": Arm(title, NONE)
        for name, title in {
            "linear": "linear model",
            "boosting": "gradient boosting",
            "trees": "extra trees",
            "blend": "blend of ordinary models",
            "best": "best ordinary model",
            "self-training": "self-training",
            "lightgbm": "early-stopped LightGBM",
            "catboost": "early-stopped CatBoost",
        }.items()
    },
    "pseudo-labels z": Arm("pseudo-labels", REAL),
    "linear sees-z": Arm("linear model that sees z at prediction", REAL),
    "trees sees-z": Arm("extra trees that see z at prediction", REAL),
}
ARMS = dict.fromkeys(STUDIES, NATURAL_TABLES)
LOOKS = {
    "split-target z": Look("split target", BLUE),
    "split-target none": Look("its twin", BLACK),
    "split-target shuffled": Look("shuffled z", PINK, "--"),
    "best none": Look("best ordinary model", RED),
    "lightgbm none": Look("LightGBM", ORANGE),
    "catboost none": Look("CatBoost", GREEN),
    "linear none": Look("linear model", GREY),
}
