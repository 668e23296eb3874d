"""Claims about distillation on MNIST."""

import pandas as pd

from lupi.evaluation.evidence import Interval, interval
from lupi_book.claims.claim import (
    ACCURACY_MARGIN,
    LOG_TOLERANCE,
    LOPEZ_PAZ,
    PROVODIN,
    Claim,
    Judgement,
    agreement,
)
from lupi_book.claims.verdicts import all_of, exceeds, explained_by, negligible
from lupi_book.runs.scores import Scores

SIZES = (300, 500)

# Mean test accuracies in Provodin's released log, by n and epochs, in the order of ARMS.
ARMS = ("teacher", "no_pi", "student", "self")
LOGGED = {
    300: {
        30: (0.805, 0.583, 0.693, 0.587),
        50: (0.815, 0.705, 0.756, 0.699),
        100: (0.817, 0.788, 0.808, 0.783),
        200: (0.816, 0.821, 0.829, 0.816),
        300: (0.807, 0.823, 0.829, 0.818),
        400: (0.810, 0.826, 0.566, 0.822),
    },
    500: {
        30: (0.847, 0.713, 0.782, 0.712),
        50: (0.847, 0.788, 0.817, 0.783),
        100: (0.846, 0.833, 0.846, 0.827),
        200: (0.844, 0.850, 0.857, 0.845),
        300: (0.841, 0.854, 0.812, 0.849),
        400: (0.839, 0.851, 0.159, 0.847),
    },
}
FIGURE_EPOCHS = (30, 50, 100, 200)
# The share of that log's students that score exactly 0.098, by n and epochs.
LOGGED_COLLAPSES = {(300, 300): 0.0, (300, 400): 0.36, (500, 300): 0.06, (500, 400): 0.92}

# Mean test accuracies in Lopez-Paz's released logs. Students are by temperature, over all λ > 0.
SWEEP_TEACHER = {300: 0.801, 500: 0.837}
SWEEP_NO_PI = {300: 0.470, 500: 0.589}
SWEEP_STUDENTS = {
    300: {1: 0.471, 2: 0.492, 5: 0.572, 10: 0.623, 20: 0.629, 50: 0.552},
    500: {1: 0.595, 2: 0.618, 5: 0.687, 10: 0.729, 20: 0.727, 50: 0.687},
}


def sweep_students(scores: Scores, n: int, temperature: float) -> Interval:
    """Return the mean accuracy of one temperature's students with λ > 0."""
    return interval(_student_accuracies(scores, n, temperature))


def _student_accuracies(scores: Scores, n: int, temperature: float) -> "pd.Series[float]":
    rows = scores.where(arm="student", n=n, temperature=temperature).table
    return rows[rows["imitation"] > 0].groupby("seed")["accuracy"].mean()


def gain_at_equal_cost(scores: Scores, n: int, epochs: int) -> Interval:
    """Return the student's gain over a no-PI model that is given the teacher's epochs too."""
    return interval(
        scores.of("student", n=n, epochs=epochs) - scores.of("no_pi", n=n, epochs=2 * epochs)
    )


def _both(gains: list[Interval], spec: str = "+.3f") -> str:
    return " and ".join(format(gain, spec) for gain in gains)


def _sweep(table: pd.DataFrame) -> Judgement:
    scores = Scores(table, "accuracy")
    pairs = []
    for n in SIZES:
        pairs.append((scores.mean("teacher", n=n), SWEEP_TEACHER[n]))
        pairs.append((scores.mean("no_pi", n=n, epochs=50), SWEEP_NO_PI[n]))
        for temperature, logged in SWEEP_STUDENTS[n].items():
            pairs.append((sweep_students(scores, n, temperature), logged))
    return agreement(pairs, LOG_TOLERANCE)


def _figure(table: pd.DataFrame) -> Judgement:
    scores = Scores(table, "accuracy")
    pairs = [
        (scores.mean(arm, n=n, epochs=epochs), logged)
        for n in SIZES
        for epochs in FIGURE_EPOCHS
        for arm, logged in zip(ARMS, LOGGED[n][epochs], strict=True)
    ]
    return agreement(pairs, LOG_TOLERANCE)


def _gain_at_50(table: pd.DataFrame) -> Judgement:
    scores, gains, at_equal_cost = Scores(table, "accuracy"), [], []
    for n in SIZES:
        students = (
            _student_accuracies(scores, n, temperature) for temperature in SWEEP_STUDENTS[n]
        )
        best = max(students, key=lambda accuracies: accuracies.mean())
        gains.append(interval(best - scores.of("no_pi", n=n, epochs=50)))
        at_equal_cost.append(interval(best - scores.of("no_pi", n=n, epochs=100)))
    return Judgement(
        explained_by(
            all_of(*(exceeds(gain) for gain in gains)),
            all_of(*(exceeds(-gain) for gain in at_equal_cost)),
        ),
        f"gain {_both(gains)}; over no-PI at 100 epochs, {_both(at_equal_cost)}",
    )


def _vanishes(table: pd.DataFrame) -> Judgement:
    gains = [Scores(table, "accuracy").gain("student", "no_pi", n=n, epochs=200) for n in SIZES]
    verdict = all_of(*(negligible(gain, ACCURACY_MARGIN) for gain in gains))
    return Judgement(verdict, f"gain {_both(gains, '+.4f')}")


def _teacher_cost(table: pd.DataFrame) -> Judgement:
    gains = [gain_at_equal_cost(Scores(table, "accuracy"), n, 50) for n in SIZES]
    return Judgement(all_of(*(exceeds(-gain, -ACCURACY_MARGIN) for gain in gains)), _both(gains))


CLAIMS = (
    Claim(
        id="mnist-sweep",
        source=f"{LOPEZ_PAZ}, experiment 5",
        quote="test their accuracies at multiple levels of temperature and imitation",
        statement="After 50 epochs, the student's accuracy on 7×7 digits depends on the "
        "temperature, and peaks at T = 10 to 20.",
        published="in their log at n = 300: no-PI 0.470, students 0.623 at T = 10",
        rule="At both sizes, the teacher, no-PI and each temperature's students (averaged over "
        f"λ > 0) lie within {LOG_TOLERANCE} of the authors' logs.",
        study="mnist-sweep",
        judge=_sweep,
    ),
    Claim(
        id="mnist-gain-at-50-epochs",
        source=f"{LOPEZ_PAZ}, experiment 5",
        quote="we see a significant improvement in classification accuracy when distilling the "
        "privileged information",
        statement="Distilling the full image improves a classifier of 7×7 digits (n = 300 and "
        "500, 50 epochs).",
        published="in their log, at the best temperature: gain +0.159 and +0.140",
        rule="At both sizes, the best temperature's students (averaged over λ > 0) beat no-PI. "
        "Explained, by short training, if no-PI beats them once it is given the teacher's 50 "
        "epochs too.",
        study="mnist-sweep",
        judge=_gain_at_50,
    ),
    Claim(
        id="mnist-figure1",
        source=f"{PROVODIN}, Figure 1",
        quote="the reported effects are indeed visible around 50 epochs",
        statement="From 30 to 200 epochs, no-PI climbs toward the student, and both pass the "
        "teacher.",
        published="in their log at n = 300: no-PI from 0.583 to 0.821, student from 0.693 to 0.829",
        rule="Teacher, no-PI, student and self-distillation lie within "
        f"{LOG_TOLERANCE} of the authors' log at both sizes and at 30, 50, 100 and 200 epochs.",
        study="mnist",
        judge=_figure,
    ),
    Claim(
        id="mnist-gain-vanishes",
        source=f"{PROVODIN}, section 4.1",
        quote="the reported effects […] quickly disappear when we allow all models to continue "
        "training",
        statement="The gain on MNIST disappears when all models train longer.",
        published="in their log at 200 epochs: gain +0.008 and +0.007",
        rule="At 200 epochs, where their figure ends, the gain's interval lies within "
        f"±{ACCURACY_MARGIN} at both sizes.",
        study="mnist",
        judge=_vanishes,
    ),
    Claim(
        id="mnist-teacher-cost",
        source=f"{PROVODIN}, section 4.1",
        quote="there is no evidence of […] computational efficiency by using Generalised "
        "distillation in this setting",
        statement="With the teacher's 50 epochs counted, distillation saves no computation.",
        published="in their log: student at 50 epochs minus no-PI at 100, −0.032 and −0.016",
        rule=f"At both sizes, that difference's interval lies below +{ACCURACY_MARGIN}.",
        study="mnist",
        judge=_teacher_cost,
    ),
)
