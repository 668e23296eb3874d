"""Lopez-Paz's MNIST experiment: every temperature and imitation weight, at 50 epochs."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import PositiveFloat, PositiveInt

from lupi_book.chapters.mnist.studies import mnist
from lupi_book.runs.settings import Fraction, ListOf
from lupi_book.runs.study import Cell, Row, Study
from lupi_book.shared.distillation.trainer import (
    EARLY_COLUMNS,
    IMITATIONS,
    TEMPERATURES,
    student_grid,
)


class SweepSettings(mnist.MnistTraining):
    seeds: PositiveInt = 30
    batch_size: PositiveInt = 128
    epsilon: PositiveFloat = 1e-6
    epochs: PositiveInt = 50
    temperatures: ListOf[PositiveFloat] = TEMPERATURES
    imitations: ListOf[Fraction] = IMITATIONS
    placebo_imitation: Fraction = 0.5


def run(settings: SweepSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    trainer = mnist.trainer_for(settings, batch, device)
    trainer.train_on_labels("no_pi", [settings.epochs, 2 * settings.epochs])
    for arm in ("teacher", "teacher_x", "teacher_shuffled"):
        trainer.train_on_labels(arm, [settings.epochs])
    students = student_grid(["student"], settings.temperatures, settings.imitations)
    placebos = student_grid(
        ["self", "shuffled"], settings.temperatures, [settings.placebo_imitation]
    )
    trainer.distil(students + placebos, settings.epochs)
    return trainer.rows


STUDY: Study[SweepSettings] = Study(
    name="mnist-sweep",
    settings=SweepSettings(),
    cells=mnist.cells,
    run=run,
    batch_cells=10,
    checks=[
        replace(
            mnist.STUDY.checks[0],
            overrides={"sizes": [300], "seeds": 2, "temperatures": [1, 10], "imitations": [0.5, 1]},
            columns=EARLY_COLUMNS,
        )
    ],
    files=lambda settings: mnist.FILES,
    on_device=True,
)
