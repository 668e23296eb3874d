"""The claims for privileged time series, from the two papers' abstracts."""

import pandas as pd

from lupi.evaluation.evidence import bonferroni, interval, typeset
from lupi_book.claims.claim import (
    ONE_OF_MANY,
    ONE_WILL_DO,
    OUR_SIMULATION,
    Claim,
    Judgement,
    keeps_half,
)
from lupi_book.claims.verdicts import all_exceed, all_of, any_of, exceeds, explained_by
from lupi_book.runs.scores import Scores

KARLSSON, JUNG = "Karlsson et al. (2022)", "Jung and Johansson (2022)"
ABSTRACT_ONLY = "We have read the abstract and the released code, and not the paper's"
FEW_ROWS, MANY_ROWS = 200, 400
PLACEBOS, FEATURES = ("lupts_shuffled", "lupts_self"), ("fourier", "relu")


def by_city(table: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each city and a column for each arm. The horizons weigh alike."""
    by_horizon = table.groupby(["city", "horizon", "arm"])["r2"].mean()
    return by_horizon.groupby(["city", "arm"]).mean().unstack()


def few_and_many(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    return by_city(table[table["n"] <= FEW_ROWS]), by_city(table[table["n"] >= MANY_ROWS])


def few_by_horizon(table: pd.DataFrame) -> dict[int, pd.DataFrame]:
    few = table[table["n"] <= FEW_ROWS]
    return {horizon: by_city(few[few["horizon"] == horizon]) for horizon in few["horizon"].unique()}


def averaged(table: pd.DataFrame, *keep: str) -> Scores:
    """Return each seed's mean R², over all the settings but those to `keep`."""
    return Scores(table.groupby([*keep, "arm", "seed"])[["r2"]].mean().reset_index(), "r2")


def _theorem(table: pd.DataFrame) -> Judgement:
    errors = Scores(table, "error").where(direct=0)
    at_sizes = [errors.where(n=n) for n in errors.table["n"].unique()]
    shares = [at.mean("lupts").mean / at.mean("no_pi").mean for at in at_sizes]
    return Judgement(
        all_exceed([at.of("no_pi") - at.of("lupts") for at in at_sizes], 0),
        f"at {len(shares)} sizes, LuPTS has {min(shares):.0%} to {max(shares):.0%} of the error "
        "of least squares",
    )


def _cities(table: pd.DataFrame) -> Judgement:
    few, many = few_and_many(table)
    gain, later = (scores["lupts"] - scores["no_pi"] for scores in (few, many))
    figure = all_of(exceeds(interval(gain)), exceeds(interval(gain - later)))
    other_cause = any_of(*(keeps_half(gain, few[arm] - few["no_pi"]) for arm in PLACEBOS))
    ridge, today = (interval(few[arm] - few["no_pi"]) for arm in ("ridge", "today"))
    parts = ", ".join(
        f"{typeset((scores['lupts'] - scores['no_pi']).mean(), '+.3f')} at {horizon} hours"
        for horizon, scores in few_by_horizon(table).items()
    )
    return Judgement(
        explained_by(figure, other_cause),
        f"R² gains {interval(gain):+.3f} with few rows ({parts}) and {interval(later):+.3f} with "
        f"many. With few rows and no z, ridge gains {ridge:+.3f} and today's value alone "
        f"{today:+.3f}",
    )


def _features(table: pd.DataFrame) -> Judgement:
    scores, verdicts = averaged(table), []
    for kind in FEATURES:
        gain, placebo = (scores.of(f"lupts_{kind}{z}") - scores.of(kind) for z in ("", "_shuffled"))
        figure = exceeds(interval(gain, bonferroni(len(FEATURES))))
        verdicts.append(explained_by(figure, keeps_half(gain, placebo)))
    fourier, relu = (scores.gain(f"lupts_{kind}", kind) for kind in FEATURES)
    best = max((f"lupts_{kind}" for kind in FEATURES), key=lambda arm: scores.mean(arm).mean)
    return Judgement(
        any_of(*verdicts),
        f"R² gains {fourier:+.3f} on Fourier features and {relu:+.3f} on ReLU features. Extra "
        f"trees with no z gain {scores.gain('trees', best):+.3f} over the better of the two",
    )


ON_NATURAL_DATA = True  # the front page has a table of such claims
CLAIMS = (
    Claim(
        id="lupts-theorem",
        source=f"{KARLSSON}, abstract",
        quote="when the time series are drawn from a non-stationary Gaussian-linear dynamical "
        "system of fixed horizon, learning with privileged information is more efficient than "
        "learning without it",
        statement="In a linear Markov system, chaining the steps beats least squares on x.",
        published="a theorem",
        rule=f"With no direct path, LuPTS has the lower error at every size. {ONE_OF_MANY}",
        study="lupts-theorem",
        judge=_theorem,
        departure=f"{ABSTRACT_ONLY} theorem. The system is their code's. {OUR_SIMULATION}",
    ),
    Claim(
        id="lupts-air-quality",
        source=f"{KARLSSON}, abstract",
        quote="our approach is generally preferable to classical learning, particularly when data "
        "is scarce",
        statement="On real series, LuPTS beats least squares, most of all when rows are few.",
        published="no figure in the abstract",
        rule=f"Averaged over the horizons, the gain in R² with up to {FEW_ROWS} rows is above 0, "
        f"and above the gain with {MANY_ROWS} or more. The intervals are over the five cities. "
        "Explained if a placebo keeps more than half of the first gain. The ordinary models take "
        "no part, since the baseline of the authors' main experiment is least squares.",
        study="lupts-cities",
        judge=_cities,
        departure=f"{ABSTRACT_ONLY} tables. We repeat one of its three data sets: the other two "
        "are not public.",
    ),
    Claim(
        id="lupts-random-features",
        source=f"{JUNG}, abstract",
        quote="A suite of empirical results confirm theoretical findings and show the potential of "
        "using privileged time-series information in nonlinear prediction",
        statement="On random features, too, LuPTS can beat least squares.",
        published="no figure in the abstract",
        rule="On the traffic, averaged over the horizons and sizes, LuPTS has a higher R² than "
        f"least squares on one of the two kinds of features. {ONE_WILL_DO} They cover new splits "
        "of this one table. Explained if shuffled z keeps more than half of that gain. The "
        "ordinary models take no part.",
        study="lupts-features",
        judge=_features,
        departure=f"{ABSTRACT_ONLY} figures. We run one of its five data sets, at four of the "
        "twelve sizes and with half of the repetitions, and none of its neural networks.",
    ),
)
