"""Broken metrics and evidence."""

from typing import Any
from unittest import mock

from lupi.auditing import folds, judging
from lupi.datasets import corrupted
from lupi.evaluation import evidence, metrics, splits
from lupi.replication.studies import (
    gain_maps,
    mnist,
    sarcos,
    svm_tuning,
    table_networks,
    three_teachers,
    tram,
)
from lupi.replication.studies.distillation import accuracy
from lupi.replication.theory import bernstein, rates, slacks
from tests.breakages.patching import Breakage, function, method


def _low(sound: Any, *arguments: Any) -> Any:
    return 0.95 * sound(*arguments)


def _low_column(scores: Any, column: str) -> Breakage:
    def broken(sound: Any, *arguments: Any) -> Any:
        row = sound(*arguments)
        return row | {column: 0.95 * row[column]}

    return function(scores, broken)


def _uncorrected(sound: Any, *arguments: Any) -> Any:
    with mock.patch.object(judging, "HALF_TRUSTED_AT", 1e9):
        return sound(*arguments)


METRICS: dict[str, Breakage] = {
    "lower-the-accuracy": function(accuracy, _low),
    "lower-the-teachers-accuracy": function(three_teachers.accuracy, _low),
    "lower-the-excess-error": function(slacks.excess_error, _low),
    "lower-the-bound": function(bernstein.gap_bound, _low),
    "lower-the-sarcos-mse": _low_column(sarcos.errors, "mse"),
    "lower-the-all-pairs-error": _low_column(sarcos.errors, "all_pairs"),
    "lower-the-sine-mse": _low_column(tram.errors, "mse"),
    "lower-the-conditional-mean": function(corrupted.conditional_mean, _low),
    "lower-the-tables-loss": _low_column(table_networks.scores, "loss"),
    "lower-the-tables-accuracy": _low_column(table_networks.scores, "accuracy"),
    "lower-the-normalised-auc": _low_column(table_networks.scores, "normalised_auc"),
    "lower-the-svm-error": _low_column(svm_tuning._scores, "error"),
    "lower-the-hinge-loss": _low_column(svm_tuning._scores, "hinge"),
    "lower-the-maps-auc": method(gain_maps, "ranked_auc", _low),
    "lower-the-maps-loss": method(gain_maps, "log_loss", _low),
    "miss-a-failed-softmax": function(mnist.plain_softmax_fails, lambda *_: False),
    "lower-the-audits-auc": function(metrics.auc, _low),
    "lower-the-audits-r2": function(metrics.explained, _low),
    "negate-the-log-likelihood": function(metrics.log_likelihood, lambda sound, *a: -sound(*a)),
    "count-folds-and-not-groups": function(
        splits.overlap, lambda sound, *given: sound(*given)._replace(groups=None)
    ),
    "count-a-split-twice": function(
        folds.outer_folds, lambda _, *given: (folds.drawn_folds(*given), [])
    ),
    "ignore-that-folds-overlap": function(
        evidence.standard_error,
        lambda sound, gains, overlap: sound(gains, overlap._replace(test_share=0)),
    ),
    "ignore-the-drift": function(
        splits.overlap, lambda sound, *given: sound(*given)._replace(is_in_time=False)
    ),
    "trust-the-guesses": function(judging.judged, _uncorrected),
    "drop-bonferroni": function(evidence.bonferroni, lambda sound, _: sound(1)),
    "narrow-the-interval": function(
        evidence.interval, lambda sound, values, *_: sound(values, 0.9)
    ),
    "average-over-the-problems": function(
        rates.slope, lambda sound, errors, sizes: sound(errors.mean(axis=2, keepdims=True), sizes)
    ),
}
