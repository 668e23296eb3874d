"""The arms of the chapter's studies, and how they are drawn."""

from lupi.evaluation.placebos import NONE, REAL
from lupi_book.runs.arms import CONSTANT, COPY_OF_X, SHUFFLED, all_given, one_method
from lupi_book.site.looks import COMMON

THREE_TEACHERS = {
    **one_method(
        "distillation",
        no_pi=NONE,
        student=REAL,
        shuffled=SHUFFLED,
        constant=CONSTANT,
        self=COPY_OF_X,
    ),
    **one_method("teacher", teacher=REAL),
    **all_given(NONE, ceiling="best rule on x"),
}
ARMS = {
    "three-teachers": THREE_TEACHERS,
}
LOOKS = COMMON
