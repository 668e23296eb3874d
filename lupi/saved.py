"""What lets a saved estimator open later: its libraries' versions, and migrations."""

import warnings
from functools import cache
from importlib.metadata import version
from typing import Any, ClassVar

from sklearn.base import BaseEstimator

# A model holds their objects, which another release may not read.
LIBRARIES = ("lightgbm", "numpy", "pandas", "scikit-learn", "scipy")


class OtherVersionsWarning(UserWarning):
    """A model is being loaded under other releases than it was saved with."""


class Saved(BaseEstimator):
    """`_added` has the attributes that an earlier lupi did not save, and their values then."""

    _added: ClassVar[dict[str, Any]] = {}

    def __getstate__(self) -> dict[str, Any]:
        # First, so that it is read even if the rest cannot be.
        return {"_saved_with": _Stamp(), **super().__getstate__()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state.pop("_saved_with", None)
        super().__setstate__(self._added | state)


class _Stamp:
    def __reduce__(self) -> tuple[Any, ...]:
        return check_versions, (_installed(),)


def check_versions(saved: dict[str, str]) -> None:
    """Saved models name this, and call it as they are loaded."""
    here = _installed()
    other = [name for name in saved if saved[name].split(".")[:2] != here[name].split(".")[:2]]
    if other:
        pins = " ".join(f"{name}=={saved[name]}" for name in other)
        message = f"The model was saved under other versions. To match them: pip install {pins}"
        warnings.warn(message, OtherVersionsWarning, stacklevel=2)


@cache
def _installed() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}
