"""What the audit calls its models and values."""

import re

from lupi.evaluation.fitting import SEES_XZ, SEES_Z
from lupi.evaluation.placebos import NONE, PLACEBOS, REAL, Arm
from lupi.evaluation.plan import BOOSTING, LINEAR
from lupi.methods.registry import METHODS

# As stored results name them, in `scores`.
YOUR_MODEL, SPLIT_TARGET = "your model", "the Privileged estimator"
ORDINARY = (LINEAR, BOOSTING, YOUR_MODEL)
TITLES = {LINEAR: "the linear model", SPLIT_TARGET: "a blend of linear and tree models"}
# What a model was given, as the audit's results and format 1 of its JSON spell it.
GIVEN = {NONE: "x", REAL: "z in training", SEES_XZ: SEES_XZ, SEES_Z: SEES_Z} | {
    name: placebo.label for name, placebo in PLACEBOS.items()
}

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|key)$|^index$)|[a-z]I[dD]$")


class Caution(str):
    """A note that may make the scores meaningless, and so heads the report."""


def cautions(notes: list[str]) -> tuple[str, ...]:
    return tuple(str(note) for note in notes if isinstance(note, Caution))


def label(arm: Arm) -> str:
    name, given = arm
    if name in (*ORDINARY, SPLIT_TARGET) and given in (SEES_XZ, SEES_Z):
        return f"{TITLES.get(name, name)} on {given.removesuffix(' at prediction')}"
    title = METHODS[name].title if name in METHODS else TITLES.get(name, name)
    if given == REAL:
        return f"{title} with z" if name == SPLIT_TARGET else title
    return f"{title} without z" if given == NONE else f"{title} with {GIVEN[given]}"


def spelled(cell: object) -> str:
    """Return a value as its owner would write it: a whole number has no ".0"."""
    return cell if isinstance(cell, str) else str(cell).removesuffix(".0")
