"""The soft target of distillation, for every estimator and study that has one."""

import numpy as np
from scipy.special import softmax

from lupi.arrays import Array


def soften(logits: Array, temperature: float) -> Array:
    """Return a teacher's class probabilities at a temperature: softmax(logits / T)."""
    return np.asarray(softmax(logits / temperature, axis=1))


def blend(hard: Array, soft: Array, hard_weight: float, soft_weight: float) -> tuple[Array, float]:
    """Fold two weighted loss terms into one: return its targets and its weight.

    The gradients of squared error and of cross-entropy are affine in the targets. So
    a·loss(hard) + b·loss(soft) has the gradient of (a + b)·loss((a·hard + b·soft) / (a + b)).
    The paper has a = 1 − λ and b = λ, as our estimators do. The released scripts have b = λT².
    """
    weight = hard_weight + soft_weight
    return (hard_weight * hard + soft_weight * soft) / weight, weight
