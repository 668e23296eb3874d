"""SARCOS: an error that rewards predicting nothing"""

STUDIES = {
    "sarcos": "Lopez-Paz's SARCOS grid and Provodin's Figure 5",
}
EXTRAS = ("torch",)
