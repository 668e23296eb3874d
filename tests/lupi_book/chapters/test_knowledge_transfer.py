"""The chapter's rules on made-up records, and the breakages that its re-check must notice."""

from lupi_book.chapters.knowledge_transfer import claims
from lupi_book.chapters.knowledge_transfer.studies import knowledge_transfer
from tests.breakages.detectors import Recheck
from tests.breakages.patching import function
from tests.lupi_book.made_up_records import leads_the_svm

TRANSFER_CONTROLS = sorted(set().union(*claims.CONTROLS.values()))
MADE_UP = {
    "kernel-knowledge-transfer": leads_the_svm(["transfer", "frames"], TRANSFER_CONTROLS),
}
BREAKAGES = {
    "transfer-columns-for-frames": function(
        knowledge_transfer.with_frames,
        lambda _, *given, **named: knowledge_transfer.with_regressions(*given, **named),
    ),
}
NOTICED_BY = {
    Recheck("knowledge-transfer"): [
        "shrink-the-regressions",
        "leak-z-to-shuffled",
        "leak-z-to-noise",
        "leak-z-to-copy-of-x",
        "transfer-columns-for-frames",
    ],
}
