"""An entry of the registry of data sets."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lupi.datasets.dataset import Dataset
from lupi.datasets.files import DataFile

Draw = Callable[[int, np.random.Generator], Dataset]


@dataclass(frozen=True)
class CatalogueEntry:
    """A fixed table, which `read` returns, or a generator, which can `draw` any number of rows.

    Where z is privileged by nature, `why_missing` says why it is not known at prediction, and
    `dropped` what was left out as a leak.
    """

    title: str
    description: str
    credit: str
    read: Callable[[], Dataset] | None = None
    files: tuple[DataFile, ...] = ()
    draw: Draw | None = None
    why_missing: str = ""
    dropped: str = ""

    @property
    def full_description(self) -> str:
        return " ".join(filter(None, (self.description, self.why_missing, self.dropped)))
