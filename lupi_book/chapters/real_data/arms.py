"""The arms of the chapter's studies, and how they are drawn."""

from lupi.evaluation.placebos import NONE, REAL
from lupi_book.runs.arms import CONSTANT, COPY_OF_X, all_given, one_method
from lupi_book.shared.distillation.arms import DISTILLATION_LOOKS, TEACHER_XZ
from lupi_book.shared.sharing_arms import SHARING_LOOKS, TRAM
from lupi_book.site.looks import BLUE, GREY, RED, WINE, Look

REAL_DATA = {
    **one_method("distillation", no_pi=NONE, student=REAL, self=COPY_OF_X),
    **one_method(TRAM, tram=REAL, tram_zeros=CONSTANT),
    **all_given(
        REAL,
        teacher=TEACHER_XZ,
        probe="distillation from a barely trained teacher",
        tram_deep_head="TRAM with a hidden layer in its head",
        tram_linear_head="TRAM with a converged linear head",
        boosting_xz="gradient boosting that sees z at prediction",
        through_z="gradient boosting toward a model of z",
    ),
    **all_given(
        NONE,
        majority="majority class",
        boosting="gradient boosting",
        lookup="lookup table",
        lookup_on_test="lookup table of the test rows",
    ),
}
ARMS = {
    "real-data": REAL_DATA,
}
LOOKS = {
    **DISTILLATION_LOOKS,
    **SHARING_LOOKS,
    "tram_linear_head": Look("TRAM, converged linear head", BLUE, "-."),
    "tram_deep_head": Look("TRAM, head with a hidden layer", BLUE, ":"),
    "majority": Look("majority class", GREY, ":"),
    "boosting_xz": Look("gradient boosting on (x, z)", RED, "-."),
    "through_z": Look("x → z → y alone", WINE),
    "lookup": Look("lookup table", WINE),
    "lookup_on_test": Look("lookup table of the test rows", WINE, ":"),
}
