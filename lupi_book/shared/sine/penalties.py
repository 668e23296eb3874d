"""The networks of `training`, with the penalty of the refitted head as one more axis.

Cells, rows and initial weights are the same, so at the released penalty the errors are too.
"""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import NonNegativeInt, PositiveFloat

from lupi.arrays import Array
from lupi_book.runs.settings import ListOf
from lupi_book.runs.study import Cell, Row, Study
from lupi_book.shared.sine import training
from lupi_book.shared.sine.networks import SharingMethods, fit_head


class PenaltySettings(training.TrainingSettings):
    """A logistic head has C = 1 / penalty. A row without one has the network's own last layer."""

    sizes: ListOf[training.Size] = (100, 500, 2500)
    arms: ListOf[training.Arm] = ("no_pi", "tram", "tram_zeros", "tram_shuffled")
    epochs: ListOf[NonNegativeInt] = (0, *range(10, 101, 10), 200)
    penalties: ListOf[PositiveFloat] = (5.0, 0.5, 0.1, 0.01, 0.0001)


def run(settings: PenaltySettings, batch: Sequence[Cell], device: str) -> list[Row]:
    task, test_x = batch[0]["task"], training.TEST_X[:, None]
    methods = SharingMethods(settings.width, settings.rate)
    table = []
    for arm in settings.arms:
        for cell, rows, model in training.checkpoints(settings, methods, arm, batch, device):
            features, test_features = (methods.features(model, x) for x in (rows.X, test_x))
            predictions: dict[float | None, Array] = {None: methods.last_layer(model, test_x)}
            for penalty in settings.penalties:
                head = fit_head(features, rows.y, penalty, task == "regression")
                predictions[penalty] = head(test_features)
            labels = {**cell, "arm": arm, "epochs": model.epoch}
            table += [
                {
                    **labels,
                    "penalty": penalty,
                    **training.errors(task, values, settings.corrupted_share),
                }
                for penalty, values in predictions.items()
            ]
    return table


def study(name: str, settings: PenaltySettings) -> Study[PenaltySettings]:
    check = replace(training.CHECK, keys=(*training.CHECK.keys, "penalty"))
    return Study(name, settings, training.cells, run, 10, [check], on_device=True)
