"""Every data set by its name: the one list that `load`, `compare` and `lupi data` read."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from numbers import Integral

import numpy as np

from lupi.datasets import (
    clusters,
    commerce,
    corrupted,
    crowds,
    diagnoses,
    further_tables,
    large_tables,
    mnist,
    outliers,
    poetic,
    prognoses,
    repeat_buyers,
    sarcos,
    schools,
    small_tables,
    spiral,
    synthetic,
    time_series,
)
from lupi.datasets.dataset import Dataset
from lupi.datasets.files import DataFile
from lupi.datasets.source import CatalogueEntry, Draw
from lupi.errors import InputError, look_up
from lupi.seeds import stream

DEFAULT_ROWS, MIN_ROWS, MAX_ROWS = 10_000, 10, 1_000_000
LOPEZ_PAZ, PROVODIN = "Lopez-Paz et al. (2016)", "Provodin et al. (2024)"
MOMENI = "Momeni and Tatwawadi"


def _generator(title: str, description: str, credit: str, draw: Draw) -> CatalogueEntry:
    return CatalogueEntry(title, f"Generated. {description}", credit, draw=draw)


def _experiment(title: str, generator: str, description: str) -> CatalogueEntry:
    def draw(n: int, rng: np.random.Generator) -> Dataset:
        return synthetic.EXPERIMENTS[generator](rng.standard_normal(synthetic.DIMENSION), n, rng)

    shape = f"There are {synthetic.DIMENSION} columns in x, and each seed draws its own weights w."
    return _generator(title, f"{description} {shape}", f"After {LOPEZ_PAZ}.", draw)


def _bots(generator: str, behaviour: str) -> CatalogueEntry:
    def draw(n: int, rng: np.random.Generator) -> Dataset:
        x, z, y = corrupted.draw(generator, n, rng)
        return Dataset(x, z, y.astype(int))

    description = f"People's clicks follow a sine of x. z marks the bots, which {behaviour}."
    return _generator(f"Click bots, {generator}", description, f"After {PROVODIN}.", draw)


def _clusters(direction: str, description: str) -> CatalogueEntry:
    def draw(n: int, rng: np.random.Generator) -> Dataset:
        return clusters.draw(direction, "cluster", n, 1, synthetic.DIMENSION, rng).train

    description = f"x lies around one of two centres, and z says which. {description}"
    return _generator(f"Clusters, {direction}", description, "The lupi developers.", draw)


def _spiral(n: int, rng: np.random.Generator) -> Dataset:
    rows = spiral.draw(-(-n // spiral.CLASSES), spiral.NOISE, rng)
    return rows.take(rng.permutation(len(rows.y))[:n])


def _large(
    name: str, title: str, description: str, credit: str, *files: DataFile
) -> CatalogueEntry:
    columns = f"{description} The columns are those of {PROVODIN}."
    return CatalogueEntry(title, columns, credit, partial(large_tables.dataset, name), files)


def _sarcos(part: str, file: DataFile) -> CatalogueEntry:
    description = (
        "A robot arm. x is its joints' positions, velocities and accelerations, y the first "
        f"joint's torque, and z the six other torques. This is the {part} file."
    )
    read = partial(sarcos.dataset, file)
    return CatalogueEntry(
        "SARCOS", description, "S. Vijayakumar. No licence is stated.", read, (file,)
    )


NATURAL_TABLES = commerce.SOURCES | schools.SOURCES | prognoses.SOURCES | diagnoses.SOURCES
NATURAL_TABLES |= further_tables.SOURCES
_WINE_CREDIT = f"M. Forina and others, through scikit-learn. The task is that of {MOMENI}."
SOURCES = {
    "experiment-1": _experiment(
        "Experiment 1", "clean-labels", "y is the sign of w·x plus noise, and z is w·x."
    ),
    "experiment-2": _experiment(
        "Experiment 2", "clean-features", "y is the sign of w·z, and x is z plus noise."
    ),
    "experiment-3": _experiment(
        "Experiment 3", "relevant-features", "z is the three columns of x that decide y."
    ),
    "experiment-4": _experiment(
        "Experiment 4",
        "per-row-text",
        "Each row has its own three columns that decide y, and z is their values.",
    ),
    "experiment-4-masked": _experiment(
        "Experiment 4, masked", "per-row-masked", "As experiment-4; z is x with the rest set to 0."
    ),
    "experiment-4-sorted": _experiment(
        "Experiment 4, sorted",
        "per-row-sorted",
        "z is a row's three largest values, and decides y.",
    ),
    "sine": _generator(
        "Corrupted sine",
        "y is a sine of x, but noise in 30% of the rows, which z marks.",
        f"After {PROVODIN}.",
        partial(corrupted.draw, "regression"),
    ),
    "bots": _bots("deterministic", "always click"),
    "bots-bernoulli": _bots("bernoulli", "click 85% of the time"),
    "bots-uniform": _bots("uniform", "click half of the time"),
    "bots-cosine": _bots("cosine", "follow a cosine"),
    "spiral": _generator(
        "Spiral",
        "Three classes on a spiral's arms. z is the radius and the unwrapped angle.",
        f"After {MOMENI}.",
        _spiral,
    ),
    "clusters-anticausal": _clusters("anticausal", "The label picks the centre."),
    "clusters-causal": _clusters("causal-independent", "The label has a rule of its own."),
    "outliers": _generator(
        "Outliers",
        "A tenth of the rows are mislabelled and five times as far out. z is a second opinion.",
        "The lupi developers.",
        lambda n, rng: replace(rows := outliers.draw(n, 5, rng), y=(rows.y > 0).astype(int)),
    ),
    "breast-cancer": CatalogueEntry(
        "Breast cancer",
        "y is 1 for a malignant tumour. x is the spread of ten measurements of its cells' nuclei, "
        "and z their worst values.",
        "W. Wolberg, W. N. Street and O. Mangasarian, through scikit-learn.",
        small_tables.breast_cancer,
    ),
    "wine": CatalogueEntry(
        "Wine",
        "y is 1 if a wine's proline reaches the median. z is five more of its measurements.",
        _WINE_CREDIT,
        small_tables.wine,
    ),
    "wine-flags": CatalogueEntry(
        "Wine, 7 columns",
        "As wine. z is the proline itself, which gives y away, and a flag near its median.",
        _WINE_CREDIT,
        small_tables.wine_flags,
    ),
    "ionosphere": CatalogueEntry(
        "Ionosphere",
        f"y is 1 for a good radar return. z is six more columns, as {MOMENI} chose them.",
        "V. Sigillito and others, through the UCI repository. CC BY 4.0.",
        small_tables.ionosphere,
        (small_tables.IONOSPHERE,),
    ),
    "ring": CatalogueEntry(
        "Ring",
        "A fixed table of simulated rows from two Gaussians. x is ten columns, and z ten more.",
        "L. Breiman's ringnorm, through KEEL. The licence is not established.",
        small_tables.ring,
        (small_tables.RING,),
    ),
    "abalone": CatalogueEntry(
        "Abalone",
        "y is 1 above nine rings. z is the rings, which give y away, and a flag at nine.",
        "W. Nash and others, through the UCI repository. CC BY 4.0.",
        small_tables.abalone,
        (small_tables.ABALONE,),
    ),
    "mnist": CatalogueEntry(
        "MNIST",
        "All 70,000 digits, the training set's first. z is the 28×28 image, and x its 7×7 "
        "reduction.",
        "Y. LeCun, C. Cortes and C. Burges. The licence is not established.",
        mnist.dataset,
        mnist.FILES,
    ),
    "mnist-poetic": CatalogueEntry(
        "Digits with poetic descriptions",
        "The 100 digits that have a description. y is 1 for a 5 and 0 for an 8, x is 10×10 pixels, "
        "and z is 21 scores of the description.",
        "V. Vapnik and A. Vashist, with descriptions by N. Pavlovich, through W. Li. For "
        "non-commercial use only.",
        poetic.dataset,
        (poetic.FILE,),
    ),
    "sarcos": _sarcos("test", sarcos.TEST_FILE),
    "sarcos-training": _sarcos("training", sarcos.TRAINING_FILE),
    "heart": _large(
        "heart",
        "Heart Disease",
        "y is 1 for heart disease or an attack. x and z are answers to a survey.",
        "The 2015 Behavioral Risk Factor Surveillance System, through alexteboul. CC0.",
        large_tables.HEART,
    ),
    "neo": _large(
        "neo",
        "NASA-NEO",
        "y is 1 for a hazardous asteroid. A row is one approach, and a group is one asteroid.",
        "NASA, through sameepvani. Public domain.",
        large_tables.NEO,
    ),
    "smoker": _large(
        "smoker",
        "Smoker or Drinker",
        "y is 1 for a drinker. These are the distinct rows among the file's first 60,000.",
        "Korea's National Health Insurance Service, through Y. Soo. CC BY-NC-SA 4.0.",
        large_tables.SMOKER_HEAD,
    ),
    "repeat-buyers": _large(
        "repeat-buyers",
        "Repeat Buyers",
        "y is 1 if a visit to an item ends in a purchase. z is its clicks and a favourite's flag.",
        "Alibaba's IJCAI-15 competition. The licence is not established.",
        repeat_buyers.LOG,
        repeat_buyers.USERS,
    ),
    **NATURAL_TABLES,
    **time_series.SOURCES,
    **crowds.SOURCES,
}
TITLES = {name: source.title for name, source in SOURCES.items()}


def names() -> list[str]:
    """Return the names that `load` and `lupi.compare` take."""
    return list(SOURCES)


def load(name: str, *, rows: int | None = None, seed: int = 0) -> Dataset:
    """Return a public data set, downloaded if need be, or draw from a generator.

    Parameters
    ----------
    name : str
        One of `names()`. Classes are numbered from 0.
    rows : int, optional
        How many rows a generator draws: by default 10,000, and at most 1,000,000.
    seed : int, default 0
        The generator's seed.

    Examples
    --------
    >>> import lupi
    >>> data = lupi.datasets.load("wine")
    >>> list(data.X.columns)
    ['cultivar', 'alcohol', 'malic_acid', 'ash']
    >>> lupi.datasets.load("experiment-1", rows=200)
    <Dataset 'experiment-1': classification, X (200, 50), Z (200, 1)>
    """
    name = look_up(name, SOURCES, "data set")
    source = SOURCES[name]
    if source.draw:
        rows = DEFAULT_ROWS if rows is None else rows
        if not (isinstance(rows, Integral) and MIN_ROWS <= rows <= MAX_ROWS):
            raise InputError(
                f"A generator draws from {MIN_ROWS} to {MAX_ROWS:,} rows, and not {rows!r}."
            )
        data = source.draw(rows, stream(seed, name))
    elif source.read and rows is None:
        data = source.read()
    else:
        raise InputError(f"`rows` is for generators, and {name} is a fixed table. Use its `take`.")
    return replace(data, name=name, description=source.full_description, credit=source.credit)


def files(chosen: Iterable[str]) -> list[DataFile]:
    """Return the files that these data sets need, each once."""
    return list({file.sha256: file for name in chosen for file in SOURCES[name].files}.values())
