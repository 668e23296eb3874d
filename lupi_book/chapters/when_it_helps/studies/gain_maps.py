"""What distillation gains, by the labelled rows, the unlabelled rows and the quality of z."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, get_args

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.preprocessing import StandardScaler

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset
from lupi.evaluation.metrics import ranked_auc
from lupi.evaluation.placebos import copy_of_x
from lupi.methods.distillation import DistillationClassifier
from lupi.seeds import stream
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_by_cell, cell_name, grid
from lupi_book.shared import pools
from lupi_book.shared.quality import degraded, with_quality

INNER_FOLDS = 3
COSTS = (0.01, 0.1, 1, 10, 100)
Labels = Annotated[int, Field(ge=4 * INNER_FOLDS)]


class TeachingSettings(Settings):
    """How every student is taught, in the maps and in their controls."""

    temperature: PositiveFloat = 1.0
    imitation: Fraction = 0.5
    z_quality: Fraction = 1.0


class GainMapSettings(TeachingSettings):
    """A table with too few rows skips a size, and gives all it has left as unlabelled rows.

    The models of x alone also get `more_labelled` rows. Each of `qualities` is tried at
    `quality_labelled` rows and the most unlabelled ones. It spoils z beyond `z_quality`, so that
    the correlation of z with its true value is their product.
    """

    tasks: ListOf[pools.Task] = get_args(pools.Task)
    labelled: ListOf[Labels] = (25, 50, 100, 200, 800)
    more_labelled: ListOf[Labels] = (400, 1600, 3000)
    unlabelled: ListOf[NonNegativeInt] = (0, 50, 200, 2000)
    qualities: ListOf[Annotated[float, Field(gt=0, lt=1)]] = (0.9, 0.7, 0.4)
    quality_labelled: Labels = 100
    seeds: PositiveInt = 40


def _arms(settings: GainMapSettings, cell: Cell) -> Iterator[Row]:
    sizes = sorted({*settings.labelled, *settings.more_labelled})
    for n, pool, test in scaled_pools(cell, sizes, settings.z_quality):
        fitted = [(arm, 0, 1.0, model) for arm, model in _ordinary(pool.take(slice(n)))]
        if n in settings.labelled:
            fitted += _students(settings, cell, pool, n)
        for arm, m, quality, model in fitted:
            yield {"n": n, "m": m, "quality": quality, "arm": arm, **scores(model, test)}


def scaled_pools(
    cell: Cell, sizes: Sequence[int], z_quality: float
) -> Iterator[tuple[int, Dataset, Dataset]]:
    """Yield each size that the cell's pool allows, with pool and test rows scaled by so many."""
    pool, test = pools.draw(cell["task"], stream(cell_name(cell), "data"))
    pool = with_both_classes_first(with_quality(pool, z_quality, cell))
    for n in (n for n in sizes if n <= len(pool.y)):
        x, new_x = (standardised(part, pool.X[:n]) for part in (pool.X, test.X))
        yield n, Dataset(x, standardised(pool.Z, pool.Z[:n]), pool.y), replace(test, X=new_x)


def scores(model: Any, test: Dataset) -> Row:
    p = model.predict_proba(test.X)[:, 1]
    return {"auc": ranked_auc(test.y == 1, p), "loss": log_loss(test.y, p)}


def log_loss(y: Array, p: Array) -> float:
    """As scikit-learn's, whose checks of the labels take longer than our fits."""
    tiny = np.finfo(p.dtype).eps
    return -float(np.log(np.where(y == 1, p, 1 - p).clip(tiny, 1 - tiny)).mean(dtype=np.float64))


def _likelihood(model: Any, x: Array, y: Array) -> float:
    return -log_loss(y, model.predict_proba(x)[:, 1])


def standardised(rows: Array, by: Array) -> Array:
    """Scale in the rows' own precision, which StandardScaler does in some versions only.

    Test rows lie exactly on a tree's threshold, so the last bit decides their side.
    """
    scaler = StandardScaler().fit(by)
    return np.asarray((rows - scaler.mean_.astype(rows.dtype)) / scaler.scale_.astype(rows.dtype))


def with_both_classes_first(pool: Dataset) -> Dataset:
    """Move a few rows of each class to the front, so that the smallest sample can be tuned on."""
    first = np.concatenate([np.flatnonzero(pool.y == label)[:INNER_FOLDS] for label in (0, 1)])
    return pool.take(np.concatenate([first, np.setdiff1d(np.arange(len(pool.y)), first)]))


def logistic() -> Any:
    return LogisticRegression(solver="newton-cholesky")


def distiller(
    settings: TeachingSettings, teacher: Any, teacher_sees: Any
) -> DistillationClassifier:
    return DistillationClassifier(
        teacher,
        logistic(),
        teacher_sees=teacher_sees,
        temperature=settings.temperature,
        imitation=settings.imitation,
        allow_unlabelled=True,
        scale_privileged=False,
        soft_labels_as="weights",
    )


def _ordinary(rows: Dataset) -> list[tuple[str, Any]]:
    folds, leaf = StratifiedKFold(INNER_FOLDS), int(np.clip(len(rows.y) // 20, 2, 20))
    models = {
        "no_pi": logistic(),
        "logistic_l2": GridSearchCV(logistic(), {"C": COSTS}, scoring=_likelihood, cv=folds),
        "logistic_strong": logistic().set_params(C=min(COSTS)),
        "boosting": HistGradientBoostingClassifier(max_leaf_nodes=6, min_samples_leaf=leaf),
    }
    return [(arm, model.fit(rows.X, rows.y)) for arm, model in models.items()]


def _students(
    settings: GainMapSettings, cell: Cell, pool: Dataset, n: int
) -> Iterator[tuple[str, int, float, Any]]:
    # Each teacher sees what it does in Provodin's experiment on that kind of data.
    sees: Any = "z" if cell["task"] == "clean-labels" else "xz"
    for m in settings.unlabelled:
        x, z, y = pool.take(slice(n + m))
        labels = np.where(np.arange(len(y)) < n, y, np.nan)
        qualities = [("student", 1.0), ("shuffled", 0.0)]
        if (n, m) == (settings.quality_labelled, max(settings.unlabelled)):
            qualities += [("student", quality) for quality in settings.qualities]
        teachers: list[Any] = [
            (arm, quality, sees, degraded(x, z, quality, stream(cell_name(cell), "shuffled z")))
            for arm, quality in qualities
        ]
        teachers.append(("self", 0.0, "z", copy_of_x(x, z, stream(cell_name(cell), "placebo"))))
        for arm, quality, view, given in teachers:
            model = distiller(settings, logistic(), view)
            yield arm, m, quality, model.fit(x, labels, privileged=given)


STUDY = Study(
    name="gain-maps",
    settings=GainMapSettings(),
    cells=lambda settings: grid(task=settings.tasks, seed=range(settings.seeds)),
    run=cell_by_cell(_arms),
    batch_cells=5,
    checks=[
        Check(
            overrides={"labelled": [100], "more_labelled": [100], "seeds": 1},
            keys=("task", "seed", "n", "m", "quality", "arm"),
            columns=("loss", "auc"),
        )
    ],
    files=lambda settings: pools.files(settings.tasks),
)
