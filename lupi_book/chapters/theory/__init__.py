"""What theory promises"""

STUDIES = {
    "oracle-slacks": "the rate with oracle slacks, in Provodin's section 3",
    "lambert-bound": "Lambert's bound, in Provodin's section 3",
    "collier-conditions": "Collier's two conditions, in Provodin's section 3",
}
EXTRAS = ("torch",)
