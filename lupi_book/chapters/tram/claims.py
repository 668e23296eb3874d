"""Claims about TRAM on the regression with corrupted labels. Lower errors are better."""

import pandas as pd

from lupi.evaluation.evidence import interval
from lupi_book.claims.claim import PROVODIN, Claim, Judgement, keeps_half
from lupi_book.claims.verdicts import all_of, exceeds, explained_by, negligible
from lupi_book.runs.scores import Scores
from lupi_book.shared.sine.leads import (
    ARMS,
    BY_THE_PENALTY,
    EPOCHS,
    ERROR_MARGIN,
    OVER_SIZES,
    ROWS,
    faster_early,
    no_more_efficient,
    while_training,
)

# The refitted head's penalty: the notebook's, and a weak one.
RELEASED_PENALTY, WEAK_PENALTY = 0.5, 0.01

# Errors in the authors' notebook, one seed each, by epochs and in the order of ARMS.
PUBLISHED = {10: (0.131, 0.070, 0.055), 200: (0.037, 0.036, 0.036)}


def _zeros(table: pd.DataFrame) -> Judgement:
    early = while_training(table).gain("tram_zeros", "tram")
    late = Scores(table, "mse").gain("tram_zeros", "tram", n=ROWS, epochs=EPOCHS)
    return Judgement(
        all_of(negligible(early, ERROR_MARGIN), negligible(late, ERROR_MARGIN)),
        f"zeros minus TRAM {early:+.4f} over epochs 10 to 100, and {late:+.4f} at 200",
    )


def _distances(table: pd.DataFrame) -> Scores:
    return Scores(table, "mse_to_mean").where(n=ROWS, epochs=EPOCHS)


def _explains_away(table: pd.DataFrame) -> Judgement:
    distances = _distances(table)
    lead, placebo = (distances.of("no_pi") - distances.of(arm) for arm in ("tram", "tram_zeros"))
    figure = all_of(negligible(distances.mean("tram"), ERROR_MARGIN), exceeds(interval(lead)))
    no_pi, tram, zeros = (distances.mean(arm).mean for arm in ARMS)
    return Judgement(
        explained_by(figure, keeps_half(lead, placebo)),
        f"distances from the mean of y given x of {tram:.5f} for TRAM, {no_pi:.5f} for no-PI and "
        f"{zeros:.5f} for TRAM zeros",
    )


def _ends_at_the_mean(table: pd.DataFrame) -> Judgement:
    distances = _distances(table)
    ends = [distances.mean(arm) for arm in ("tram", "no_pi")]
    return Judgement(
        all_of(*(negligible(end, ERROR_MARGIN) for end in ends)),
        f"TRAM and no-PI lie {ends[0].mean:.4f} and {ends[1].mean:.4f} from that mean; TRAM lies "
        f"{Scores(distances.table, 'mse').mean('tram').mean:.4f} from the clean function",
    )


CLAIMS = (
    Claim(
        id="tram-faster-early",
        source=f"{PROVODIN}, section 4.2",
        quote="This suggests that TRAM has a faster convergence rate.",
        statement="TRAM converges sooner than no-PI.",
        published="lead +0.061 at 10 epochs, in one run; the authors credit the architecture",
        rule=f"TRAM's mean error over epochs 10 to 100 is below no-PI's. {BY_THE_PENALTY}",
        study="tram-penalty",
        judge=lambda table: faster_early(RELEASED_PENALTY, WEAK_PENALTY, table),
    ),
    Claim(
        id="tram-zeros-equals-tram",
        source=f"{PROVODIN}, section 4.2",
        quote="the performance of TRAM zeros is identical to the performance of TRAM using PI",
        statement="TRAM does as well with zeros in place of z.",
        published="zeros minus TRAM −0.015 at 10 epochs and 0.000 at 200, in one run",
        rule=f"The difference lies within ±{ERROR_MARGIN}, on average over epochs 10 to 100 and at "
        "200.",
        study="tram",
        judge=_zeros,
    ),
    Claim(
        id="tram-explains-away-noise",
        source=f"Collier et al. (2022), as quoted by {PROVODIN}, section 4.2",
        quote="a near perfect fit to the true expected marginal distribution […] However, without "
        "access to PI, the noise term […] cannot be explained away.",
        statement="Features learnt with z fit the mean of y given x almost perfectly, and features "
        "learnt without it fit worse.",
        published="a plot, which we have not seen",
        rule=f"After 200 epochs, TRAM lies within {ERROR_MARGIN} of the mean of y given x, and "
        "closer than no-PI. Explained if TRAM zeros keeps more than half of that lead.",
        study="tram",
        judge=_explains_away,
        departure="The networks and their training are Provodin et al.'s, who tie these words to "
        "their picture after 10 epochs. We judge after 200, since after 10 neither fit is close.",
    ),
    Claim(
        id="tram-ends-at-the-mean",
        source=f"{PROVODIN}, section 4.2",
        quote="TRAM does not “average out” or “explain away” label noise; rather, similarly to the "
        "no-PI model, it completes the average",
        statement="The deployed model ends at the mean of y given x, and not at the clean "
        "function.",
        published="TRAM 0.036 and no-PI 0.037 from the clean function, in one run",
        rule=f"After 200 epochs, TRAM and no-PI both lie within {ERROR_MARGIN} of that mean.",
        study="tram",
        judge=_ends_at_the_mean,
    ),
    Claim(
        id="tram-sample-efficiency",
        source=f"{PROVODIN}, Figure 3",
        quote="both models enjoy the same performance after sufficient training, which suggests "
        "that TRAM is not more sample efficient",
        statement="TRAM needs no fewer rows than no-PI.",
        published="curves that overlap from 100 to 10,000 rows",
        rule=f"{OVER_SIZES}.",
        study="tram",
        judge=no_more_efficient,
    ),
)
