"""The arms of the chapter's studies, and how they are drawn."""

from lupi.evaluation.placebos import REAL, Arm
from lupi.methods.registry import METHODS
from lupi_book.runs.arms import COPY_OF_X, SHUFFLED, all_given
from lupi_book.site.looks import COMMON

ARMS = {
    "audit-errors": {name: Arm(method.title, REAL) for name, method in METHODS.items()},
    "audit-decisions": {
        "real-z": Arm("the decision", REAL),
        "shuffled-z": Arm("the decision", SHUFFLED),
        "z-from-x": Arm("the decision, on random sums of x", COPY_OF_X),
    },
    "audit-coverage": all_given(REAL, audit="the audit's interval", plain="Nadeau and Bengio's")
    | {"audit, long table": Arm("the audit's interval, on ten times the rows", REAL)},
    "compare-coverage": all_given(REAL, compare="the interval of compare", plain="Student's t"),
}
LOOKS = COMMON
