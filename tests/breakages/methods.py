"""Broken methods: those of the studies, and the estimators."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from pytest import MonkeyPatch

from lupi.methods.distillation import DistillationClassifier, DistillationRegressor
from lupi.methods.knowledge_transfer import TunedKernelRidge
from lupi.methods.margin_transfer import MarginTransferSVM
from lupi.methods.marginalisation import marginalise
from lupi.methods.soft_targets import blend
from lupi.methods.split_target import PrivilegedClassifier, PrivilegedRegressor
from lupi.methods.svm_plus import SVMPlus
from lupi.methods.tram import TRAMClassifier, TRAMRegressor
from lupi.nets import Adam
from lupi.nets.sharing import TRAM, HeteroscedasticDropout
from lupi.svm import fast, ordinary
from lupi_book.chapters.synthetic import two_classes
from lupi_book.shared import linear_model
from lupi_book.shared.distillation import baselines
from lupi_book.shared.distillation.arms import TEACHER_OF
from lupi_book.shared.distillation.trainer import DistillationTrainer, classification
from lupi_book.shared.optimizers import GradientDescent, RMSprop
from lupi_book.shared.sine import networks
from lupi_book.shared.sine.networks import SharingMethods
from tests.breakages.patching import Breakage, function, ignoring, method, misaligned


def multiply_the_rate_by_ten(patch: MonkeyPatch) -> None:
    def start(sound: Any, self: Any, *values: Any) -> Any:
        return sound(replace(self, rate=10 * self.rate), *values)

    for optimizer in (RMSprop, Adam, GradientDescent):
        method(optimizer, "start", start)(patch)
    function(two_classes.start, start)(patch)


def _shifted(solution: Any) -> Any:
    decision = replace(solution.decision, intercept=solution.decision.intercept + 0.05)
    return replace(solution, decision=decision)


def _cold(sound: Any, classes: int) -> Any:
    task = sound(classes)
    return replace(task, soften=lambda logits, _: task.soften(logits, 1))


def _without_target(sound: Any, self: SharingMethods, arm: str, rows: Any, seed: str) -> Any:
    return sound(self, arm, replace(rows, Z=0 * rows.Z) if arm == "auxiliary" else rows, seed)


def _without_noise(sound: Any, net: HeteroscedasticDropout, weights: Any, rows: Any) -> Any:
    draws = net.base.hidden[-1]
    return sound(net, weights, torch.cat([rows[:, :-draws], 0 * rows[:, -draws:]], 1))


DISTILLATION = ["drop-the-soft-labels", "multiply-the-rate-by-ten", "leak-z-to-shuffled"]
METHODS: dict[str, Breakage] = {
    "multiply-the-rate-by-ten": multiply_the_rate_by_ten,
    # Distillation in the studies, and its baselines
    "drop-the-soft-labels": function(blend, lambda _, hard, soft, a, b: (hard, a + b)),
    "ignore-the-temperature": function(classification, _cold),
    "drop-the-t-squared": function(
        classification, lambda sound, n: replace(sound(n), soft_weight=lambda _: 1.0)
    ),
    "hide-x-from-the-xz-teacher": lambda patch: patch.setitem(TEACHER_OF, "student_xz", "teacher"),
    "train-all-arms-alike": method(
        DistillationTrainer,
        "train_on_labels",
        lambda sound, trainer, arm, epochs, *_: sound(trainer, arm, epochs),
    ),
    "swap-l1-for-l2": function(baselines.logistic, lambda sound, _: sound("l2")),
    "leave-logistic-untuned": function(
        baselines.add_logistic,
        lambda sound, trainer, penalty, costs: sound(trainer, penalty, costs[:1]),
    ),
    "leave-ridge-untuned": function(
        baselines.add_ridge, lambda sound, trainer, penalties: sound(trainer, penalties[-1:])
    ),
    "shrink-least-squares": function(
        linear_model.least_squares, lambda sound, *a: 0.99 * sound(*a)
    ),
    # Weight sharing
    "hide-z-from-tram": method(
        TRAM, "__call__", lambda sound, net, w, rows: sound(net, w, rows * torch.eye(2, 1))
    ),
    "silence-the-dropout": method(HeteroscedasticDropout, "__call__", _without_noise),
    "ignore-the-heads-penalty": function(
        networks.fit_head, lambda sound, x, y, _, is_regression: sound(x, y, 1, is_regression)
    ),
    "drop-the-auxiliary-task": method(SharingMethods, "run", _without_target),
    "marginalise-at-zero": function(marginalise, lambda sound, head, x, z: sound(head, x, 0 * z)),
    "double-the-heads-penalty": function(
        networks.ridge, lambda sound, x, y, penalty: sound(x, y, 2 * penalty)
    ),
    "keep-the-corrupted-rows": method(
        SharingMethods,
        "rows",
        lambda sound, arms, arm, *a: sound(arms, arm.replace("uncorrupted", "no_pi"), *a),
    ),
    "shift-the-intercept": function(fast.solve_grid, lambda sound, *a: [*map(_shifted, sound(*a))]),
    "shift-the-plain-svm": function(ordinary.solve, lambda sound, *a: _shifted(sound(*a))),
    "double-gamma": function(
        fast.solve_grid, lambda sound, p, pairs, *a: sound(p, [(C, 2 * g) for C, g in pairs], *a)
    ),
    "even-out-the-costs": function(
        ordinary.solve, lambda sound, x, y, costs, *more: sound(x, y, np.mean(costs), *more)
    ),
    "shrink-the-regressions": method(
        TunedKernelRidge, "fit", lambda sound, model, x, targets: sound(model, x, targets / 2)
    ),
    # The estimators
    "misalign-distillation": misaligned(DistillationClassifier),
    "misalign-distilled-regression": misaligned(DistillationRegressor),
    "misalign-tram": misaligned(TRAMClassifier),
    "misalign-tram-regression": misaligned(TRAMRegressor),
    "misalign-svm-plus": misaligned(SVMPlus),
    "misalign-margin-transfer": misaligned(MarginTransferSVM),
    "misalign-the-split-target": misaligned(PrivilegedClassifier),
    "misalign-the-split-quantity": misaligned(PrivilegedRegressor),
    "ignore-imitation": ignoring(DistillationClassifier, imitation=1),
    "ignore-temperature": ignoring(DistillationClassifier, temperature=1),
    "ignore-teacher-sees": ignoring(DistillationRegressor, teacher_sees="z"),
    "skip-the-trial": ignoring(DistillationClassifier, soft_labels_as="draws"),
    "ignore-cv": ignoring(DistillationClassifier, cv=None),
    "ignore-two-step": ignoring(TRAMClassifier, two_step=False),
    "ignore-gamma": ignoring(SVMPlus, gamma=1),
    "ignore-epsilon": ignoring(MarginTransferSVM, epsilon=0.1),
}
