"""Claims about Provodin's four real tasks. Scores are shares here, and points on the pages."""

from functools import partial

import pandas as pd

from lupi_book.claims.claim import ACCURACY_MARGIN, ONE_OF_MANY, PROVODIN, Claim, Judgement
from lupi_book.claims.verdicts import Verdict, all_exceed, all_of, exceeds, matches, negligible
from lupi_book.runs.scores import Scores

ARMS = ("no_pi", "tram", "student", "teacher")
METRIC = {
    "repeat-buyers": "normalised_auc",
    "heart": "normalised_auc",
    "neo": "accuracy",
    "smoker": "accuracy",
}
METRIC_TOLERANCE, LOSS_TOLERANCE = 0.006, 0.004
NO_BENEFIT = (
    "there is no benefit from using TRAM or Generalized distillation over no-PI model for all "
    "datasets"
)

# The metric and the loss of ARMS, in Table 2.
PUBLISHED = {
    "repeat-buyers": ((0.6313, 0.6289, 0.6288, 0.7323), (0.2189, 0.2194, 0.2183, 0.1938)),
    "heart": ((0.6164, 0.6162, 0.6111, 0.6738), (0.2557, 0.2555, 0.2543, 0.2422)),
    "neo": ((0.9028, 0.9026, 0.9029, 0.9135), (0.1945, 0.1948, 0.1951, 0.1818)),
    "smoker": ((0.6905, 0.6654, 0.6909, 0.7308), (0.5823, 0.6125, 0.5820, 0.5157)),
}
# The same, as our means of the last rows of the authors' logs.
LOGGED = {
    "repeat-buyers": ((0.6314, 0.6289, 0.6275, 0.7325), (0.2189, 0.2195, 0.2186, 0.1938)),
    "heart": ((0.6164, 0.6111, 0.6162, 0.6738), (0.2557, 0.2555, 0.2543, 0.2422)),
    "neo": ((0.9028, 0.9026, 0.9029, 0.9135), (0.1945, 0.1958, 0.1951, 0.1818)),
    "smoker": ((0.6905, 0.6654, 0.6909, 0.7380), (0.5823, 0.6125, 0.5820, 0.5161)),
}


def final(table: pd.DataFrame, task: str, column: str | None = None) -> Scores:
    """Return the finished models' scores on all test rows; by default, the paper's metric."""
    return Scores(table, column or METRIC[task]).where(task=task, test_rows="all")


def _listed(values: tuple[float, ...]) -> str:
    return ", ".join(f"{100 * value:.2f}" for value in values)


def _means(scores: Scores) -> str:
    return _listed(tuple(scores.mean(arm).mean for arm in ARMS))


def _row(task: str, table: pd.DataFrame) -> Judgement:
    if task not in set(table["task"]):
        return Judgement(Verdict.NOT_RUN, "nothing: its files need an account")
    metric, loss = final(table, task), final(table, task, "loss")
    parts = [
        matches(scores.mean(arm), logged, tolerance)
        for scores, row, tolerance in zip(
            (metric, loss), LOGGED[task], (METRIC_TOLERANCE, LOSS_TOLERANCE), strict=True
        )
        for arm, logged in zip(ARMS, row, strict=True)
    ]
    close = parts.count(Verdict.REPRODUCED)
    return Judgement(all_of(*parts), f"{_means(metric)}; {close} of 8 means match the logs")


def _smoker(table: pd.DataFrame) -> Judgement:
    scores = final(table, "smoker")
    order = all_of(
        exceeds(scores.gain("teacher", "no_pi"), ACCURACY_MARGIN),
        exceeds(scores.gain("no_pi", "tram"), ACCURACY_MARGIN),
        negligible(scores.gain("student", "no_pi"), ACCURACY_MARGIN),
    )
    return Judgement(order, f"{_means(scores)}, on 60,000 of the 991,346 rows")


def _no_gain(table: pd.DataFrame) -> Judgement:
    tasks = [task for task in METRIC if task in set(table["task"])]
    gains = [
        scores.of(arm) - scores.of("no_pi")
        for task in tasks
        for scores in (final(table, task, "accuracy"), final(table, task, "normalised_auc"))
        for arm in ("tram", "student")
    ]
    return Judgement(
        all_exceed([-gain for gain in gains], -ACCURACY_MARGIN),
        f"on the {len(tasks)} sets that were run, the largest gain in either metric is "
        f"{100 * max(gain.mean() for gain in gains):z.2f} points",
    )


def _table2(task: str, name: str, finding: str) -> Claim:
    metric = "accuracy" if METRIC[task] == "accuracy" else "2·AUC − 1"
    in_full = (
        f"All four means lie within {100 * METRIC_TOLERANCE:g} points of the metric, and "
        f"{LOSS_TOLERANCE} of the loss, in the authors' logs."
    )
    in_part = (
        "We have only part of the rows, so we judge the differences and not the levels: the "
        "teacher is over a point above no-PI, TRAM over a point below, and distillation within one."
    )
    return Claim(
        id=f"table2-{task}",
        source=f"{PROVODIN}, section 5 and Table 2",
        quote=f"{NO_BENEFIT}, with TRAM performing substantially worse in Smoker or Drinker dataset"
        if task == "smoker"
        else NO_BENEFIT,
        statement=f"On {name}, {finding}.",
        published=f"{metric} of {_listed(PUBLISHED[task][0])} for no-PI, TRAM, distillation and "
        "the teacher",
        rule=in_part if task == "smoker" else in_full,
        study="real-data",
        judge=_smoker if task == "smoker" else partial(_row, task),
        departure="We have 60,000 of its 991,346 rows." if task == "smoker" else "",
    )


ONLY_THE_TEACHER = "the teacher is ahead, and both methods end beside no-PI"
CLAIMS = (
    _table2("heart", "Heart Disease", ONLY_THE_TEACHER),
    _table2("neo", "NASA-NEO", ONLY_THE_TEACHER),
    _table2("smoker", "Smoker or Drinker", "distillation ends beside no-PI, and TRAM below it"),
    _table2("repeat-buyers", "Repeat Buyers", ONLY_THE_TEACHER),
    Claim(
        id="real-data-no-gain",
        source=f"{PROVODIN}, Table 2 and Figure 4",
        quote=NO_BENEFIT,
        statement="On real data, neither TRAM nor distillation beats the model without z.",
        published="no gain on four sets",
        rule="On each set that was run, both methods' gains over no-PI lie below one point, in "
        f"accuracy and in 2·AUC − 1. {ONE_OF_MANY}",
        study="real-data",
        judge=_no_gain,
    ),
)
