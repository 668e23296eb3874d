"""`lupi.benchmark`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from joblib import delayed
from sklearn.base import is_classifier, is_regressor

from lupi.datasets import registry
from lupi.errors import InputError, LupiError, look_up
from lupi.evaluation.arguments import check_count
from lupi.evaluation.calling import requires_z, takes_unlabelled, takes_z
from lupi.evaluation.fitting import ArmFitter
from lupi.evaluation.parallel import check_seed_and_jobs, in_parallel
from lupi_book.chapters.natural_tables import tables as natural
from lupi_book.chapters.natural_tables.gains import standings
from lupi_book.chapters.natural_tables.studies.natural_tables import STUDY, fitter_for
from lupi_book.runs.data import require_data
from lupi_book.runs.results import read_result
from lupi_book.runs.study import Cell, Row, grid

YOURS = "yours"


def benchmark(
    *estimators: Any,
    labels: int = 100,
    repeats: int = 5,
    tables: str | Sequence[str] | None = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Put your method beside ours on the tables whose z is privileged by nature.

    Only yours is fitted: with z, as its twin and with three placebos. The other rows come from the
    record of `natural-tables`, cut to the same tables and draws.

    Parameters
    ----------
    *estimators : a classifier, a regressor, or one of each
        Each has `fit(X, y, privileged=None)`, and gets standardised arrays with no gaps. It gets
        unlabelled rows too if its `allow_unlabelled` is true. The tables of a task that you give no
        estimator for are left out, for all methods.
    labels : 100, 300 or 1000
        The labelled rows. A table that has too few is left out.
    repeats : int, default 5
        The draws from each table, from 2 to 20.
    tables : list of str, optional
        Some of the eighteen.
    n_jobs : int, optional
        Processes, as in joblib.
    progress : bool, default True

    Returns
    -------
    DataFrame
        A row for each `method` and number of `unlabelled` rows; yours is called "yours". In points
        of AUC or R², `gain` is the mean over the best ordinary model, between `low` and `high`.
        `iqm` is the mean of the middle half of the runs, and `worst` the mean on the worst of the
        `tables`. `over_twin` and `over_placebo`, the closest one, are mean gains too.
        `extra_labels` is the median table's worth of the gain, and infinite beyond what was tried.
    """
    check_seed_and_jobs(0, n_jobs)
    check_count(repeats, "repeats", 2, STUDY.settings.seeds)
    if labels not in STUDY.settings.labels:
        raise InputError(f"labels must be one of {STUDY.settings.labels}, got {labels!r}.")
    suited = _by_table(estimators, tables, labels)
    require_data(registry.files(suited))
    cells = [
        cell
        for table in suited
        for cell in grid(
            table=[table],
            labels=[labels],
            unlabelled=STUDY.settings.unlabelled if all(map(takes_unlabelled, estimators)) else [0],
            seed=range(repeats),
        )
    ]
    tasks = (delayed(_rows)(suited[cell["table"]], cell, _fitter(cell)) for cell in cells)
    done = in_parallel(tasks, len(cells), n_jobs, "draw", "benchmark" if progress else None)
    record = read_result(STUDY.name).table
    same = record[record["table"].isin(suited) & (record["seed"] < repeats)]
    results = pd.concat([same, pd.DataFrame(row for rows in done for row in rows)])
    parts = [standings(results, labels, count) for count in STUDY.settings.unlabelled]
    return pd.concat(parts, ignore_index=True)


def _by_table(estimators: Sequence[Any], tables: Any, labels: int) -> dict[str, Any]:
    for each in estimators:
        if isinstance(each, type) or not hasattr(each, "__sklearn_tags__"):
            raise InputError(f"Give a scikit-learn estimator, as in MyEstimator(), not {each!r}.")
        if not takes_z(each) or requires_z(each):
            raise InputError(
                f"The `fit` of {type(each).__name__} must take `privileged=None`. Without z, it is "
                "its own twin."
            )
    by_task = {is_regressor(e): e for e in estimators if is_classifier(e) or is_regressor(e)}
    if not 0 < len(by_task) == len(estimators):
        raise InputError("Give a classifier, a regressor, or one of each.")
    named = natural.TABLES if tables is None else [tables] if isinstance(tables, str) else tables
    suited = {
        table: by_task[table in natural.QUANTITIES]
        for table in (look_up(name, natural.TABLES, "table") for name in named)
        if (table in natural.QUANTITIES) in by_task and labels <= natural.most_labels(table)
    }
    if not suited:
        raise InputError(f"None of those tables suits your estimator and has {labels:,} labels.")
    return suited


def _fitter(cell: Cell) -> ArmFitter:
    return fitter_for(*cell.values(), natural.REPEATS)


def _rows(estimator: Any, cell: Cell, ours: ArmFitter) -> list[Row]:
    fitter, rows = replace(ours, plan=replace(ours.plan, methods={YOURS: estimator})), []
    for arm in fitter.plan.arms_of(YOURS):
        try:
            rows.append({**cell, "arm": " ".join(arm), "score": fitter.score(arm).score})
        except Exception as error:  # leaving the draw out would flatter the method
            raise LupiError(
                f"{type(estimator).__name__} failed on {cell['table']}, given {arm.given}. "
                f"{type(error).__name__}: {error}"
            ) from error
    return rows
