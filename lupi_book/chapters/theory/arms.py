"""The arms of the chapter's studies, and how they are drawn."""

from lupi.evaluation.placebos import NONE, REAL
from lupi_book.runs.arms import SHUFFLED, all_given, one_method
from lupi_book.shared.sharing_arms import DROPOUT, SHARING_LOOKS
from lupi_book.site.looks import WINE, Look

BOUND = {
    **one_method(DROPOUT, dropout=REAL, dropout_shuffled=SHUFFLED),
    **all_given(NONE, dropout_fixed="dropout of fixed variance", no_pi=DROPOUT),
}
ARMS = {
    "oracle-slacks": one_method("SVM with told slacks", no_pi=NONE, shuffled=SHUFFLED, oracle=REAL),
    "lambert-bound": BOUND,
    "collier-conditions": {
        **one_method("full marginalisation", no_pi=NONE, marginalised=REAL, shuffled=SHUFFLED),
        **one_method("marginalisation over an estimated z", estimated=REAL),
    },
}
LOOKS = {
    **SHARING_LOOKS,
    "dropout_fixed": Look("dropout, fixed variance", WINE, "-."),
}
