"""The arms of the chapter's studies, and how they are drawn."""

from lupi.evaluation.placebos import NONE, REAL
from lupi_book.runs.arms import NOISE, SHUFFLED, all_given, one_method
from lupi_book.shared.svm.arms import FINE_SVM, SVM, SVM_LOOKS, SVM_PLUS
from lupi_book.site.looks import BLACK, GREY, PINK, RED, SKY, Look

HARD_MARGIN = "hard-margin SVM"
SVM_PLUS_CURVES = {
    **all_given(
        NONE, svm=SVM, svm_released_grid="SVM on the released grid", hard_margin=HARD_MARGIN
    ),
    **one_method(SVM_PLUS, svm_plus=REAL, plus_shuffled=SHUFFLED, plus_random=NOISE),
}
SVM_PLUS_GRID = {
    **one_method(SVM_PLUS, svm_plus=REAL, plus_shuffled=SHUFFLED),
    **all_given(NONE, hard_margin=HARD_MARGIN, svm=SVM),
}
DIGITS = {
    **all_given(NONE, svm=SVM, svm_fine=FINE_SVM),
    **all_given(REAL, svm_plus=SVM_PLUS, plus_ying_yang="SVM+ on the second description"),
    **one_method(SVM_PLUS, plus_shuffled=SHUFFLED, plus_random=NOISE),
}
ARMS = {
    "svm-plus": SVM_PLUS_CURVES,
    "svm-plus-grid": SVM_PLUS_GRID,
    "svm-plus-digits": DIGITS,
}
LOOKS = {
    **SVM_LOOKS,
    "hard_margin": Look("hard-margin SVM, as released", RED),
    "svm_released_grid": Look("soft margin, the released 4 values of C", BLACK, "-."),
    "plus_shuffled": Look("SVM+, shuffled z", PINK, "--"),
    "plus_random": Look("SVM+, random z", GREY, "--"),
    "plus_ying_yang": Look("SVM+, second description", SKY, "-."),
}
