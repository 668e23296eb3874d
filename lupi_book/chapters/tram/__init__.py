"""TRAM and TRAM zeros"""

STUDIES = {
    "tram": "Provodin's Figures 2 and 3",
    "tram-penalty": "the networks of `tram`, under heads with other penalties (our own)",
}
EXTRAS = ("torch",)
