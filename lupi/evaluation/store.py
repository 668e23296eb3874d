"""A comparison's finished scores on disk, each under a hash of all that it depends on.

So other settings can never be served another run's scores, and reuse whatever they share with it.
"""

import hashlib
import inspect
import re
import sysconfig
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from lupi.errors import LupiError
from lupi.evaluation.fitting import Scored
from lupi.storage import read_json, write_json

# Upgrading a library, lupi included, must not discard a run.
LIBRARY_FOLDERS = (Path(__file__).parents[1], *map(Path, sysconfig.get_paths().values()))


def read_scores(folder: Path, key: str) -> dict[str, Scored]:
    """Return the finished scores under `key`, by the hash of what was given."""
    if not (path := _path(folder, key)).exists():
        return {}
    try:
        return {given: Scored(*values) for given, values in read_json(path)["scores"].items()}
    except (KeyError, TypeError) as error:
        raise LupiError(f"{path} is damaged, or lupi did not write it.") from error


def write_scores(folder: Path, key: str, scores: Mapping[str, Scored]) -> None:
    write_json(_path(folder, key), {"scores": scores})


def fingerprint(value: Any) -> str:
    """Return a hash that is the same in every process. It covers the caller's own code."""
    return hashlib.sha256(repr(_described(value)).encode()).hexdigest()[:24]


def _path(folder: Path, key: str) -> Path:
    return folder / f"scores-{key}.json"


def _described(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, pd.DataFrame | pd.Series):
        columns = pd.DataFrame(value).items()
        return [(str(name), _described(column.to_numpy())) for name, column in columns]
    if isinstance(value, np.ndarray):
        content = repr(value.tolist()).encode() if value.dtype == object else value.tobytes()
        return value.shape, value.dtype.kind, hashlib.sha256(content).hexdigest()
    if isinstance(value, Mapping):
        return sorted((repr(key), repr(_described(item))) for key, item in value.items())
    if isinstance(value, list | tuple):
        return [_described(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(repr(_described(item)) for item in value)
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _described(value.co_consts)
    if isinstance(value, partial):
        return _described([value.func, value.args, value.keywords])
    if inspect.isfunction(value):
        return value.__qualname__, _code_of(value)
    if isinstance(value, type):
        members = [member for base in value.__mro__ for member in vars(base).values()]
        functions = [inspect.unwrap(getattr(m, "fget", None) or m) for m in members]
        return value.__name__, [
            c for f in functions if inspect.isfunction(f) and (c := _code_of(f))
        ]
    if hasattr(value, "get_params"):
        # Defaults are left out, since a later version may add parameters.
        defaults = inspect.signature(type(value).__init__).parameters
        given = {name: _described(item) for name, item in value.get_params(deep=False).items()}
        changed = [
            (name, item)
            for name, item in sorted(given.items())
            if name not in defaults or item != _described(defaults[name].default)
        ]
        learnt = {k: v for k, v in vars(value).items() if k.endswith("_")}  # of a frozen teacher
        return _described(type(value)), changed, _described(learnt)
    if getattr(type(value), "__repr__", None) is object.__repr__ or hasattr(value, "_score_func"):
        state = value.__getstate__()
        return _described(type(value)), _described(state)
    return re.sub(r" at 0x\w+", "", repr(value))


def _code_of(function: Any) -> Any:
    path = Path(function.__code__.co_filename)
    if any(path.is_relative_to(folder) for folder in LIBRARY_FOLDERS):
        return None
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    values = [cell for cell in cells if not callable(cell)]
    return _described([function.__code__, function.__defaults__, function.__kwdefaults__, values])
