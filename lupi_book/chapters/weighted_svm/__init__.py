"""Weighted SVMs"""

STUDIES = {
    "svm-equivalence": "Lapin's equivalence, in Momeni's section I-C",
    "weighted-svm": "Momeni's Figures 4 and 5, and margin transfer",
    "learnt-weights": "Lapin's weights that no SVM+ can match, in Momeni's section I-C",
}
