"""Distillation on synthetic data"""

STUDIES = {
    "synthetic": "Provodin's Tables 1 and 3",
    "synthetic-original": "Lopez-Paz's four synthetic experiments",
    "sparse-teacher": "an L1-penalised teacher on x and z, on the rows of `synthetic` (our own)",
    "causal-direction": "Lopez-Paz's section 4.3",
}
EXTRAS = ("torch",)
