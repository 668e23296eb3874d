"""A classification problem with known oracle slacks: y = sign(signal·x₁ + N(0, 1)), x ~ N(0, I)."""

from functools import cache

import numpy as np
from scipy import optimize, special

from lupi.arrays import Array


def draw(n: int, dimension: int, signal: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return x, and labels of −1 and 1."""
    x = rng.standard_normal((n, dimension))
    return x, np.sign(signal * x[:, 0] + rng.standard_normal(n))


def excess_error(weights: Array, signal: float | Array) -> Array:
    """Return by how much the rule sign(w·x) errs more often than the best rule, sign(x₁).

    Two normal scores with correlation ρ disagree in sign with probability arccos(ρ) / π.
    """
    best = signal / np.hypot(1, signal)
    cosine = weights[..., 0] / np.linalg.norm(weights, axis=-1)
    return np.asarray((np.arccos(best * cosine) - np.arccos(best)) / np.pi)


@cache
def oracle_scale(signal: float) -> float:
    """Return the c for which c·x₁ has the lowest expected hinge loss."""

    # The loss's derivative is −E[u; u < 1/c], where u = y·x₁ has density 2·φ(u)·Φ(signal·u).
    def partial_mean(limit: float) -> float:
        spread = np.hypot(1, signal)
        rising = signal / spread * special.ndtr(spread * limit)
        return float(rising - np.exp(-(limit**2) / 2) * special.ndtr(signal * limit))

    return 1 / float(optimize.brentq(partial_mean, 1e-9, 40))


def fit_hinge(x: Array, y: Array, margins: Array) -> Array:
    """Minimise Σ max(0, marginᵢ − yᵢ·w·xᵢ): an SVM with no penalty, whose margins are 1 − slack.

    The dual linear programme has one constraint for each feature, and their multipliers are w.
    """
    signed = (y[:, None] * x).T
    dual = optimize.linprog(-margins, A_eq=signed, b_eq=np.zeros(len(signed)), bounds=(0, 1))
    return -np.asarray(dual.eqlin.marginals)
