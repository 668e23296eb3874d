"""Lopez-Paz's section 4.3: distillation where x causes y and where y causes x, for two kinds of z.

Sizes and training are those of their synthetic experiments.
"""

from collections.abc import Sequence
from typing import Annotated, get_args

from pydantic import Field, PositiveFloat, PositiveInt

from lupi.datasets.dataset import Split
from lupi.seeds import stream
from lupi_book.chapters.synthetic import clusters
from lupi_book.chapters.synthetic.studies.synthetic import Size
from lupi_book.chapters.synthetic.studies.synthetic_original import original_recipe
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi_book.shared.distillation.baselines import add_logistic
from lupi_book.shared.distillation.trainer import (
    EARLY_COLUMNS,
    RUN_KEYS,
    DistillationTrainer,
    classification,
    student_grid,
)
from lupi_book.shared.quality import with_flag_quality, with_quality
from lupi_book.shared.scaling import standardised


class CausalSettings(Settings):
    directions: ListOf[clusters.Direction] = get_args(clusters.Direction)
    roles: ListOf[clusters.Role] = get_args(clusters.Role)
    size: Size = 200
    seeds: PositiveInt = 100
    dimension: Annotated[int, Field(ge=2, le=1000)] = 50
    test_rows: Size = 10_000
    epochs: PositiveInt = 1000
    rate: PositiveFloat = 0.001
    batch_size: PositiveInt = 128
    imitations: ListOf[Fraction] = (1.0, 0.5)
    c_grid: ListOf[PositiveFloat] = (0.001, 0.01, 0.1, 1.0, 10.0)
    temperature: PositiveFloat = 1.0
    z_quality: Fraction = 1.0


def split_for(settings: CausalSettings, cell: Cell) -> Split:
    """Draw a cell's rows. In either role, `z_quality` is the correlation with the true z."""
    shape = settings.size, settings.test_rows, settings.dimension
    split = clusters.draw(cell["direction"], cell["role"], *shape, stream(cell_name(cell), "data"))
    degrade = with_quality if cell["role"] == "score" else with_flag_quality
    return standardised(Split(*(degrade(rows, settings.z_quality, cell) for rows in split)))


def run(settings: CausalSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    trainer = DistillationTrainer(
        batch,
        [split_for(settings, cell) for cell in batch],
        classification(2),
        original_recipe(settings.rate, settings.batch_size),
        early_epoch=10,
        device=device,
    )
    for arm in ("no_pi", "teacher", "teacher_x", "teacher_shuffled"):
        trainer.train_on_labels(arm, [settings.epochs])
    arms = ("student", "self", "shuffled")
    trainer.distil(student_grid(arms, [settings.temperature], settings.imitations), settings.epochs)
    add_logistic(trainer, "l2", settings.c_grid)
    return trainer.rows


STUDY = Study(
    name="causal-direction",
    settings=CausalSettings(),
    cells=lambda settings: grid(
        direction=settings.directions, role=settings.roles, seed=range(settings.seeds)
    ),
    run=run,
    batch_cells=50,
    checks=[
        Check(
            overrides={"roles": ["cluster"], "seeds": 1},
            keys=("direction", "role", "seed", *RUN_KEYS),
            columns=EARLY_COLUMNS,
            # A student's labels come from a teacher's last step, which drifts between machines.
            tolerance=0.03,
        )
    ],
    on_device=True,
)
