"""Natural tables"""

STUDIES = {
    "natural-tables": "the benchmark of tables whose z is privileged by nature (our own)",
    "split-target-families": "the split target on generated tables that could trip it (our own)",
    "split-target-rivals": "the split target beside boosting, where labels are many (our own)",
}
EXTRAS = ("torch", "rivals")
