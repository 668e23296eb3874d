"""MNIST: a head start, and what it costs"""

STUDIES = {
    "mnist": "Provodin's Figure 1",
    "mnist-sweep": "Lopez-Paz's temperature and imitation sweep on MNIST",
}
EXTRAS = ("torch",)
