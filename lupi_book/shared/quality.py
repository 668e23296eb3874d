"""Making z worse by degrees, from the true z at quality 1 to shuffled z at quality 0."""

from dataclasses import replace

import numpy as np

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset
from lupi.evaluation.placebos import shuffled
from lupi.seeds import stream
from lupi_book.runs.study import Cell, cell_name


def degraded(x: Array, z: Array, quality: float, rng: np.random.Generator) -> Array:
    """Mix z with another row's, to this correlation with itself. At 0 it is shuffled z."""
    return np.asarray(quality * z + np.sqrt(1 - quality**2) * shuffled(x, z, rng))


def with_quality(rows: Dataset, quality: float, cell: Cell) -> Dataset:
    """Apply a study's setting `z_quality`. Each column of z keeps its mean and about its spread."""
    if quality == 1:
        return rows
    mean, rng = rows.Z.mean(axis=0), stream(cell_name(cell), "quality")
    mixed = mean + degraded(rows.X, rows.Z - mean, quality, rng)
    return replace(rows, Z=mixed.astype(mean.dtype))


def with_flag_quality(rows: Dataset, quality: float, cell: Cell) -> Dataset:
    """The same for flags, which a mixture would still show: some rows get another row's instead."""
    rng = stream(cell_name(cell), "quality")
    is_kept = rng.random((len(rows.y), 1)) < quality
    return replace(rows, Z=np.where(is_kept, rows.Z, shuffled(rows.X, rows.Z, rng)))
