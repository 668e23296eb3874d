"""The chapter's rules on made-up records, and the breakages that its re-check must notice."""

from tests.breakages.detectors import Recheck
from tests.lupi_book.made_up_records import DISTANCE, faster_early, like, tram_leads

MADE_UP = {
    "click-bots-faster-early": faster_early(0.0001),
    "tram-classification": (
        [like("no_pi", "tram", DISTANCE, ["task", "n", "epochs"])],
        [like("tram", "uncorrupted", DISTANCE, ["task", "n", "epochs"])],
    ),
    "click-bots-sample-efficiency": ([tram_leads(0, [])], [tram_leads(0.005, [])]),
}
NOTICED_BY = {
    Recheck("click-bots"): [
        "hide-z-from-tram",
        "multiply-the-rate-by-ten",
        "leak-z-to-shuffled",
        "leak-z-to-constant",
    ],
    Recheck("click-bots-penalty"): ["ignore-the-heads-penalty", "leak-z-to-shuffled"],
}
