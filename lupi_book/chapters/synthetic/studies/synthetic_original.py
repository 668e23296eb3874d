"""Lopez-Paz's four synthetic experiments, trained as their own script trains them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from pydantic import PositiveInt

from lupi.nets import MLP, Recipe, cross_entropy
from lupi_book.chapters.synthetic.studies import synthetic
from lupi_book.runs.settings import ListOf
from lupi_book.runs.study import TOLERANCE, Cell, Row, Study
from lupi_book.shared.optimizers import RMSprop


class OriginalSettings(synthetic.SyntheticSettings):
    experiments: ListOf[synthetic.Experiment] = get_args(synthetic.Experiment)
    sizes: ListOf[synthetic.Size] = (200,)
    batch_size: PositiveInt = 128


def original_recipe(rate: float, batch_size: int) -> Recipe:
    """One linear layer, cross-entropy, and Keras's defaults of the time."""
    return Recipe(MLP(), cross_entropy, RMSprop.keras(rate, 1e-6), batch_size)


def run(settings: OriginalSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    recipe = original_recipe(settings.rate, settings.batch_size)
    return synthetic.run_with(recipe, settings, batch, device)


STUDY: Study[OriginalSettings] = Study(
    name="synthetic-original",
    settings=OriginalSettings(),
    cells=synthetic.cells,
    run=run,
    batch_cells=50,
    checks=[
        replace(
            synthetic.STUDY.checks[0],
            overrides={"experiments": ["per-row-sorted"], "seeds": 2},
            tolerance=TOLERANCE,
        )
    ],
    on_device=True,
)
