"""How an arm is drawn. An arm that two chapters have looks the same in both."""

from collections.abc import Mapping
from typing import NamedTuple

# Okabe and Ito's palette and one darker red, for colour-blind readers.
BLACK, GREY, BLUE, SKY, GREEN = "#000000", "#999999", "#0072B2", "#56B4E9", "#009E73"
ORANGE, RED, PINK, WINE = "#E69F00", "#D55E00", "#CC79A7", "#882255"


class Look(NamedTuple):
    """Placebos are dashed, and a variant shares the colour of the arm that it varies."""

    label: str
    colour: str
    line: str = "-"


Looks = Mapping[str, Look]
COMMON = {
    "no_pi": Look("no-PI", BLACK),
    "teacher": Look("teacher on z", ORANGE),
    "student": Look("student", BLUE),
    "self": Look("self-distillation", GREEN, "--"),
    "shuffled": Look("shuffled z", PINK, "--"),
}


def only(looks: Looks, *arms: str) -> dict[str, Look]:
    return {arm: looks[arm] for arm in arms}
