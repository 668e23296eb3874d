"""Generated tables, each of which could trip up a method that uses z.

x has 20 normal columns, which set a signal. z is the signal plus luck, and y follows as each
family says. A case is one row, except where it is seen several times.
"""

from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from lupi.arrays import Array

Quantity = Literal["lasting", "noisy-reading", "reversed", "direct", "curved", "skewed"]
Classes = Literal["rare", "groups", "copies", "weights"]
Family = Literal[Quantity, Classes]
QUANTITIES, FAMILIES = get_args(Quantity), get_args(Family)
WIDTH, FRESH_ROWS, VISITS, RARE_SHARE, THINNED = 20, 2000, 3, 0.05, 4
# How much of the luck in z reaches y, where that is not all of it.
LASTING = {"noisy-reading": 0, "curved": 0, "reversed": -1}


class FamilyDraw(NamedTuple):
    """`y` has NaN for no label, and `more` holds the other arguments of `fit`."""

    x: Array
    z: Array
    y: Array
    more: dict[str, Any]
    fresh_x: Array
    fresh_y: Array


def draw(family: str, labels: int, unlabelled: int, rng: np.random.Generator) -> FamilyDraw:
    """The labelled and the fresh cases do not depend on the number of unlabelled ones."""
    slopes = rng.standard_normal((2, WIDTH)) / WIDTH**0.5
    fresh_x, _, fresh_y = _cases(family, FRESH_ROWS, slopes, rng)
    (x, z, y, more), (other_x, other_z, _, other) = (
        _as_seen(family, count, slopes, rng) for count in (labels, unlabelled)
    )
    if "groups" in more:
        other["groups"] += labels
    return FamilyDraw(
        np.vstack([x, other_x]),
        np.r_[z, other_z],
        np.r_[y, np.full(len(other_z), np.nan)],
        {name: np.r_[more[name], other[name]] for name in more},
        fresh_x,
        fresh_y,
    )


def _cases(
    family: str, count: int, slopes: Array, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    x, (luck, noise) = rng.standard_normal((count, WIDTH)), rng.standard_normal((2, count))
    signal = x @ slopes[0]
    if family == "curved":
        signal = 1.3 * np.abs(x[:, 0]) + 0.7 * x[:, 1] * np.sign(x[:, 2]) + 0.5 * x[:, 3]
    if family == "skewed":
        x[:, 0] = np.exp(1.2 * x[:, 0])
        signal = x[:, 0] + x[:, 1]
    y = signal + LASTING.get(family, 1) * luck + (family == "direct") * (x @ slopes[1]) + noise / 2
    if family == "rare":
        y = y.argsort().argsort() >= (1 - RARE_SHARE) * count
    elif family not in QUANTITIES:
        y = y > 0
    return x, signal + luck, y.astype(float)


def _as_seen(
    family: str, count: int, slopes: Array, rng: np.random.Generator
) -> tuple[Array, Array, Array, dict[str, Any]]:
    """Repeat each case, with or without a jitter; or keep one negative in four, and weight it."""
    if family == "weights":
        x, z, y = _cases(family, THINNED * count, slopes, rng)
        kept = np.flatnonzero((y == 1) | (rng.random(len(y)) < 1 / THINNED))[:count]
        return x[kept], z[kept], y[kept], {"sample_weight": np.where(y[kept], 1, THINNED)}
    x, z, y = _cases(family, count, slopes, rng)
    if family not in ("groups", "copies"):
        return x, z, y, {}
    x, z, y = (part.repeat(VISITS, axis=0) for part in (x, z, y))
    if family == "copies":
        return x, z, y, {}
    x, z = (part + rng.standard_normal(part.shape) / 10 for part in (x, z))
    return x, z, y, {"groups": np.arange(count).repeat(VISITS)}
