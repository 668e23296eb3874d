"""Broken placebos. Most leak the real z, which would hide a true gain."""

from typing import Any

from lupi.evaluation import placebos
from lupi_book.shared.distillation.arms import TEACHER_OF
from lupi_book.shared.linear_model import LinearModel
from tests.breakages.patching import Breakage, method


def _leaking(placebo: placebos.Placebo) -> Breakage:
    return lambda patch: patch.setitem(vars(placebo), "make", lambda x, z, rng: z)


def _taught_by_the_teacher(arm: str) -> Breakage:
    return lambda patch: patch.setitem(TEACHER_OF, arm, "teacher")


def copying(owner: Any, name: str, arm: str, source: str) -> Breakage:
    """In a function's results by arm, put `source` in the place of `arm`."""

    def broken(sound: Any, *arguments: Any) -> Any:
        results = sound(*arguments)
        return results | {arm: results[source]}

    return method(owner, name, broken)


PLACEBOS: dict[str, Breakage] = {
    "leak-z-to-shuffled": _leaking(placebos.shuffled),
    "leak-z-to-noise": _leaking(placebos.noise),
    "leak-z-to-constant": _leaking(placebos.constant),
    "leak-z-to-copy-of-x": _leaking(placebos.copy_of_x),
    "leak-z-to-self": _taught_by_the_teacher("self"),
    "leak-z-to-self-fast": _taught_by_the_teacher("self_fast"),
    "leak-z-to-self-sparse": lambda patch: patch.setitem(TEACHER_OF, "self_sparse", "sparse_xz"),
    "leak-z-to-zeros": _taught_by_the_teacher("zeros"),
    "leak-z-to-linear-self": copying(LinearModel, "simulate", "self", "student"),
}
