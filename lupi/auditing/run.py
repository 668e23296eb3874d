"""`lupi.audit`."""

from typing import Any

import numpy as np
from sklearn.model_selection import TimeSeriesSplit

from lupi.auditing.examine import Options, examine
from lupi.auditing.preparing.problem import read_problem
from lupi.auditing.result import AuditResult
from lupi.errors import InputError


def audit(
    X: Any,
    y: Any,
    privileged: Any,
    *,
    quick: bool = False,
    task: str = "auto",
    methods: Any = None,
    model: Any = None,
    encode: bool = True,
    metric: Any = None,
    margin: float | None = None,
    cv: Any = None,
    groups: Any = None,
    time: Any = None,
    label_delay: Any = None,
    sample_weight: Any = None,
    missing: Any = None,
    tune: bool = False,
    learning_curve: bool = False,
    z_columns: bool = False,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> AuditResult:
    """Decide whether to train with features that are known in training only, and fit the model.

    The decision compares the split target with the best ordinary model. On the same folds, each
    of the `methods` then meets its x-only twin and three placebos.

    Parameters
    ----------
    X, privileged : DataFrame or array
        Numbers, labels or dates, with or without missing values. Rows are matched by position.
    y : Series or array
        Rows where it is missing are unlabelled: some methods train on them, and none is tested.
    quick : bool, default False
        Make the same decision, and try no other method.
    task : "auto", "classification" or "regression"
        "auto" takes text, two values, or up to ten whole numbers for classes.
    methods : list of str, or dict, optional
        Some of "distillation-z", "distillation-xz", "tram", "svm-plus" and "margin-transfer"; by
        default all that suit the task and the size. "heteroscedastic-dropout", "auxiliary-task",
        "marginalisation", "knowledge-transfer" and "split-target" take part only by name. Or your
        own, as {name: estimator}, whose `fit` takes `privileged` and trains the twin without it.
    model : estimator, optional
        Your ordinary model. It becomes distillation's student, and one of the models to beat. A
        note says if it cannot learn from weighted rows. Your estimators get the classes numbered
        from 0 in sorted order.
    encode : bool, default True
        Whether your estimators get the columns encoded as numbers. With False they get X and
        `privileged` as you gave them, which a pipeline that picks columns by name needs. `model`
        is then only a model to beat.
    metric : str or scorer, optional
        As scikit-learn's `scoring`, so a loss is refused. By default AUC, averaged over the
        classes, or R² against the variance of all labels, which is steadier than a fold's own.
    margin : float, optional
        The largest gain that is not worth the cost of z, in the metric's units. By default 1%
        of the way from a model that knows nothing to an exact one, and 0.01 for the AUC.
    cv : int or splitter, optional
        By default 5 folds, repeated up to 5 times where rows are few. A splitter splits the
        labelled rows. A list of splits, or a `PredefinedSplit`, gives positions in X.
    groups : Series or array, optional
        A fold trains on no row of a group that it tests.
    time : Series or array, optional
        A fold trains only on rows that are earlier than all it tests. By default the folds test
        consecutive blocks of the later half.
    label_delay : str, timedelta or number, optional
        How long after its `time` a row's label arrives, such as "180d", or a number if the time
        is. Each fold hides the labels that would not have arrived, and keeps their z. By default
        it is inferred if the newest rows lack their labels. 0 turns that off.
    sample_weight : Series or array, optional
        How much each row counts, in the fits and in the metric. Only the proportions matter.
    missing : list or dict, optional
        Codes for a missing cell, such as -999: in every column of X, y and `privileged`, or as
        {column: codes}. The returned model knows them too.
    tune : bool, default False
        Choose every model's settings on inner folds, alike for twins and placebos. This takes
        about ten times as long. The linear model is always tuned.
    learning_curve : bool, default False
        Also fit the best method and the best ordinary model to a quarter and a half of the labels.
    z_columns : bool, default False
        Also find which columns of z carry the gain, by two more fits for each on every fold.
    seed : int, default 0
    n_jobs : int, optional
        Processes; by default one for each core, up to 4. The result does not depend on it.
    progress : bool, default False
        Print the notes and a progress bar to standard error.

    Raises
    ------
    ValueError
        If the input cannot be audited. The message names the cause.

    Examples
    --------
    >>> import numpy as np
    >>> import lupi
    >>> rng = np.random.default_rng(0)
    >>> X, noise = rng.normal(size=(100, 3)), rng.normal(size=100)
    >>> y = X.sum(axis=1) + rng.normal(size=100)
    >>> result = lupi.audit(X, y, privileged=noise, quick=True, n_jobs=1)
    >>> result.decision
    'skip_z'
    >>> result.model.predict(X[:5]).shape
    (5,)
    """
    options = Options.among(locals())
    if time is None and isinstance(cv, TimeSeriesSplit):
        time = np.arange(len(y))  # so that the unlabelled rows keep their order too
    if encode not in (True, False):
        raise InputError(f"encode must be True or False, got {encode!r}.")
    more = {"label_delay": label_delay, "sample_weight": sample_weight, "keeps_given": not encode}
    problem = read_problem(X, y, privileged, task, groups, time, seed, missing, **more)
    return examine(problem, options)
