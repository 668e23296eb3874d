"""A study's table for a few settings, with nothing written to disk."""

import numpy as np
import pandas as pd

from lupi_book.contents import load_study
from lupi_book.runs.batches import compute


def table_of(name, **changes):
    study = load_study(name)
    settings = study.settings.override(changes)
    batches = compute(study, settings, study.cells(settings), "cpu")
    return pd.DataFrame([row for batch in batches for row in batch["rows"]])


WINE = {"tasks": ["wine"], "seeds": 1}


def arms_moved_by_z_quality(name, column="hinge", **changes):
    true, worse = (table_of(name, **changes, z_quality=quality) for quality in (1, 0.5))
    return set(true["arm"][~np.isclose(true[column], worse[column], rtol=1e-9)])
