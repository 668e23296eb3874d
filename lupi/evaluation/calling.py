"""Calling any estimator's `fit` so that it gets z, and gives the same result in any process."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from inspect import Parameter, signature
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn import config_context
from sklearn.model_selection._search import BaseSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from threadpoolctl import ThreadpoolController

from lupi.methods.any_model import parameters_of


def receiver_of_z(estimator: Any) -> tuple[Any, str]:
    """Return the part that takes z, and the keyword by which the whole `fit` passes it on."""
    if isinstance(estimator, BaseSearchCV):
        return receiver_of_z(estimator.estimator)
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        receiver, keyword = receiver_of_z(last)
        return receiver, f"{name}__{keyword}"
    return estimator, "privileged"


def takes_z(estimator: Any) -> bool:
    return _takes(estimator, "privileged")


def weights_keyword(estimator: Any) -> str | None:
    return _keyword(estimator, "sample_weight") if _takes(estimator, "sample_weight") else None


def names_groups(estimator: Any) -> bool:
    return "groups" in signature(receiver_of_z(estimator)[0].fit).parameters


def _keyword(estimator: Any, name: str) -> str:
    return receiver_of_z(estimator)[1].removesuffix("privileged") + name


def _takes(estimator: Any, name: str) -> bool:
    parameters = signature(receiver_of_z(estimator)[0].fit).parameters
    return name in parameters or any(p.kind == p.VAR_KEYWORD for p in parameters.values())


def requires_z(estimator: Any) -> bool:
    parameter = signature(receiver_of_z(estimator)[0].fit).parameters.get("privileged")
    return parameter is not None and parameter.default is Parameter.empty


def groups_keyword(estimator: Any) -> str | None:
    """Return the keyword by which `fit` takes the rows' groups, if it or its splitter uses them."""
    if isinstance(estimator, BaseSearchCV):  # which keeps them for its splitter
        needs_them = get_routing_for_object(estimator.cv).consumes("split", ["groups"])
        return "groups" if needs_them else None
    return _keyword(estimator, "groups") if names_groups(estimator) else None


def takes_unlabelled(estimator: Any) -> bool:
    flags = parameters_of(estimator).items()
    return bool(getattr(receiver_of_z(estimator)[0], "allow_unlabelled", False)) or any(
        key.endswith("allow_unlabelled") and value for key, value in flags
    )


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """One thread, seeded global generators and scikit-learn's default settings; then as before."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.default_generator.manual_seed(seed)
            torch.set_num_threads(1)
        # On a Dask worker, a forest would otherwise add up its trees in threads, in any order.
        stack.enter_context(parallel_config(backend="sequential"))
        stack.enter_context(_thread_pools(len(sys.modules)).limit(limits=1))
        stack.enter_context(
            config_context(enable_metadata_routing=False, transform_output="default")
        )
        yield


@lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> Any:
    """Finding the pools takes milliseconds, and only an import can add one."""
    return ThreadpoolController()
