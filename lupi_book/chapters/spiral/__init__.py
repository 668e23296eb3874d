"""The spiral"""

STUDIES = {
    "spiral": "Momeni's Figures 6 to 10",
}
EXTRAS = ("torch",)
