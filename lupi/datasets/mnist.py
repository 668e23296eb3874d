"""MNIST, with the 28×28 image as z and its 7×7 reduction as x."""

import gzip
from functools import cache
from pathlib import Path

import numpy as np

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset, Split
from lupi.datasets.files import DataFile, fetch

MIRRORS = (
    "https://ossci-datasets.s3.amazonaws.com/mnist/",
    "https://storage.googleapis.com/cvdf-datasets/mnist/",
)
TRAINING_ROWS = 60_000


def _file(stem: str, packed: str, unpacked: str) -> DataFile:
    # Some browsers unpack a download.
    return DataFile(f"{stem}.gz", packed, MIRRORS, {stem: unpacked})


FILES = (
    _file(
        "train-images-idx3-ubyte",
        "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
        "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
    ),
    _file(
        "train-labels-idx1-ubyte",
        "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
        "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
    ),
    _file(
        "t10k-images-idx3-ubyte",
        "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
        "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
    ),
    _file(
        "t10k-labels-idx1-ubyte",
        "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
        "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
    ),
)


def load() -> Split:
    """Return all 60,000 training and 10,000 test digits, with pixels between 0 and 1."""
    paths = [fetch(file) for file in FILES]
    return Split(_read(*paths[:2]), _read(*paths[2:]))


def dataset() -> Dataset:
    return Dataset(*(np.concatenate(parts) for parts in zip(*load(), strict=True)))


def reduce(images: Array, side: int) -> Array:
    """Shrink square images (n, s, s) to (n, side, side) by antialiased bilinear resampling.

    This is Pillow's `BILINEAR`: a triangle filter that reaches one output pixel each way.
    """
    scale = images.shape[1] / side
    distance = (np.arange(side)[:, None] + 0.5) - (np.arange(images.shape[1]) + 0.5) / scale
    weights = np.maximum(1 - np.abs(distance), 0).astype(images.dtype)
    weights /= weights.sum(axis=1, keepdims=True)
    return np.asarray(weights @ images @ weights.T)


@cache
def _read(images: Path, labels: Path) -> Dataset:
    pixels = _payload(images, header=16).reshape(-1, 28, 28) / np.float32(255)
    small = reduce(pixels, 7)
    return Dataset(small.reshape(-1, 49), pixels.reshape(-1, 784), _payload(labels, header=8))


def _payload(path: Path, header: int) -> Array:
    content = path.read_bytes()
    if path.suffix == ".gz":
        content = gzip.decompress(content)
    return np.frombuffer(content, np.uint8, offset=header)
