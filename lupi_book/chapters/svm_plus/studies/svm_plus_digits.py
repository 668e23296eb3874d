"""Vapnik and Vashist's 5 against 8: SVM+ with poetic descriptions, tuned on the validation rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from lupi.datasets.dataset import Split
from lupi.seeds import stream
from lupi_book.chapters.svm_plus import poetic
from lupi_book.chapters.svm_plus.arms import DIGITS
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi_book.shared.quality import with_quality
from lupi_book.shared.svm.arms import FINE_SVM, SVM, SVM_PLUS
from lupi_book.shared.svm.tuning import (
    SCORE_COLUMNS,
    Tunable,
    each_arm,
    spaced,
    svm,
    svm_plus,
    tuned,
    with_z,
)


class DigitSettings(Settings):
    """A width is a multiple of the rows' spread. The fine grids give the SVM as many settings."""

    sizes: ListOf[Annotated[int, Field(ge=10, le=poetic.TRAINING_ROWS)]] = (40, 50, 60, 70, 80, 90)
    seeds: PositiveInt = 20
    costs: ListOf[PositiveFloat] = (100, 10, 1, 0.1)
    gammas: ListOf[PositiveFloat] = (10, 1, 0.1, 0.01)
    widths: ListOf[PositiveFloat] = (0.5, 1, 2)
    privileged_widths: ListOf[PositiveFloat] = (0.5, 2)
    fine_costs: ListOf[PositiveFloat] = spaced(100, 0.1, 12)
    fine_widths: ListOf[PositiveFloat] = spaced(0.4, 2, 8)
    z_quality: Fraction = 1.0


def run(settings: DigitSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    digits = poetic.load()
    return [{**cell, **row} for cell in batch for row in _arms(settings, digits, cell)]


def _arms(settings: DigitSettings, digits: poetic.Digits, cell: Cell) -> Iterator[Row]:
    rng = stream(cell_name(cell), "data")
    classes = [rng.permutation(np.flatnonzero(digits.train.y == sign)) for sign in (1, -1)]
    chosen = np.column_stack(classes).ravel()[: cell["n"]]  # a 5 and an 8 in turn
    both = grid(
        gamma=settings.gammas,
        C=settings.costs,
        width=settings.widths,
        privileged_width=settings.privileged_widths,
    )
    poetry, ying_yang = (
        with_quality(replace(digits.train, Z=z), settings.z_quality, cell).take(chosen)
        for z in (digits.train.Z, digits.ying_yang)
    )
    second = with_z(svm_plus, lambda _: ying_yang.Z)
    methods: dict[str, Tunable] = {
        SVM: (svm, grid(C=settings.costs, width=settings.widths)),
        FINE_SVM: (svm, grid(C=settings.fine_costs, width=settings.fine_widths)),
        SVM_PLUS: (svm_plus, both),
        "SVM+ on the second description": (second, both),
    }
    split = Split(poetry, digits.test)
    for arm, (method, choices), given in each_arm(DIGITS, methods, split, cell):
        yield {"arm": arm, **tuned(method, choices, "rbf", given, digits.validation)}


STUDY = Study(
    name="svm-plus-digits",
    settings=DigitSettings(),
    cells=lambda settings: grid(n=settings.sizes, seed=range(settings.seeds)),
    run=run,
    batch_cells=5,
    checks=[
        Check(
            overrides={"sizes": [40], "seeds": 1},
            keys=("n", "seed", "arm"),
            columns=(*SCORE_COLUMNS, "C", "gamma", "width", "privileged_width"),
        )
    ],
    files=lambda settings: [poetic.FILE],
)
