"""Knowledge transfer."""

from collections.abc import Mapping

import matplotlib.pyplot as plt

from lupi.evaluation.evidence import Interval
from lupi_book.chapters.knowledge_transfer.arms import LOOKS
from lupi_book.shared.svm.tables import NAMES
from lupi_book.site import plots
from lupi_book.site.looks import only
from lupi_book.site.own_run import Axis, OwnRun

OWN_RUNS = [
    OwnRun(
        study="knowledge-transfer",
        small={"tasks": ["wine"], "sizes": [45, 70], "seeds": 6},
        shows="Test error against the number of training rows.",
        column="error",
        measure="test error",
        arms=only(LOOKS, "svm", "transfer", "transfer_shuffled", "svm_linear", "svm_xz"),
        contrast=("svm", "transfer"),
        against=Axis("n", "training rows", log=False),
        panels="task",
        panel_title=NAMES.__getitem__,
    )
]
LOWEST_LEAD = -0.04


def draw_leads(leads: Mapping[str, Mapping[str, Interval]]) -> None:
    _, axes = plt.subplots(1, 3, sharey=True, sharex=True, figsize=(7.5, 3.4))
    plots.forests(
        axes, {NAMES[task]: arms for task, arms in leads.items()}, "lead over the SVM", LOOKS
    )
    for ax, arms in zip(axes, leads.values(), strict=True):
        ax.set_xlim(LOWEST_LEAD, 0.07)
        for row, lead in enumerate(arms.values()):
            if lead.mean < LOWEST_LEAD:
                label = f"← −{-lead.mean:.2f}"
                ax.text(LOWEST_LEAD + 0.001, row, label, va="center", fontsize="small")
    plt.show()
