"""The arms of the chapter's studies, and how they are drawn."""

from lupi.evaluation.placebos import NONE, REAL
from lupi_book.runs.arms import CONSTANT, SHUFFLED, all_given, one_method
from lupi_book.site.looks import BLACK, BLUE, COMMON, GREY, ORANGE, PINK, SKY, Look

ARMS = {
    "spiral": {
        **one_method(
            "probability weights", no_pi=NONE, probability=REAL, probability_shuffled=SHUFFLED
        ),
        **one_method("logit weights", logit=REAL, logit_shuffled=SHUFFLED, constant=CONSTANT),
        **one_method("logit weights over their mean", logit_normalised=REAL),
        **all_given(NONE, weak_penalty="network with a quarter of the penalty"),
    },
}
LOOKS = {
    **COMMON,
    "probability": Look("probability (the text)", ORANGE),
    "probability_shuffled": Look("probability, shuffled", ORANGE, "--"),
    "logit": Look("largest logit (the notebook)", BLUE),
    "logit_shuffled": Look("largest logit, shuffled", PINK, "--"),
    "logit_normalised": Look("largest logit over its mean", SKY, "-."),
    "constant": Look("the mean logit for every row", GREY, "--"),
    "weak_penalty": Look("no-PI, a quarter of the penalty", BLACK, ":"),
}
