"""Lopez-Paz's MNIST experiment: every temperature and imitation weight, at 50 epochs."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import PositiveFloat, PositiveInt

from lupi.data.mnist import FILES
from lupi.runs.settings import Fraction, Several
from lupi.runs.study import Cell, Row, Study
from lupi.studies import mnist
from lupi.studies.classroom import EARLY_COLUMNS, IMITATIONS, TEMPERATURES, lessons


class SweepSettings(mnist.DigitSettings):
    seeds: PositiveInt = 30
    batch_size: PositiveInt = 128
    epsilon: PositiveFloat = 1e-6
    epochs: PositiveInt = 50
    temperatures: Several[PositiveFloat] = TEMPERATURES
    imitations: Several[Fraction] = IMITATIONS
    placebo_imitation: Fraction = 0.5


def run(settings: SweepSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    room = mnist.classroom(settings, batch, device)
    room.train_on_labels("no_pi", [settings.epochs, 2 * settings.epochs])
    for arm in ("teacher", "teacher_x", "teacher_shuffled"):
        room.train_on_labels(arm, [settings.epochs])
    students = lessons(["student"], settings.temperatures, settings.imitations)
    placebos = lessons(["self", "shuffled"], settings.temperatures, [settings.placebo_imitation])
    room.distil(students + placebos, settings.epochs)
    return room.rows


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
    files=lambda settings: FILES,
)
