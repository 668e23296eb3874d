"""The regression run: repeat slices of a record, and compare run with run."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from lupi.errors import LupiError
from lupi_book.runs.batches import compute
from lupi_book.runs.results import Result
from lupi_book.runs.study import Check, S, Study, by_name

# A recorded value below this, such as an error of exactly 0, is compared on this scale.
SMALLEST = 1e-6


class DisagreementError(LupiError):
    """The code no longer gives what the record holds."""


class Agreement(NamedTuple):
    """How many runs were repeated, and their largest relative difference from the record."""

    runs: int
    difference: float


def require_current(study: Study[S], record: Result) -> None:
    """Raise if the record was made with other settings or data than the study has now."""
    stored = {**record.provenance["settings"], **record.provenance["data"]}
    files = {name: file.sha256 for name, file in by_name(study.files(study.settings)).items()}
    current = {**study.settings.model_dump(mode="json"), **files}
    # A setting that is newer than the record takes its default, and the re-check tests that.
    stored = {**study.settings.model_dump(mode="json"), **stored}
    if changed := sorted(
        name for name in stored | current if stored.get(name) != current.get(name)
    ):
        raise DisagreementError(
            f"The record of {study.name} is stale: {', '.join(changed)} changed. "
            f"Make it again with `lupi run {study.name} --record`."
        )


def recheck(study: Study[S], record: Result, device: str) -> Agreement:
    """Rerun the study's slices; raise unless they agree with `record` and cover all its arms."""
    require_current(study, record)
    runs = pd.concat([compare(study, check, record, device) for check in study.checks])
    if unmet := sorted(set(record.table["arm"]) - set(runs["arm"])):
        raise DisagreementError(
            f"The record of {study.name} has arms that no check repeats: {', '.join(unmet)}."
        )
    largest = float(runs.pop("difference").max())
    return Agreement(len(runs.drop_duplicates()), largest)


def compare(study: Study[S], check: Check, record: Result, device: str) -> pd.DataFrame:
    """Run one slice again; raise unless it agrees. Return each run's keys and its difference."""
    settings = study.settings.override(check.overrides)
    batches = compute(study, settings, study.cells(settings), device)
    fresh = pd.DataFrame([row for batch in batches for row in batch["rows"]])
    runs = fresh[list(check.keys)]
    recorded = runs.merge(record.table, how="left", validate="one_to_one")
    by_column = pd.DataFrame(
        {
            name: _relative(fresh[name], recorded[name], check.scales.get(name, SMALLEST))
            for name in check.columns
        }
    )
    # An arm may lack some columns, but a run with no value to compare has not agreed.
    difference = by_column.max(axis=1).fillna(np.inf)
    if (failed := difference > check.tolerance).any():
        worst = int(difference.argmax())
        where = ", ".join(f"{key}={value}" for key, value in runs.iloc[worst].dropna().items())
        raise DisagreementError(
            f"{failed.sum()} of {len(runs)} repeated runs of {study.name} differ from the record "
            f"by more than {check.tolerance:g} (relative). The worst, by {difference.max():.2g} in "
            f"{by_column.iloc[worst].fillna(0).idxmax()}: {where}."
        )
    return runs.assign(difference=difference)


def _relative(fresh: pd.Series, recorded: pd.Series, scale: float) -> pd.Series:
    """Return infinity where only one has a value or their texts differ, and NaN where none has."""
    if is_numeric_dtype(fresh) and is_numeric_dtype(recorded):
        relative = (fresh - recorded).abs() / recorded.abs().clip(lower=scale)
    else:
        relative = pd.Series(np.where(fresh == recorded, 0, np.inf))
    return relative.fillna(np.inf).where(fresh.notna() | recorded.notna())
