"""The arms of the chapter's studies, and how they are drawn."""

from lupi.evaluation.placebos import NONE, REAL
from lupi_book.runs.arms import CONSTANT, SHUFFLED, all_given, one_method
from lupi_book.shared.sharing_arms import SHARING_LOOKS, TRAM
from lupi_book.site.looks import BLACK, GREEN, GREY, ORANGE, PINK, RED, SKY, Look

CROWD_REGRESSIONS = {
    **one_method(
        "model of the workers",
        linear=NONE,
        workers=REAL,
        workers_shuffled=SHUFFLED,
        workers_as_one=CONSTANT,
    ),
    **all_given(
        NONE,
        linear_vote="logistic regression on the majority vote",
        linear_balanced="logistic regression with balanced classes",
        linear_gold="logistic regression on the gold labels",
    ),
}
CROWDS = {
    **one_method(TRAM, no_pi=NONE, tram=REAL, tram_zeros=CONSTANT, tram_shuffled=SHUFFLED),
    **one_method("TRAM with a tower for z", tower=REAL, tower_shuffled=SHUFFLED),
    **all_given(NONE, vote="network on the majority vote", gold="network on the gold labels"),
    **CROWD_REGRESSIONS,
}
ARMS = {
    "crowds": CROWDS,
    "crowds-pooled": all_given(REAL, pooled="model of the workers, drawn toward the crowd"),
}
LOOKS = {
    **SHARING_LOOKS,
    "tower": Look("TRAM with a tower", SKY, "-."),
    "tower_shuffled": Look("tower, shuffled z", PINK, ":"),
    "vote": Look("majority vote", RED),
    "gold": Look("gold labels", ORANGE),
    "linear": Look("all labels as rows", BLACK),
    "workers": Look("model of the workers", GREEN),
    "pooled": Look("workers, pooled", GREEN, "-."),
    "workers_shuffled": Look("workers shuffled", PINK, "--"),
    "workers_as_one": Look("all workers as one", GREY, "--"),
    "linear_vote": Look("majority vote", RED),
    "linear_balanced": Look("all labels, classes balanced", BLACK, ":"),
    "linear_gold": Look("gold labels", ORANGE),
}
