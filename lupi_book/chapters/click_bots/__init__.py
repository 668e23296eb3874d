"""Click bots"""

STUDIES = {
    "click-bots": "Provodin's Figures 6 and 7",
    "click-bots-penalty": "the networks of `click-bots`, likewise (our own)",
}
EXTRAS = ("torch",)
