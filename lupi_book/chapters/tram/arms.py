"""The arms of the chapter's studies, and how they are drawn."""

from lupi_book.chapters.tram import STUDIES
from lupi_book.shared.sharing_arms import SHARING, SHARING_LOOKS

ARMS = dict.fromkeys(STUDIES, SHARING)
LOOKS = SHARING_LOOKS
