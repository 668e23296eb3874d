"""The arms of the chapter's studies, and how they are drawn."""

from lupi_book.chapters.mnist import STUDIES
from lupi_book.shared.distillation.arms import DISTILLATION, DISTILLATION_LOOKS
from lupi_book.site.looks import BLACK, GREEN, ORANGE, Look

ARMS = dict.fromkeys(STUDIES, DISTILLATION)
LOOKS = {
    **DISTILLATION_LOOKS,
    "no_pi_fast": Look("no-PI, 10 × the rate", BLACK, ":"),
    "teacher_legacy": Look("teacher on z, ε outside the root", ORANGE, ":"),
    "self_fast": Look("self-distillation, faster teacher", GREEN, ":"),
}
