"""Provodin's Tables 1 and 3: two of Lopez-Paz's experiments at growing sizes."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt, ValidationInfo, field_validator

from lupi.datasets.dataset import Split
from lupi.datasets.synthetic import RELEVANT
from lupi.nets import MLP, Recipe
from lupi.seeds import stream
from lupi_book.chapters.synthetic.two_classes import TwoClassRecipe, softmax_squared_error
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
from lupi_book.shared.experiments import WITH_NOISE, draw
from lupi_book.shared.initial_weights import as_pytorch
from lupi_book.shared.optimizers import RMSprop
from lupi_book.shared.quality import with_quality
from lupi_book.shared.scaling import standardised

Experiment = Literal[
    "clean-labels",
    "clean-features",
    "relevant-features",
    "per-row-text",
    "per-row-masked",
    "per-row-released",
    "per-row-sorted",
]
# Enough rows for both classes to appear in each of the baselines' folds.
Size = Annotated[int, Field(ge=50, le=100_000)]


class SyntheticSettings(Settings):
    """`noise` is a standard deviation: in the label of experiment 1, and in x of experiment 2."""

    experiments: ListOf[Experiment] = ("clean-labels", "relevant-features")
    sizes: ListOf[Size] = (200, 500, 1000, 2000, 5000)
    seeds: PositiveInt = 100
    dimension: Annotated[int, Field(ge=RELEVANT, le=1000)] = 50
    test_rows: Size = 10_000
    epochs: PositiveInt = 1000
    rate: PositiveFloat = 0.001
    temperature: PositiveFloat = 1.0
    imitation: Fraction = 1.0
    c_grid: ListOf[PositiveFloat] = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
    noise: Annotated[float, Field(ge=0, le=100)] = 1.0
    z_quality: Fraction = 1.0

    @field_validator("noise")
    @classmethod
    def _has_an_effect(cls, noise: float, info: ValidationInfo) -> float:
        if noise != 1 and WITH_NOISE.keys().isdisjoint(info.data.get("experiments", ())):
            raise ValueError(f"only the experiments {' and '.join(WITH_NOISE)} have noise")
        return noise


def released_recipe(settings: SyntheticSettings) -> Recipe:
    """One linear layer, squared error on the probabilities, full batches, PyTorch's defaults."""
    return TwoClassRecipe(MLP(init=as_pytorch), softmax_squared_error, RMSprop(settings.rate))


def cells(settings: SyntheticSettings) -> list[Cell]:
    return grid(experiment=settings.experiments, n=settings.sizes, seed=range(settings.seeds))


def split_for(settings: SyntheticSettings, cell: Cell) -> Split:
    """Draw a cell's rows. A teacher is tested on z of the quality that it was trained on."""
    shape = cell["experiment"], cell["n"], settings.test_rows
    split = draw(*shape, stream(cell_name(cell), "data"), settings.dimension, noise=settings.noise)
    return standardised(Split(*(with_quality(rows, settings.z_quality, cell) for rows in split)))


def trainer_for(
    recipe: Recipe, settings: SyntheticSettings, batch: Sequence[Cell], device: str
) -> DistillationTrainer:
    """Draw each cell's rows, to be trained on with `recipe`."""
    splits = [split_for(settings, cell) for cell in batch]
    return DistillationTrainer(
        batch, splits, classification(2), recipe, early_epoch=10, device=device
    )


def run_with(
    recipe: Recipe, settings: SyntheticSettings, batch: Sequence[Cell], device: str
) -> list[Row]:
    """Train every arm of the cells with `recipe`."""
    trainer = trainer_for(recipe, settings, batch, device)
    for arm in ("no_pi", "teacher", "teacher_xz", "teacher_x", "teacher_shuffled"):
        trainer.train_on_labels(arm, [settings.epochs])
    arms = ("student", "student_xz", "self", "shuffled")
    trainer.distil(
        student_grid(arms, [settings.temperature], [settings.imitation]), settings.epochs
    )
    add_logistic(trainer, "l2", settings.c_grid)
    add_logistic(trainer, "l1", settings.c_grid)
    return trainer.rows


def run(settings: SyntheticSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    return run_with(released_recipe(settings), settings, batch, device)


STUDY = Study(
    name="synthetic",
    settings=SyntheticSettings(),
    cells=cells,
    run=run,
    batch_cells=25,
    checks=[
        Check(
            overrides={"sizes": [200], "seeds": 2},
            keys=("experiment", "n", "seed", *RUN_KEYS),
            columns=(*EARLY_COLUMNS, "accuracy"),
            # A student's labels come from a teacher's 1,000th step, which drifts between machines.
            tolerance=0.03,
        )
    ],
    on_device=True,
)
