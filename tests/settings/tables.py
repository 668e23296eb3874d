"""A study's table for a few settings, with nothing written to disk."""

import pandas as pd

from lupi.replication.runs.batches import compute
from lupi.replication.studies import load_study


def table_of(name, **changes):
    study = load_study(name)
    settings = study.settings.override(changes)
    batches = compute(study, settings, study.cells(settings), "cpu")
    return pd.DataFrame([row for batch in batches for row in batch["rows"]])
