"""The arms of networks that share weights, and how they are drawn."""

from lupi.evaluation.placebos import NONE, REAL
from lupi_book.runs.arms import CONSTANT, SHUFFLED, all_given, one_method
from lupi_book.site.looks import BLUE, COMMON, GREEN, GREY, ORANGE, PINK, RED, SKY, WINE, Look

TRAM, DROPOUT, AUXILIARY = "TRAM", "heteroscedastic dropout", "auxiliary task"
SHARING = {
    **one_method(TRAM, no_pi=NONE, tram=REAL, tram_zeros=CONSTANT, tram_shuffled=SHUFFLED),
    **one_method(DROPOUT, dropout=REAL, dropout_shuffled=SHUFFLED),
    **one_method(AUXILIARY, auxiliary=REAL, auxiliary_shuffled=SHUFFLED),
    **one_method("TRAM's PI head at z = 0", pi_head_at_0=REAL, pi_head_at_0_shuffled=SHUFFLED),
    **all_given(
        REAL, marginalised="full marginalisation", uncorrupted="network on rows with z = 0"
    ),
}
SHARING_LOOKS = {
    **COMMON,
    "tram": Look("TRAM", BLUE),
    "tram_zeros": Look("TRAM zeros", GREY, "--"),
    "tram_shuffled": Look("TRAM, shuffled z", PINK, "--"),
    "uncorrupted": Look("uncorrupted rows only", GREEN),
    "pi_head_at_0": Look("PI head at z = 0", ORANGE),
    "marginalised": Look("full marginalisation", SKY),
    "dropout": Look("heteroscedastic dropout", RED),
    "dropout_shuffled": Look("dropout, shuffled z", RED, "--"),
    "pi_head_at_0_shuffled": Look("PI head at z = 0, shuffled z", ORANGE, "--"),
    "auxiliary": Look("auxiliary task", WINE),
    "auxiliary_shuffled": Look("auxiliary task, shuffled z", WINE, "--"),
}
