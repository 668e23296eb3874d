"""The arms of the chapter's studies, and how they are drawn."""

from lupi.evaluation.placebos import NONE, REAL
from lupi_book.runs.arms import COPY_OF_X, SHUFFLED, all_given, one_method
from lupi_book.shared.svm.arms import FINE_SVM, SVM, SVM_LOOKS, SVM_PLUS
from lupi_book.site.looks import GREEN, ORANGE, PINK, RED, SKY, Look

MARGIN_TRANSFER = "margin transfer"
WEIGHTED_SVM = {
    **all_given(NONE, svm=SVM, svm_fine=FINE_SVM),
    **one_method(MARGIN_TRANSFER, margin=REAL, margin_shuffled=SHUFFLED),
    **one_method("costs by flag", flags=REAL, flags_shuffled=SHUFFLED),
    **one_method(SVM_PLUS, svm_plus=REAL, plus_shuffled=SHUFFLED),
}
LEARNT_WEIGHTS = {
    **all_given(NONE, svm_gaussian="Gaussian SVM", svm=SVM),
    **one_method(SVM_PLUS, svm_plus=REAL),
    **one_method("learnt weights", weights=REAL, weights_shuffled=SHUFFLED, weights_self=COPY_OF_X),
    **one_method("SVM+ on y·z", plus_agreement=REAL),
    **one_method(MARGIN_TRANSFER, margin=REAL, margin_self=COPY_OF_X),
}
ARMS = {
    "svm-equivalence": one_method(
        "SVM weighted by the multipliers of SVM+", multipliers=REAL, multipliers_shuffled=SHUFFLED
    ),
    "weighted-svm": WEIGHTED_SVM,
    "learnt-weights": LEARNT_WEIGHTS,
}
LOOKS = {
    **SVM_LOOKS,
    "plus_agreement": Look("SVM+, told y·z", SKY, "-."),
    "svm_gaussian": Look("SVM with a Gaussian kernel", RED),
    "weights": Look("weights learnt from z", ORANGE),
    "weights_shuffled": Look("weights learnt from shuffled z", PINK, "--"),
    "weights_self": Look("weights learnt from x", GREEN, "--"),
    "flags": Look("costs by flag", ORANGE),
    "flags_shuffled": Look("costs by shuffled flag", ORANGE, "--"),
    "margin": Look("margin transfer", GREEN),
    "margin_shuffled": Look("margin transfer, shuffled z", GREEN, "--"),
    "margin_self": Look("margin transfer, teacher on x", GREEN, ":"),
}
