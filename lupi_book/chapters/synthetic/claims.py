"""Claims about distillation on synthetic data."""

from functools import partial

import pandas as pd

from lupi.evaluation.evidence import Interval
from lupi_book.chapters.synthetic import causal_claims
from lupi_book.claims.claim import (
    ACCURACY_MARGIN,
    LOPEZ_PAZ,
    PROVODIN,
    TABLE_TOLERANCE,
    Claim,
    Judgement,
    agreement,
)
from lupi_book.claims.verdicts import all_of, exceeds, negligible
from lupi_book.runs.scores import Scores

# Published mean test accuracies, in the order of ARMS.
ARMS = ("teacher", "no_pi", "student")
PUBLISHED_TABLES = {
    "clean-labels": {  # Provodin's Table 1
        200: (0.95, 0.87, 0.95),
        500: (0.95, 0.92, 0.95),
        1000: (0.95, 0.94, 0.95),
        2000: (0.95, 0.95, 0.95),
    },
    "relevant-features": {  # Provodin's Table 3
        200: (0.97, 0.84, 0.96),
        500: (0.97, 0.92, 0.97),
        1000: (0.98, 0.95, 0.97),
        2000: (0.98, 0.96, 0.97),
        5000: (0.98, 0.97, 0.97),
    },
}
PUBLISHED_EXPERIMENTS = {  # Lopez-Paz's experiments 1 to 3
    "clean-labels": (0.96, 0.88, 0.95),
    "clean-features": (0.90, 0.68, 0.70),
    "relevant-features": (0.98, 0.89, 0.97),
}
PUBLISHED_EXPERIMENT_4 = (0.96, 0.55, 0.56)
READINGS_OF_EXPERIMENT_4 = {
    "per-row-text": "the text, with z the three chosen values",
    "per-row-masked": "the text, with z the whole row, zero outside the chosen columns",
    "per-row-released": "the released script",
    "per-row-sorted": "a line commented out in the script",
}


def _with_published(scores: Scores, published: tuple[float, ...]) -> list[tuple[Interval, float]]:
    return [(scores.mean(arm), value) for arm, value in zip(ARMS, published, strict=True)]


def _table(experiment: str, table: pd.DataFrame) -> Judgement:
    scores = Scores(table, "accuracy").where(experiment=experiment)
    rows = PUBLISHED_TABLES[experiment]
    pairs = [pair for n in rows for pair in _with_published(scores.where(n=n), rows[n])]
    return agreement(pairs, TABLE_TOLERANCE)


def _original_means(table: pd.DataFrame) -> Judgement:
    scores, rows = Scores(table, "accuracy"), PUBLISHED_EXPERIMENTS
    pairs = [
        pair for name in rows for pair in _with_published(scores.where(experiment=name), rows[name])
    ]
    return agreement(pairs, TABLE_TOLERANCE)


def _original_gains(table: pd.DataFrame) -> Judgement:
    scores = Scores(table, "accuracy")
    wins = [
        exceeds(scores.gain("student", rival, experiment=name), ACCURACY_MARGIN)
        for name in ("clean-labels", "relevant-features")
        for rival in ("no_pi", "self", "shuffled")
    ]
    gains = {
        name: scores.gain("student", "no_pi", experiment=name) for name in PUBLISHED_EXPERIMENTS
    }
    return Judgement(
        all_of(*wins, negligible(gains["clean-features"], ACCURACY_MARGIN)),
        f"gains {', '.join(f'{gain.mean:+.3f}' for gain in gains.values())}",
    )


def _experiment_4(table: pd.DataFrame) -> Judgement:
    scores = Scores(table, "accuracy")
    released, commented = (
        _with_published(scores.where(experiment=name), PUBLISHED_EXPERIMENT_4)
        for name in ("per-row-released", "per-row-sorted")
    )
    means = [" / ".join(f"{ours.mean:.3f}" for ours, _ in pairs) for pairs in (released, commented)]
    return Judgement(
        agreement(released, TABLE_TOLERANCE).verdict,
        f"{means[1]} with a generator that the script comments out, and {means[0]} with the one "
        "that it runs",
    )


def _no_harm(table: pd.DataFrame) -> Judgement:
    gain = Scores(table, "accuracy").gain("student", "no_pi", experiment="per-row-released")
    return Judgement(exceeds(gain, -ACCURACY_MARGIN), f"a gain of {gain:+.3f}")


def _fades(table: pd.DataFrame) -> Judgement:
    scores = Scores(table, "accuracy")
    first = scores.gain("student", "no_pi", experiment="clean-labels", n=2000)
    third = scores.gain("student", "no_pi", experiment="relevant-features", n=5000)
    return Judgement(
        all_of(negligible(first, ACCURACY_MARGIN), negligible(third, ACCURACY_MARGIN)),
        f"gain {first:+.4f} at n = 2,000 and {third:+.4f} at n = 5,000",
    )


EVERY_MEAN = f"Every published mean lies within {TABLE_TOLERANCE} of ours."
WHICH_GENERATOR = (
    "The text, the script and a line that it comments out give different generators, and we cannot "
    "tell which was run."
)
CLAIMS = (
    Claim(
        id="lopez-paz-synthetic",
        source=f"{LOPEZ_PAZ}, experiments 1 to 3",
        quote="a distilled test classification accuracy of 70 ± 1% […] a regular test "
        "classification accuracy of 89 ± 1%",
        statement="With 200 rows, teacher, no-PI and student have the nine published accuracies.",
        published="0.96 / 0.88 / 0.95, 0.90 / 0.68 / 0.70 and 0.98 / 0.89 / 0.97",
        rule=EVERY_MEAN,
        study="synthetic-original",
        judge=_original_means,
        departure="The paper does not state its number of epochs, and its script has had two "
        "settings.",
    ),
    Claim(
        id="lopez-paz-transfer",
        source=f"{LOPEZ_PAZ}, experiments 1 to 3",
        quote="The first and third experiments provide privileged information that adds "
        "information about the target function, and therefore is beneficial to distill",
        statement="With 200 rows, distillation gains from clean labels (1) and from relevant "
        "features (3), but not from clean features (2).",
        published="gains +0.07, +0.02 (called not significant), +0.08",
        rule="In experiments 1 and 3 the student beats no-PI, self-distillation and shuffled z by "
        f"more than {ACCURACY_MARGIN}, and in experiment 2 its gain lies within "
        f"±{ACCURACY_MARGIN}.",
        study="synthetic-original",
        judge=_original_gains,
    ),
    Claim(
        id="lopez-paz-experiment-4",
        source=f"{LOPEZ_PAZ}, experiment 4",
        quote="a privileged test classification accuracy of 96 ± 2%, a regular test classification "
        "accuracy of 55 ± 3%",
        statement="When the relevant features differ from row to row, teacher, no-PI and student "
        "have the three published accuracies.",
        published="teacher / no-PI / student 0.96 / 0.55 / 0.56",
        rule=f"We follow the released script. {EVERY_MEAN}",
        study="synthetic-original",
        judge=_experiment_4,
        departure=WHICH_GENERATOR,
    ),
    Claim(
        id="lopez-paz-no-harm",
        source=f"{LOPEZ_PAZ}, experiment 4",
        quote="the distillation approach did not deteriorate the final performance",
        statement="In experiment 4, a good teacher does not harm a student that cannot imitate it.",
        published="a gain of +0.01",
        rule=f"We follow the released script. The student loses less than {ACCURACY_MARGIN}.",
        study="synthetic-original",
        judge=_no_harm,
        departure=WHICH_GENERATOR,
    ),
    Claim(
        id="table1",
        source=f"{PROVODIN}, Table 1",
        quote="Expanding the training size of Experiment 1 (Clean Labels)",
        statement="With clean labels as z, the student matches its teacher at every size, and "
        "no-PI catches up.",
        published="student 0.95; no-PI from 0.87 to 0.95",
        rule=EVERY_MEAN,
        study="synthetic",
        judge=partial(_table, "clean-labels"),
    ),
    Claim(
        id="table3",
        source=f"{PROVODIN}, Table 3",
        quote="Expanding the training size of Experiment 3 (Relevant features as privileged "
        "information)",
        statement="With relevant features as z, the student stays near its teacher, and no-PI "
        "catches up.",
        published="student 0.96 to 0.97; no-PI from 0.84 to 0.97",
        rule=EVERY_MEAN,
        study="synthetic",
        judge=partial(_table, "relevant-features"),
    ),
    Claim(
        id="synthetic-gain-fades",
        source=f"{PROVODIN}, the captions of Tables 1 and 3",
        quote="The effect of Generalized distillation wears off when the training size surpasses "
        "1000 samples.",
        statement="The gain wears off beyond 1,000 rows with clean labels, and beyond 2,000 with "
        "relevant features.",
        published="gain 0.00 at n = 2,000 and 0.00 at n = 5,000",
        rule=f"At the next size of each table, the gain's interval lies within ±{ACCURACY_MARGIN}.",
        study="synthetic",
        judge=_fades,
    ),
    *causal_claims.CLAIMS,
)
