"""The arms of the chapter's studies, and how they are drawn."""

from lupi.evaluation.placebos import NONE, REAL
from lupi_book.runs.arms import COPY_OF_X, NOISE, all_given, one_method
from lupi_book.shared.sharing_arms import SHARING_LOOKS

ARMS = {
    "appendix-a": {
        **one_method("distillation", no_pi=NONE, student=REAL, self=COPY_OF_X, shuffled=NOISE),
        **all_given(NONE, wishart="trace of the inverse Gram matrix"),
        **all_given(
            REAL,
            student_labelled="distillation on the labelled rows",
            marginalised="full marginalisation",
            appendix="the term that the appendix keeps",
            dropped="the term that it drops",
            cross="their cross term",
        ),
    },
}
LOOKS = SHARING_LOOKS
