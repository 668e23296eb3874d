"""SVM+"""

STUDIES = {
    "svm-plus": "Momeni's Figures 1 to 3",
    "svm-plus-grid": "the sensitivity of SVM+ to C and γ, in Momeni's section II-A",
    "svm-plus-digits": "Vapnik and Vashist's digits with poetic descriptions",
}
EXTRAS = ("reference",)
