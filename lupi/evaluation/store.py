"""A comparison's finished scores on disk, each under a hash of all that it depends on.

So other settings can never be served another run's scores, and reuse whatever they share with it.
"""

import hashlib
import inspect
import re
import sysconfig
from collections.abc import Mapping
from functools import partial
from numbers import Number
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from lupi.errors import LupiError
from lupi.evaluation.fitting import Scored
from lupi.storage import read_json, write_json

# Upgrading a library, lupi included, must not discard a run.
LIBRARY_FOLDERS = (
    Path(__file__).parents[1],
    *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")),
)


def read_scores(folder: Path, key: str) -> dict[str, Scored]:
    """Return the finished scores under `key`, by their arms' fingerprints."""
    if not (path := _path(folder, key)).exists():
        return {}
    try:
        return {arm: Scored(*values) for arm, values in read_json(path)["scores"].items()}
    except (KeyError, TypeError) as error:
        raise LupiError(f"{path} is damaged, or lupi did not write it.") from error


def write_scores(folder: Path, key: str, scores: Mapping[str, Scored]) -> None:
    write_json(_path(folder, key), {"scores": scores})


def fingerprint(value: Any) -> str:
    """Return a hash that is the same in every process. It covers the caller's own code."""
    return hashlib.sha256(repr(_described(value, ())).encode()).hexdigest()[:24]


def _path(folder: Path, key: str) -> Path:
    return folder / f"scores-{key}.json"


def _described(value: Any, parents: tuple[int, ...]) -> Any:
    """Return plain values whose `repr` tells this value from others."""
    if id(value) in parents:
        return "itself"
    inner = partial(_described, parents=(*parents, id(value)))
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, pd.DataFrame | pd.Series):
        return [(str(name), inner(part.to_numpy())) for name, part in pd.DataFrame(value).items()]
    if isinstance(value, np.ndarray):
        content = repr(value.tolist()).encode() if value.dtype == object else value.tobytes()
        return value.shape, value.dtype.kind, hashlib.sha256(content).hexdigest()
    if isinstance(value, Mapping | set | frozenset):
        items = value.items() if isinstance(value, Mapping) else value
        return sorted(repr(inner(item)) for item in items)
    if isinstance(value, list | tuple):
        return [inner(item) for item in value]
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, inner(value.co_consts)
    if isinstance(value, partial):
        return inner([value.func, value.args, value.keywords])
    if isinstance(value, type) or inspect.isfunction(value):
        return value.__name__, inner(_callers_code(value))
    if hasattr(value, "get_params"):
        # Defaults are left out, since a later version may add parameters.
        defaults = inspect.signature(type(value).__init__).parameters
        changed = {
            name: given
            for name, given in value.get_params(deep=False).items()
            if name not in defaults or inner(given) != inner(defaults[name].default)
        }
        fitted = {name: part for name, part in vars(value).items() if name.endswith("_")}
        return inner([type(value), changed, fitted])  # a frozen teacher comes fitted
    if getattr(type(value), "__repr__", None) is object.__repr__ or hasattr(value, "_score_func"):
        return inner([type(value), getattr(value, "__dict__", None)])
    return re.sub(r" at 0x\w+", "", repr(value))


def _callers_code(value: Any) -> list[Any]:
    """Return the code of a function or of a class's methods, and what that code names."""
    if isinstance(value, type):
        members = [member for base in value.__mro__ for member in vars(base).values()]
        inside = [getattr(m, "fget", None) or getattr(m, "__func__", m) for m in members]
        return [function for function in inside if _is_callers(function)]
    if not _is_callers(value):
        return []
    function = inspect.unwrap(value)
    named = [function.__globals__.get(name) for name in _names(function.__code__)]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    # A list or a global variable is more often a log than a setting.
    settings = [part for part in enclosed if isinstance(part, Number | str | tuple | np.ndarray)]
    code = [part for part in named + enclosed if isinstance(part, type) or _is_callers(part)]
    return [function.__code__, function.__defaults__, function.__kwdefaults__, settings, code]


def _names(code: CodeType) -> list[str]:
    nested = [part for part in code.co_consts if isinstance(part, CodeType)]
    return [*code.co_names, *(name for part in nested for name in _names(part))]


def _is_callers(function: Any) -> bool:
    if not (inspect.isfunction(function) and inspect.isfunction(inner := inspect.unwrap(function))):
        return False
    module = Path(inner.__globals__.get("__file__") or "")
    return not any(module.is_relative_to(folder) for folder in LIBRARY_FOLDERS)
