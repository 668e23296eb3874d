"""The arms of the chapter's studies, and how they are drawn."""

from lupi.evaluation.placebos import NONE, REAL
from lupi_book.runs.arms import COPY_OF_X, NOISE, SHUFFLED, all_given, one_method
from lupi_book.shared.svm.arms import SVM, SVM_LOOKS
from lupi_book.site.looks import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, Look

KNOWLEDGE_TRANSFER = {
    **all_given(NONE, svm=SVM, svm_linear="linear SVM"),
    **one_method("SVM that sees z at prediction", svm_xz=REAL),
    **one_method(
        "transfer of columns",
        transfer=REAL,
        transfer_shuffled=SHUFFLED,
        transfer_random=NOISE,
        transfer_self=COPY_OF_X,
    ),
    **one_method("transfer of frames", frames=REAL, frames_shuffled=SHUFFLED),
}
ARMS = {
    "knowledge-transfer": KNOWLEDGE_TRANSFER,
}
LOOKS = {
    **SVM_LOOKS,
    "svm_linear": Look("linear SVM on x", RED, "-."),
    "svm_xz": Look("SVM that sees z at prediction", ORANGE, "-."),
    "transfer": Look("transfer of z's columns", BLUE),
    "transfer_shuffled": Look("columns, shuffled z", PINK, "--"),
    "transfer_random": Look("columns, random z", GREY, "--"),
    "transfer_self": Look("columns, x in place of z", GREEN, "--"),
    "frames": Look("transfer of frames", SKY, "-."),
    "frames_shuffled": Look("frames, shuffled z", PINK, ":"),
}
