"""Broken placebos. Most leak the real z, which would hide a true gain."""

from typing import Any

from lupi.evaluation import placebos
from lupi.replication.arms import TEACHER_OF
from lupi.replication.studies import spiral
from lupi.replication.studies.table_networks import Networks
from lupi.replication.theory.linear import LinearModel
from tests.breakages.patching import Breakage, method


def _leaking(placebo: placebos.Placebo) -> Breakage:
    return lambda patch: patch.setitem(vars(placebo), "make", lambda x, z, rng: z)


def _taught_by_the_teacher(arm: str) -> Breakage:
    return lambda patch: patch.setitem(TEACHER_OF, arm, "teacher")


def _copying(owner: Any, name: str, arm: str, source: str) -> Breakage:
    """In a function's results by arm, put `source` in the place of `arm`."""

    def broken(sound: Any, *arguments: Any) -> Any:
        results = sound(*arguments)
        return results | {arm: results[source]}

    return method(owner, name, broken)


def _self_from_labels(sound: Any, nets: Networks, arm: str, *more: Any, **named: Any) -> Any:
    return nets.plain(arm, nets.labels) if arm == "self" else sound(nets, arm, *more, **named)


PLACEBOS: dict[str, Breakage] = {
    "leak-z-to-shuffled": _leaking(placebos.shuffled),
    "leak-z-to-noise": _leaking(placebos.noise),
    "leak-z-to-constant": _leaking(placebos.constant),
    "leak-z-to-copy-of-x": _leaking(placebos.copy_of_x),
    "leak-z-to-self": _taught_by_the_teacher("self"),
    "leak-z-to-self-fast": _taught_by_the_teacher("self_fast"),
    "leak-z-to-self-sparse": lambda patch: patch.setitem(TEACHER_OF, "self_sparse", "sparse_xz"),
    "leak-z-to-zeros": _taught_by_the_teacher("zeros"),
    "teach-self-the-labels": method(Networks, "distil", _self_from_labels),
    "leak-z-to-linear-self": _copying(LinearModel, "simulate", "self", "student"),
    "unshuffle-the-probabilities": _copying(
        spiral, "row_weights", "probability_shuffled", "probability"
    ),
    "unshuffle-the-logits": _copying(spiral, "row_weights", "logit_shuffled", "logit"),
    "vary-the-constant-weights": _copying(spiral, "row_weights", "constant", "logit"),
}
