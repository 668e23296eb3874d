"""Claims about TRAM on the four kinds of click bot."""

import pandas as pd

from lupi_book.claims.claim import ONE_OF_MANY, PROVODIN, Claim, Judgement
from lupi_book.claims.verdicts import all_of, negligible
from lupi_book.runs.scores import Scores
from lupi_book.shared.sine.leads import (
    BY_THE_PENALTY,
    EPOCHS,
    ERROR_MARGIN,
    OVER_SIZES,
    faster_early,
    no_more_efficient,
)

# The refitted head's penalty, 1 / C: the notebook's, and a weak one.
RELEASED_PENALTY, WEAK_PENALTY = 1.0, 0.0001

# Errors in the authors' notebook, one seed each: no-PI, TRAM and TRAM zeros, by epochs.
PUBLISHED = {
    "deterministic": {50: (0.063, 0.037, 0.036), 200: (0.035, 0.035, 0.035)},
    "bernoulli": {50: (0.055, 0.024, 0.035), 200: (0.025, 0.022, 0.023)},
    "uniform": {50: (0.043, 0.014, 0.013), 200: (0.012, 0.011, 0.011)},
    "cosine": {50: (0.049, 0.029, 0.033), 200: (0.021, 0.021, 0.021)},
}


def _same_end(table: pd.DataFrame) -> Judgement:
    distances = Scores(table, "mse_to_mean").where(n=10_000, epochs=EPOCHS)
    ends = [distances.mean(arm, task=task) for task in PUBLISHED for arm in ("no_pi", "tram")]
    return Judgement(
        all_of(*(negligible(end, ERROR_MARGIN) for end in ends)),
        f"the largest distance from P(y = 1 | x) is {max(ends, key=lambda end: end.high):.4f}",
    )


CLAIMS = (
    Claim(
        id="click-bots-faster-early",
        source=f"{PROVODIN}, Appendix D",
        quote="we can see that TRAM enables a faster convergence rate",
        statement="With each kind of bot, TRAM converges sooner than no-PI.",
        published="leads of 0.020 to 0.031 at 50 epochs, in one run each",
        rule="For all four kinds, TRAM's mean error over epochs 10 to 100 is below no-PI's. "
        f"{BY_THE_PENALTY}",
        study="click-bots-penalty",
        judge=lambda table: faster_early(RELEASED_PENALTY, WEAK_PENALTY, table),
    ),
    Claim(
        id="tram-classification",
        source=f"{PROVODIN}, Appendix D",
        quote="both models No PI and TRAM eventually converged to the same functions, which do "
        "not correspond to the noise-free function",
        statement="With each kind of bot, TRAM and no-PI both end at P(y = 1 | x).",
        published="leads of at most 0.003 at 200 epochs, in one run each",
        rule=f"For all four kinds, after 200 epochs on 10,000 rows, TRAM and no-PI both lie within "
        f"{ERROR_MARGIN} of that function.",
        study="click-bots",
        judge=_same_end,
    ),
    Claim(
        id="click-bots-sample-efficiency",
        source=f"{PROVODIN}, Figure 7",
        quote="both models converge to roughly the same value […] which suggests that TRAM doesn’t "
        "enhance the sample efficiency",
        statement="With each kind of bot, TRAM needs no fewer rows than no-PI.",
        published="roughly the same error from 100 to 10,000 rows",
        rule=f"{OVER_SIZES} for every kind. {ONE_OF_MANY}",
        study="click-bots",
        judge=no_more_efficient,
    ),
)
