"""The arms of the chapter's studies, and how they are drawn."""

from lupi_book.chapters.synthetic import STUDIES
from lupi_book.shared.distillation.arms import DISTILLATION, DISTILLATION_LOOKS
from lupi_book.site.looks import GREEN, PINK, RED, Look

ARMS = dict.fromkeys(STUDIES, DISTILLATION)
LOOKS = {
    **DISTILLATION_LOOKS,
    "self_sparse": Look("student of an L1 teacher on x", GREEN, ":"),
    "shuffled_sparse": Look("the same, with z shuffled", PINK, ":"),
    "logistic_l1": Look("L1 logistic regression on x", RED, "-."),
}
