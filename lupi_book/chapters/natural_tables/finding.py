"""What the chapter gives to the front page."""

import pandas as pd

from lupi_book.chapters.natural_tables.figures import MANY
from lupi_book.chapters.natural_tables.gains import at, over_strongest_control
from lupi_book.chapters.natural_tables.split_target_figures import SPLIT, TWIN
from lupi_book.chapters.natural_tables.tables import HELD_OUT, QUANTITIES
from lupi_book.site.findings import Finding


def _text(table: pd.DataFrame) -> str:
    def over_twin(labels: int, unlabelled: int) -> "pd.Series[float]":
        return at(table, labels, unlabelled).by_part(SPLIT, TWIN).mean()

    few, left = over_twin(100, MANY), over_strongest_control(at(table, 100, MANY), SPLIT)
    classes, quantities, new = few.drop(list(QUANTITIES)), few[list(QUANTITIES)], list(HELD_OUT)
    return (
        "**On natural tables, z pays where labels are few and many unlabelled rows have z.** With "
        f"100 labels, our split target is {classes.mean():.1f} points of AUC above its twin on "
        f"{len(classes)} tables, and {quantities.mean():.1f} of R² on {len(quantities)}. Over each "
        f"table's strongest control it gains {left.mean():.1f} on average, and "
        f"{left[new].mean():.1f} on the five that had no part in its design. Its mean gain over "
        f"the twin falls from {few.mean():.1f} to {over_twin(1000, MANY).mean():.1f} with 1,000 "
        f"labels, and to {over_twin(100, 0).mean():.1f} with no unlabelled rows."
    )


FINDINGS = [
    Finding(
        _text,
        ["natural-tables"],
        "The benchmark",
        "Lopez-Paz et al. found this pattern on images, and Yang et al. derived it; the benchmark "
        "is ours, and Xia and Wainwright's pseudo-labels do about as well on it.",
        in_readme=True,
    ),
]
