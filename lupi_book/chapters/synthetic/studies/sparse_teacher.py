"""A teacher on x and z, with an L1 penalty. Rows and students are those of `synthetic`."""

from collections.abc import Sequence
from dataclasses import replace

from lupi_book.chapters.synthetic.studies import synthetic
from lupi_book.runs.settings import ListOf
from lupi_book.runs.study import Cell, Row, Study
from lupi_book.shared.distillation.baselines import add_sparse_teacher
from lupi_book.shared.distillation.trainer import student_grid


class SparseSettings(synthetic.SyntheticSettings):
    sizes: ListOf[synthetic.Size] = (200,)


def run(settings: SparseSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    trainer = synthetic.trainer_for(synthetic.released_recipe(settings), settings, batch, device)
    for arm in ("sparse_xz", "sparse_x", "sparse_shuffled"):
        add_sparse_teacher(trainer, arm, settings.c_grid)
    arms = ("student_sparse", "self_sparse", "shuffled_sparse")
    trainer.distil(
        student_grid(arms, [settings.temperature], [settings.imitation]), settings.epochs
    )
    return trainer.rows


STUDY: Study[SparseSettings] = Study(
    name="sparse-teacher",
    settings=SparseSettings(),
    cells=synthetic.cells,
    run=run,
    batch_cells=25,
    checks=[replace(synthetic.STUDY.checks[0], overrides={"seeds": 1})],
    on_device=True,
)
