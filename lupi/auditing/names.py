"""What the audit calls its models and values. This loads nothing, so that `--help` is quick."""

import re

TASKS = ("auto", "classification", "regression")
METHODS = {
    "distillation-z": "distillation from z",
    "distillation-xz": "distillation from x and z",
    "tram": "TRAM",
    "svm-plus": "SVM+",
    "margin-transfer": "margin transfer",
}
LINEAR, BOOSTING, OWN_MODEL = "linear model", "gradient boosting", "your model"

# What a model was given, besides the placebos. A method that is given X_ONLY is its own twin.
X_ONLY, REAL_Z = "x", "z in training"
SEES_XZ, SEES_Z = "x and z at prediction", "z at prediction"

# A model's name, and what it was given.
Arm = tuple[str, str]

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|key)$|^index$)|[a-z]I[dD]$")


class Caution(str):
    """A note that may make the scores meaningless, and so heads the report."""


def cautions(notes: list[str]) -> tuple[str, ...]:
    return tuple(str(note) for note in notes if isinstance(note, Caution))


def label(arm: Arm) -> str:
    name, given = arm
    if name in (LINEAR, BOOSTING, OWN_MODEL):
        own = "the linear model" if name == LINEAR else name
        return f"{own} on {given.removesuffix(' at prediction')}"
    title = METHODS.get(name, name)
    if given == X_ONLY:
        return f"the twin of {title}"
    return title if given == REAL_Z else f"{title} with {given}"


def spelled(cell: object) -> str:
    """Return a value as its owner would write it: a whole number has no ".0"."""
    return cell if isinstance(cell, str) else str(cell).removesuffix(".0")
