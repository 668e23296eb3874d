"""Appendix A, checked"""

STUDIES = {
    "appendix-a": "Provodin's Appendix A",
}
