"""Tools that turn a change to a function, a method or an estimator into a breakage."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import pandas as pd
from pytest import MonkeyPatch

Breakage = Callable[[MonkeyPatch], None]


def function(sound: Callable[..., Any], broken: Callable[..., Any]) -> Breakage:
    """Call `broken(sound, ...)` wherever a module of ours names `sound`, or has it in a table."""

    def apply(patch: MonkeyPatch) -> None:
        stand_in = _around(sound, broken)
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in ("lupi", "lupi_book", "tests"):
                names = vars(module)
                for table in [names, *(value for value in names.values() if type(value) is dict)]:
                    for key in [key for key, value in table.items() if value is sound]:
                        patch.setitem(table, key, stand_in)

    return apply


def method(owner: Any, name: str, broken: Callable[..., Any]) -> Breakage:
    """Call `broken(sound, ...)` in place of a class's method, or of one module's function."""
    return lambda patch: patch.setattr(owner, name, _around(getattr(owner, name), broken))


def ignoring(estimator: Any, **parameters: Any) -> Breakage:
    """Fit with these parameters, whatever the caller chose."""

    def fit(sound: Callable[..., Any], self: Any, *data: Any, **more: Any) -> Any:
        return sound(self.set_params(**parameters), *data, **more)

    return method(estimator, "fit", fit)


def misaligned(estimator: Any) -> Breakage:
    """Give each row another row's z."""

    def fit(
        sound: Callable[..., Any], self: Any, X: Any, y: Any, privileged: Any = None, **more: Any
    ) -> Any:
        z = None if privileged is None else privileged[::-1]
        if isinstance(z, pd.DataFrame):  # its index would give it away
            z = z.set_axis(privileged.index)
        return sound(self, X, y, z, **more)

    return method(estimator, "fit", fit)


def _around(sound: Callable[..., Any], broken: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(sound)  # scikit-learn reads the signature of `fit`
    def stand_in(*arguments: Any, **named: Any) -> Any:
        return broken(sound, *arguments, **named)

    return stand_in
