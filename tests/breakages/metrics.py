"""Broken metrics and evidence."""

from typing import Any
from unittest import mock

from lupi.auditing.fitting import folds, judging
from lupi.evaluation import evidence, metrics, splits
from lupi_book.shared.distillation.trainer import accuracy
from lupi_book.shared.sine import training, truth
from lupi_book.shared.svm import tuning
from tests.breakages.patching import Breakage, function


def lowered(sound: Any, *arguments: Any) -> Any:
    return 0.95 * sound(*arguments)


def lowered_column(scores: Any, column: str) -> Breakage:
    def broken(sound: Any, *arguments: Any) -> Any:
        row = sound(*arguments)
        return row | {column: 0.95 * row[column]}

    return function(scores, broken)


def _uncorrected(sound: Any, *arguments: Any) -> Any:
    with mock.patch.object(judging, "HALF_TRUSTED_AT", 1e9):
        return sound(*arguments)


METRICS: dict[str, Breakage] = {
    "lower-the-accuracy": function(accuracy, lowered),
    "lower-the-sine-mse": lowered_column(training.errors, "mse"),
    "lower-the-conditional-mean": function(truth.conditional_mean, lowered),
    "lower-the-svm-error": lowered_column(tuning._scores, "error"),
    "lower-the-hinge-loss": lowered_column(tuning._scores, "hinge"),
    "lower-the-audits-auc": function(metrics.auc, lowered),
    "lower-the-audits-r2": function(metrics.explained, lowered),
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
        evidence.around, lambda sound, mean, error, degrees, *_: sound(mean, error, degrees, 0.9)
    ),
}
