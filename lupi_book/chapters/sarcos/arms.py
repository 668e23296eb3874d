"""The arms of the chapter's studies, and how they are drawn."""

from lupi_book.chapters.sarcos import STUDIES
from lupi_book.shared.distillation.arms import DISTILLATION, DISTILLATION_LOOKS
from lupi_book.site.looks import GREY, Look

ARMS = dict.fromkeys(STUDIES, DISTILLATION)
LOOKS = {
    **DISTILLATION_LOOKS,
    "predict_zero": Look("predicting 0", GREY, ":"),
}
