"""SVM+ at every C and γ of a wide grid, with no tuning: how much do they matter?"""

from collections.abc import Iterator, Sequence
from typing import get_args

from pydantic import PositiveFloat, PositiveInt

from lupi.data import small_tables
from lupi.data.samples import Sample, Split
from lupi.evidence.placebos import shuffled
from lupi.runs.settings import Settings, Several
from lupi.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi.seeds import stream
from lupi.studies.svm_plus import NO_SLACK
from lupi.studies.svm_tuning import SCORE_COLUMNS, draw, svm, svm_plus, tuned


class GridSettings(Settings):
    """Each task runs at its largest size, with Gaussian kernels."""

    tasks: Several[small_tables.ColumnTask] = get_args(small_tables.ColumnTask)
    seeds: PositiveInt = 20
    costs: Several[PositiveFloat] = (0.01, 0.1, 1, 10, 100)
    gammas: Several[PositiveFloat] = (1e-6, 1e-4, 0.01, 0.1, 1, 10, 1e3, 1e5)


def cells(settings: GridSettings) -> list[Cell]:
    return [
        {"task": task, "n": small_tables.SIZES[task][-1], "seed": seed}
        for task in settings.tasks
        for seed in range(settings.seeds)
    ]


def run(settings: GridSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    rows = small_tables.load(batch[0]["task"])
    return [{**cell, **row} for cell in batch for row in _arms(settings, rows, cell)]


def _arms(settings: GridSettings, rows: Sample, cell: Cell) -> Iterator[Row]:
    train, test = draw(rows, cell["n"], "rbf", stream(cell_name(cell), "data"))
    placebo = train._replace(z=shuffled(train.x, train.z, stream(cell_name(cell), "placebo")))
    for arm, own in {"svm_plus": train, "plus_shuffled": placebo}.items():
        for pair in grid(C=settings.costs, gamma=settings.gammas):
            yield {"arm": arm, **tuned(svm_plus, [pair], "rbf", Split(own, test))}
    for arm, C in [("hard_margin", NO_SLACK), *(("svm", C) for C in settings.costs)]:
        yield {"arm": arm, **tuned(svm, [{"C": C}], "rbf", Split(train, test))}


STUDY = Study(
    name="svm-plus-grid",
    settings=GridSettings(),
    cells=cells,
    run=run,
    batch_cells=10,
    checks=[
        Check(
            overrides={"seeds": 2, "costs": [1], "gammas": [1e-6, 0.01, 1, 1e5]},
            keys=("task", "n", "seed", "arm", "C", "gamma"),
            columns=SCORE_COLUMNS,
        )
    ],
    files=lambda settings: small_tables.files(settings.tasks),
)
