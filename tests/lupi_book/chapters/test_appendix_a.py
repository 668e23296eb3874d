"""The chapter's rules on made-up records, and the breakages that its re-check must notice."""

from tests.breakages.detectors import Recheck
from tests.lupi_book.made_up_records import like, scaled

MODEL = ("n", "m", "dz", "v")
MADE_UP = {
    "appendix-a-ols": (
        [scaled("arm == 'no_pi'", "error", 1.01)],
        [scaled("arm == 'no_pi' and n == 400", "error", 1.1)],
    ),
    "appendix-a-distillation-worse": (
        [like("student_labelled", "appendix", "error", MODEL)],
        [like("student_labelled", "no_pi", "error", MODEL, times=0.99)],
    ),
    "semi-supervised-gain": (
        [like("student", "no_pi", "error", MODEL, times=0.9)],
        [like("student", "no_pi", "error", MODEL, times=1.1)],
    ),
}
NOTICED_BY = {
    Recheck("appendix-a"): [
        "shrink-least-squares",
        "leak-z-to-noise",
        "leak-z-to-linear-self",
    ],
}
