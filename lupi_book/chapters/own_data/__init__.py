"""Audit your own data"""

STUDIES = {
    "audit-errors": "the audit's error rates (our own)",
    "audit-decisions": "how often the audit's decision is right (our own)",
    "audit-coverage": "how often the audit's intervals hold, with groups and time (our own)",
    "compare-coverage": "the same for the intervals of `lupi.compare` (our own)",
}
EXTRAS = ("torch",)
