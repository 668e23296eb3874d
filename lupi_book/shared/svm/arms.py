"""The SVMs that several chapters have, and how they are drawn."""

from lupi_book.site.looks import BLACK, BLUE, Look

SVM, FINE_SVM, SVM_PLUS = "SVM", "SVM on a finer grid", "SVM+"
SVM_LOOKS = {
    "svm": Look("soft-margin SVM", BLACK),
    "svm_fine": Look("soft-margin SVM, finer grid", BLACK, ":"),
    "svm_plus": Look("SVM+", BLUE),
}
