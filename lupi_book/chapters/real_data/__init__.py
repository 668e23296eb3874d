"""Real data"""

STUDIES = {
    "real-data": "Provodin's Table 2 and Figure 4",
}
EXTRAS = ("torch",)
