"""Reading the arguments of `compare`, so that what is wrong is refused before any fit."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any

import pandas as pd
from sklearn.base import is_classifier, is_regressor

from lupi.datasets import registry
from lupi.datasets.dataset import CLASSIFICATION, Dataset
from lupi.encoding.kinds import is_finite_numbers
from lupi.errors import InputError, MissingLibraryError, look_up
from lupi.evaluation.calling import requires_z, takes_z
from lupi.evaluation.draws import Draws, GeneratorDraws, TableDraws, prepared
from lupi.evaluation.metrics import LossError, Metric, choose_metric
from lupi.evaluation.placebos import DEFAULT_PLACEBOS, NONE, PLACEBOS, REAL, Placebo
from lupi.evaluation.plan import OUR_ORDINARY, Plan, named
from lupi.evaluation.splits import MIN_TRAINED
from lupi.methods.registry import METHODS

MAX_REPEATS = 10_000


@contextmanager
def about(dataset: str) -> Iterator[None]:
    """Name the data set in any error about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Data set {dataset!r}: {error}") from error


def check_count(value: Any, name: str, least: int, most: int = registry.MAX_ROWS) -> None:
    if isinstance(value, bool) or not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, got {value!r}.")


def read_datasets(datasets: Any) -> dict[str, Dataset | str]:
    """Return each Dataset, or its name in the registry. Two of one name are numbered."""
    if isinstance(datasets, Mapping):
        pairs = [(str(name), _dataset(value)) for name, value in datasets.items()]
    else:
        listed = datasets if isinstance(datasets, list | tuple) else [datasets]
        pairs = [(getattr(value, "name", value), value) for value in map(_dataset, listed)]
    if not pairs:
        raise InputError("datasets is empty.")
    found: dict[str, Dataset | str] = {}
    for name, value in pairs:
        free = (name if number == 1 else f"{name} {number}" for number in range(1, len(pairs) + 1))
        found[next(each for each in free if each not in found)] = value
    return found


def draws_from(
    data: Dataset | str, repeats: int, unlabelled: int | None, delay: Any, seed: int
) -> tuple[Draws, list[str]]:
    """Return the draws, and a note on any delay. A data set's own goes before the one given."""
    notes: list[str] = []
    if isinstance(data, str) and registry.SOURCES[data].draw:
        return GeneratorDraws(data, repeats, unlabelled, seed), notes
    table = registry.load(data) if isinstance(data, str) else data
    if table.time is not None and table.label_delay is None:
        table = replace(table, label_delay=delay)
    return TableDraws(prepared(table, notes), repeats, unlabelled, seed), notes


def read_sizes(sizes: Any, draws: Draws) -> list[int]:
    if sizes is None:
        return [draws.default_size]
    listed = list(dict.fromkeys(sizes)) if pd.api.types.is_list_like(sizes) else [sizes]
    if not listed:
        raise InputError("sizes is empty.")
    classes = pd.Series(draws.data.y).nunique() if draws.data.task == CLASSIFICATION else 0
    for size in listed:
        check_count(
            size, "A size, in labelled training rows,", max(MIN_TRAINED, classes), draws.max_size
        )
    return list(map(int, listed))


def read_placebos(placebos: Any) -> tuple[Placebo, ...]:
    if placebos is None:
        return DEFAULT_PLACEBOS

    def name_of(value: Any) -> str:
        if isinstance(value, str):
            return look_up(value, PLACEBOS, "placebo")
        return str(getattr(value, "__name__", type(value).__name__))

    found = []
    for name, value in named(placebos, "placebos", name_of).items():
        if name in (REAL, NONE):
            raise InputError(f"A placebo cannot be called {name!r}.")
        if isinstance(value, str):
            ours = PLACEBOS[name_of(value)]
            found.append(Placebo(name, ours.label, ours.make))
        elif callable(value):
            found.append(Placebo(name, name, value))
        else:
            raise InputError(f"A placebo is a name, or a function of X, Z and rng: got {value!r}.")
    if not found:
        raise InputError("placebos is empty, and a verdict needs one.")
    return tuple(found)


def read_twins(twins: Any, methods: Mapping[str, Any]) -> dict[str, Any]:
    if twins is not None and not isinstance(twins, Mapping):
        raise InputError("twins must be a dict from a method's name to an estimator.")
    if unknown := [name for name in twins or {} if name not in methods]:
        raise InputError(f"twins names {unknown[0]!r}, and the methods are {', '.join(methods)}.")
    return dict(twins or {})


def read_metric(scoring: Any, data: Dataset, margin: float | None) -> Metric:
    """A function may read X, and so fail the trial on made-up rows that finds a default margin."""
    try:
        metric = choose_metric(scoring, data)
    except LossError:
        raise
    except Exception as error:
        if not inspect.isfunction(scoring) or (scoring.__module__ or "").startswith("sklearn."):
            raise
        if margin is None and data.task != CLASSIFICATION:
            raise InputError("Give a `margin`, in the units of your scorer.") from error
        metric = Metric(scoring.__name__, scoring)
    return metric if margin is None else metric._replace(margin=float(margin))


def notes_on(name: str, data: Dataset, plan: Plan, encode: bool | str) -> Iterator[str]:
    """Say what was done to the columns unasked."""
    has_callers = not all(
        isinstance(method, str) or getattr(method, "reads_columns", False)
        for method in plan.methods.values()
    )
    if encode == "auto" and plan.encode and has_callers:
        yield (
            f"The columns of {name} are not all finite numbers, so your estimators got them "
            "encoded. To pass them as they are, set encode=False."
        )


def plan_for(
    data: Dataset,
    largest_size: int,
    methods: Mapping[str, Any],
    twins: Mapping[str, Any],
    placebos: tuple[Placebo, ...],
    baselines: Any,
    metric: Metric,
    encode: bool | str,
) -> Plan:
    if encode not in (True, False, "auto"):
        raise InputError(f'encode must be True, False or "auto", got {encode!r}.')
    chosen = {}
    for name, value in methods.items():
        if isinstance(value, str):
            chosen[name], is_classification = value, data.task == CLASSIFICATION
            needs_probabilities = metric.needs_probabilities
            if why := METHODS[value].objection(
                is_classification, largest_size, needs_probabilities
            ):
                raise InputError(f"{METHODS[value].title} cannot take part: {why}.")
            if METHODS[value].lacks_torch:
                raise MissingLibraryError("torch")
            continue
        chosen[name] = estimator = _for_task(value, data, f"The method {name!r}")
        if hasattr(metric.score, "_score_func") and not hasattr(estimator, "__sklearn_tags__"):
            raise InputError(
                f"scikit-learn's scorers need {name!r} to inherit from ClassifierMixin or "
                "RegressorMixin, and then from BaseEstimator."
            )
        if not takes_z(estimator):
            raise InputError(f"The `fit` of {name!r} takes no argument `privileged`.")
        if requires_z(estimator) and name not in twins:
            raise InputError(
                f"The `fit` of {name!r} cannot do without `privileged`, so it has no twin. Let it "
                f"default to None, or pass twins={{{name!r}: the same model without z}}."
            )
    ordinary = OUR_ORDINARY
    if baselines is not None:
        given = named(baselines, "baselines", lambda value: type(value).__name__).items()
        ordinary = {f"baseline {n}": _for_task(v, data, f"The baseline {n!r}") for n, v in given}
    is_numbers = is_finite_numbers(data.X) and is_finite_numbers(data.Z)
    plan = Plan(
        chosen,
        ordinary,
        metric,
        placebos,
        {name: _for_task(twin, data, f"The twin of {name!r}") for name, twin in twins.items()},
        encode=not is_numbers if encode == "auto" else bool(encode),
    )
    plan.require_weights(data)
    return plan


def _dataset(value: Any) -> Dataset | str:
    if isinstance(value, str):
        return look_up(value, registry.SOURCES, "data set")
    if not isinstance(value, Dataset):
        raise InputError(
            f"A data set is a name or a lupi.datasets.Dataset(X, Z, y), got {type(value).__name__}."
        )
    return value


def _for_task(value: Any, data: Dataset, title: str) -> Any:
    """Return the estimator, or that of a classifier and a regressor which suits the data."""
    options = value if isinstance(value, list | tuple) else [value]
    if not options or any(
        isinstance(model, type) or not hasattr(model, "fit") for model in options
    ):
        raise InputError(f"{title} must be an estimator, as in MyEstimator(), got {value!r}.")
    is_other_kind = is_regressor if data.task == CLASSIFICATION else is_classifier
    suited = [m for m in options if not (hasattr(m, "__sklearn_tags__") and is_other_kind(m))]
    if len(suited) != 1:
        raise InputError(
            f"{title} needs one estimator for {data.task}, and has {len(suited)}. For both tasks, "
            "give a dict of pairs: {name: (classifier, regressor)}."
        )
    return suited[0]
