"""The arms of the chapter's studies, and how they are drawn."""

from lupi.evaluation.placebos import NONE, REAL, Arm
from lupi_book.runs.arms import COPY_OF_X, SHUFFLED, all_given, one_method
from lupi_book.shared.distillation.arms import DISTILLATION_LOOKS
from lupi_book.site.looks import RED, Look

GAIN_CONTROLS = {
    **one_method("distillation from z", student_z=REAL, shuffled_z=SHUFFLED),
    **one_method("distillation from an L1 teacher", student_sparse=REAL, shuffled_sparse=SHUFFLED),
    **all_given(NONE, self_training="self-training"),
    **{
        f"components_{n}": Arm(f"first {n} of the principal components", NONE) for n in range(1, 51)
    },
}
ARMS = {
    "gain-maps": {
        **one_method("distillation", no_pi=NONE, student=REAL, shuffled=SHUFFLED, self=COPY_OF_X),
        **all_given(
            NONE,
            logistic_l2="L2 logistic regression",
            logistic_strong="strongly penalised logistic regression",
            boosting="gradient boosting",
        ),
    },
    "gain-controls": GAIN_CONTROLS,
}
LOOKS = {
    **DISTILLATION_LOOKS,
    "best_on_x": Look("best model of x", RED),
}
