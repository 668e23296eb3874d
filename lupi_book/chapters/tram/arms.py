"""The arms of the chapter's studies, and how they are drawn."""

from lupi_book.chapters.tram import STUDIES
from lupi_book.shared.sharing_arms import SHARING, SHARING_LOOKS
from lupi_book.site.looks import ORANGE, WINE, Look

ARMS = dict.fromkeys(STUDIES, SHARING)
LOOKS = {
    **SHARING_LOOKS,
    "pi_head_at_0_shuffled": Look("PI head at z = 0, shuffled z", ORANGE, "--"),
    "auxiliary": Look("auxiliary task", WINE),
    "auxiliary_shuffled": Look("auxiliary task, shuffled z", WINE, "--"),
}
