"""`lupi.compare`."""

import os
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import delayed

from lupi.errors import InputError
from lupi.evaluation import arguments
from lupi.evaluation.cells import Cell, DatasetRun, score_arms
from lupi.evaluation.gains import check_margin
from lupi.evaluation.parallel import check_seed_and_jobs, in_parallel
from lupi.evaluation.plan import BEST_ORDINARY, OUR_ORDINARY, read_methods
from lupi.evaluation.result import Comparison, describe_failures

FIT = ["dataset", "size", "repeat", "method", "given"]


def compare(
    methods: Any,
    datasets: Any,
    *,
    sizes: Any = None,
    repeats: int = 20,
    unlabelled: int | None = None,
    label_delay: Any = None,
    scoring: Any = None,
    margin: float | None = None,
    twins: Mapping[str, Any] | None = None,
    placebos: Any = None,
    baselines: Any = None,
    encode: bool | str = "auto",
    seed: int = 0,
    n_jobs: int | None = None,
    folder: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Comparison:
    """Test methods against their twins, their placebos and the best ordinary model.

    All are fitted to the same draws of training rows, and scored on the same test rows.

    Parameters
    ----------
    methods : dict, list, or one method
        A method is an estimator with `fit(X, y, privileged=Z)`, or the name of one of ours, such
        as "tram". A dict names them. For both tasks, give a name a (classifier, regressor).
    datasets : dict, list, or one data set
        Each is a `Dataset`, or one of `lupi.datasets.names()`. A generator that is given by name
        makes each draw from scratch.
    sizes : int or list of int, optional
        Numbers of labelled training rows. By default 200 from a generator, and as many as a
        table's folds have: about 80% of its labelled rows.
    repeats : int, default 20
        Draws for each data set and size.
    unlabelled : int, optional
        Up to this many more training rows have x and z, and NaN for y: first the table's own
        unlabelled rows, then rows whose label is hidden. By default, the table's own. Only an
        estimator whose `allow_unlabelled` is true gets them.
    label_delay : str, timedelta or number, optional
        That of `Dataset`, for each data set that has a time and no delay of its own.
    scoring : str or scorer, optional
        As in scikit-learn, so higher is better, and a loss is refused.
        By default AUC, averaged over the classes, or R²
        against the variance of all labels.
    margin : float, optional
        The largest gain that is negligible, as in `audit`. For AUC and R², 0.01.
    twins : dict, optional
        From a method's name to the ordinary estimator that is its twin. By default, a twin is the
        method fitted without `privileged`.
    placebos : list or dict, optional
        In place of "shuffled", "constant" and "copy_of_x": any of those, "noise", and your own
        functions `placebo(X, Z, rng)`, which return a stand-in for the training rows' Z.
    baselines : dict, list, or one estimator, optional
        The ordinary models, in place of a tuned linear model and gradient boosting. Each draw's
        best is chosen on inner folds of its training rows. An empty list leaves them out.
    encode : bool or "auto", default "auto"
        Whether your estimators get X and Z as standardised arrays, with labels one-hot encoded and
        gaps filled, as ours do. With "auto", they do unless X and Z are all finite numbers. With
        False, they get the rows as they are, as the split target always does. y always keeps its
        labels.
    seed : int, default 0
        It also sets every `random_state` that is None, alike for a method and its controls.
    n_jobs : int, optional
        Processes, as in joblib; by default one. The result does not depend on it.
    folder : path, optional
        Keeps each draw's scores as it finishes. A later call computes only what is not there.
    progress : bool, default True
        Show a progress bar on standard error.

    Returns
    -------
    Comparison
        With `scores`, `table`, `plot()` and `to_latex()`.

    Raises
    ------
    ValueError
        Before any fit, if the arguments cannot be used. A fit that fails raises nothing: there is a
        warning, and the result's `failures` lists it.

    Examples
    --------
    >>> import lupi
    >>> mine = lupi.DistillationClassifier(imitation=1)
    >>> result = lupi.compare({"mine": mine}, "experiment-1", sizes=100, repeats=5, progress=False)
    >>> result.table[["dataset", "size", "method", "verdict"]]
            dataset  size method   verdict
    0  experiment-1   100   mine  transfer
    """
    check_margin(margin)
    check_seed_and_jobs(seed, n_jobs)
    arguments.check_count(repeats, "repeats", 1, arguments.MAX_REPEATS)
    arguments.check_count(unlabelled or 0, "unlabelled", 0)
    methods = read_methods(methods, reserved=(BEST_ORDINARY, *OUR_ORDINARY))
    twins, placebos = arguments.read_twins(twins, methods), arguments.read_placebos(placebos)
    runs, notes = [], list[str]()
    for name, data in arguments.read_datasets(datasets).items():
        with arguments.about(name):
            draws, said = arguments.draws_from(
                data, int(repeats), unlabelled, label_delay, int(seed)
            )
            chosen = arguments.read_sizes(sizes, draws)
            metric = arguments.read_metric(scoring, draws.data, margin)
            plan = arguments.plan_for(
                draws.data, max(chosen), methods, twins, placebos, baselines, metric, encode
            )
        notes += [f"{name}: {note}" for note in said]
        notes += arguments.notes_on(name, draws.data, plan, encode)
        runs.append(DatasetRun(name, draws, chosen, plan, int(seed), scoring))
    if label_delay is not None and all(run.draws.data.time is None for run in runs):
        raise InputError("label_delay needs a data set with a `time`.")
    if unlabelled and not any(run.takes_unlabelled(name) for run in runs for name in methods):
        raise InputError(
            "No method takes unlabelled rows. One that does has allow_unlabelled=True."
        )

    cells = [Cell(run, size, at) for run in runs for size in run.sizes for at in range(repeats)]
    store = None if folder is None else Path(folder).expanduser()
    reused = _resume(cells, store) if store else 0
    _complete(cells, store, n_jobs, progress)
    fits = pd.DataFrame(row for cell in cells for row in cell.rows())
    failures = fits.loc[fits["error"] != "", [*FIT, "error"]].reset_index(drop=True)
    if len(failures):
        warnings.warn("\n".join([describe_failures(failures), *notes]), stacklevel=2)
    tables = [run.table(fits, size) for run in runs for size in run.sizes]
    table = pd.concat(tables, ignore_index=True)
    notes += [f"{reused:,} of the {len(fits):,} scores were read from {store}."] if reused else []
    return Comparison(fits[[*FIT, "score"]], table, failures, [*notes, *_notes(fits)])


def _resume(cells: list[Cell], folder: Path) -> int:
    """Read what the folder holds, and return how many scores that is."""
    folder.mkdir(parents=True, exist_ok=True)
    for cell in cells:
        cell.read(folder)
    return sum(len(cell.outcomes) for cell in cells)


def _complete(cells: list[Cell], folder: Path | None, n_jobs: int | None, progress: bool) -> None:
    unfinished = [cell for cell in cells if cell.missing]
    tasks = (delayed(score_arms)(cell.fitter(), cell.missing) for cell in unfinished)
    results = in_parallel(tasks, len(unfinished), n_jobs, "draw", "compare" if progress else None)
    for cell, outcomes in zip(unfinished, results, strict=True):
        cell.outcomes |= outcomes
        if folder:
            cell.write(folder)


def _notes(fits: pd.DataFrame) -> Iterator[str]:
    for (dataset, method, given), rows in fits.groupby(["dataset", "method", "given"], sort=False):
        if len(said := rows["warning"][rows["warning"] != ""]):
            count = f"{len(said)} of {len(rows)} draws of {dataset}"
            yield f"On {count}, {method} given {given} warned: {said.iloc[0]}"
