"""The rule that decides whether to use z, from the loss of deciding wrongly.

Using z is taken to cost the margin. So using it loses `margin - gain` where that is positive, and
skipping it loses `gain - margin`. The gain is taken to be normal, with its standard error.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

USE, SKIP, UNDECIDED = "use_z", "skip_z", "undecided"
# The expected loss that each choice may carry, in margins. Skipping may carry less because it is
# final: z is no longer collected, so no later audit can put it right.
TOLERANCE = {USE: 1.0, SKIP: 0.25}
MAX_GROWTH = 100


@dataclass(frozen=True)
class Rule:
    """`unit` scales the tolerances. It is the margin, unless that is 0."""

    margin: float
    unit: float

    def choose(self, gain: float, error: float) -> str:
        """Return the choice with the smaller expected loss, if that loss can be borne."""
        better = USE if gain > self.margin else SKIP
        is_borne = self.expected_loss(gain, error) <= TOLERANCE[better] * self.unit
        return better if is_borne else UNDECIDED

    def expected_loss(self, gain: float, error: float) -> float:
        """Return that of the better choice: the mean of what lies on the margin's other side."""
        if not error:
            return 0.0
        distance = abs(gain - self.margin) / error
        density = np.exp(-(distance**2) / 2) / np.sqrt(2 * np.pi)
        return float(error * (density - distance * ndtr(-distance)))

    def growth_to_settle(self, gain: float, error: float) -> float | None:
        """Return how many times the labels would decide, if the gain stayed what it is."""
        for growth in np.geomspace(1.1, MAX_GROWTH, 100):
            if self.choose(gain, error / np.sqrt(growth)) != UNDECIDED:
                return float(growth)
        return None
