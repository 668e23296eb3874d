"""Claims about LUPI-FNN on the spiral."""

import pandas as pd

from lupi_book.claims.claim import ACCURACY_MARGIN, LOG_TOLERANCE, MOMENI, Claim, Judgement
from lupi_book.claims.verdicts import all_of, exceeds, explained_by, matches
from lupi_book.runs.scores import Scores

# Test accuracies in the authors' notebook, from one run.
PUBLISHED = {"no_pi": 0.82, "logit": 0.93}
RATE, STEPS = 0.1, 10_000


def as_released(table: pd.DataFrame) -> Scores:
    """Return the accuracies at the notebook's step size, after its number of steps."""
    return Scores(table, "accuracy").where(rate=RATE, steps=STEPS)


def _gain(table: pd.DataFrame) -> Judgement:
    scores = as_released(table)
    figure = all_of(
        exceeds(scores.gain("logit", "no_pi")),
        *(matches(scores.mean(arm), value, LOG_TOLERANCE) for arm, value in PUBLISHED.items()),
    )
    placebos = ("logit_shuffled", "constant")
    as_good = all_of(*(exceeds(scores.gain(arm, "logit"), -ACCURACY_MARGIN) for arm in placebos))
    means = scores.table.groupby("arm")["accuracy"].mean()
    return Judgement(
        explained_by(figure, as_good),
        f"{means['no_pi']:.3f} to {means['logit']:.3f}; {means['logit_shuffled']:.3f} with the "
        f"weights shuffled, and {means['constant']:.3f} with their mean for every row",
    )


def _probability_weights(table: pd.DataFrame) -> Judgement:
    gain = as_released(table).gain("probability", "no_pi")
    return Judgement(exceeds(gain), f"gain {gain:+.3f}")


CLAIMS = (
    Claim(
        id="spiral-gain",
        source=f"{MOMENI}, section II-C, as run in their notebook",
        quote="we observed improved generalization performance",
        statement="On the spiral, weights from a teacher on z raise a network's accuracy.",
        published="0.82 to 0.93, in one run",
        rule=f"With the largest logit as the weight, the gain is above 0 and both means lie within "
        f"{LOG_TOLERANCE} of the notebook's. Explained if neither shuffled nor constant weights "
        f"lose as much as {ACCURACY_MARGIN}.",
        study="spiral",
        judge=_gain,
    ),
    Claim(
        id="spiral-probability-weights",
        source=f"{MOMENI}, section II-C",
        quote="we determined the example weights based on the softmax probability of the correct "
        "class […] improvement of on an average 3%",
        statement="Weighting each row by the teacher's probability of its class raises accuracy.",
        published="3% on average",
        rule="The gain is above 0.",
        study="spiral",
        judge=_probability_weights,
        departure="The text gives no settings, so ours are the notebook's.",
    ),
)
