"""Claims about distillation on SARCOS. Errors are of standardised torques: lower is better."""

import pandas as pd

from lupi.evaluation.evidence import Interval, interval
from lupi_book.claims.claim import LOG_TOLERANCE, LOPEZ_PAZ, PROVODIN, Claim, Judgement, agreement
from lupi_book.claims.verdicts import Verdict, all_of, exceeds, explained_by, negligible
from lupi_book.runs.scores import Scores

EPOCHS = 50
# "No better" means by less than 1% of the torque's variance.
ERROR_MARGIN = 0.01

# Mean errors in Provodin's released log. Students are by temperature, at λ = 0, 0.5 and 1.
LOGGED_IMITATIONS = (0.0, 0.5, 1.0)
LOGGED_STUDENTS = {
    1: (1.824, 1.674, 1.586),
    2: (1.822, 1.410, 1.157),
    5: (1.818, 1.281, 1.028),
    10: (1.825, 1.249, 1.010),
    20: (1.825, 1.230, 1.007),
    50: (1.830, 1.222, 1.004),
}
LOGGED_TEACHER = 1.688
LOGGED_ZERO = 0.996


def over_torques(table: pd.DataFrame, column: str) -> Scores:
    """Average an error over the seven torques, so that a seed is one replicate."""
    keys = ["seed", "arm", "epochs", "temperature", "imitation"]
    return Scores(table.groupby(keys, dropna=False)[[column]].mean().reset_index(), column)


def students(scores: Scores) -> pd.DataFrame:
    """Return the released grid's errors: a row for each seed, a column for each (T, λ)."""
    rows = scores.where(arm="student", epochs=EPOCHS).table
    return rows.pivot_table(scores.column, "seed", ["temperature", "imitation"])


def _best_gain(scores: Scores) -> Interval:
    """Return how far the grid's best student with λ > 0 lowers no-PI's error."""
    taught = students(scores).drop(columns=0, level="imitation")
    return interval(scores.of("no_pi", epochs=EPOCHS) - taught[taught.mean().idxmin()])


def _distillation_helps(table: pd.DataFrame) -> Judgement:
    by_pairs, by_row = (_best_gain(over_torques(table, error)) for error in ("all_pairs", "mse"))
    return Judgement(
        explained_by(exceeds(by_pairs, ERROR_MARGIN), exceeds(-by_row, -ERROR_MARGIN)),
        f"the best setting changes the all-pairs error by {-by_pairs:+.3f}; row by row, the best "
        f"changes the error by {-by_row:+.4f}",
    )


def _temperature_bug(table: pd.DataFrame) -> Judgement:
    grid = students(over_torques(table, "all_pairs"))
    curves = agreement(
        [
            (interval(grid[temperature, imitation]), logged)
            for temperature, row in LOGGED_STUDENTS.items()
            for imitation, logged in zip(LOGGED_IMITATIONS, row, strict=True)
        ],
        LOG_TOLERANCE,
    )
    whole, unscaled = (interval(grid[1, 0] - grid[temperature, 1]) for temperature in (50, 1))
    from_scaling = exceeds(interval(grid[1, 1] - grid[50, 1]), ERROR_MARGIN)
    fully = negligible(unscaled, LOG_TOLERANCE)
    return Judgement(
        all_of(from_scaling, Verdict.EXPLAINED if fully == Verdict.REFUTED else fully),
        f"the error falls by {whole:.3f} at T = 50, and by {unscaled:.3f} at T = 1, where nothing "
        f"is scaled; {curves.measured}",
    )


def _no_transfer(table: pd.DataFrame) -> Judgement:
    scores = over_torques(table, "all_pairs")
    best, zeros = students(scores)[50, 1], scores.of("zeros", epochs=EPOCHS, imitation=1)
    return Judgement(
        exceeds(interval(best - zeros), -ERROR_MARGIN),
        f"{best.mean():.3f} at T = 50, and {zeros.mean():.3f} with a teacher that says 0",
    )


def _zeros_best(table: pd.DataFrame) -> Judgement:
    def lead_of_zero(scores: Scores) -> Interval:
        grid = students(scores)
        return interval(grid[grid.mean().idxmin()] - scores.of("predict_zero"))

    all_pairs, mse = over_torques(table, "all_pairs"), over_torques(table, "mse")
    return Judgement(
        explained_by(exceeds(lead_of_zero(all_pairs), -ERROR_MARGIN), exceeds(-lead_of_zero(mse))),
        f"zero {mse.mean('predict_zero').mean:.3f}; the best student "
        f"{students(all_pairs).mean().min():.3f} over all pairs, but "
        f"{students(mse).mean().min():.3f} row by row",
    )


TEST_FILE_ONLY = "Our training rows come from the test file too. They give the logged errors."
CLAIMS = (
    Claim(
        id="sarcos-distillation-helps",
        source=f"{LOPEZ_PAZ}, experiment 7",
        quote="the performance improvement in mean squared error when using generalized "
        "distillation",
        statement="Distilling the other six torques lowers the mean squared error on SARCOS.",
        published="in their log: from 1.823 without distillation to 1.005 at T = 50, λ = 1",
        rule="Under the scripts' error, the grid's best student beats no-PI by more than "
        f"{ERROR_MARGIN}. Explained, by that error, if row by row no student does.",
        study="sarcos",
        judge=_distillation_helps,
        departure=TEST_FILE_ONLY,
        gives_their_figures=True,
    ),
    Claim(
        id="sarcos-temperature-bug",
        source=f"{PROVODIN}, Appendix B",
        quote="the performance improvement can fully be attributed to the temperature scaling",
        statement="The whole improvement comes from dividing the teacher's prediction by T.",
        published="in their log: 1.824 for no-PI; at λ = 1, 1.586 at T = 1 and 1.004 at T = 50",
        rule="Under the scripts' error and at λ = 1, T = 50 beats T = 1 by more than "
        f"{ERROR_MARGIN}, and T = 1 lies within ±{LOG_TOLERANCE} of no-PI. Explained, in part by "
        "another cause, if the scaling has that effect but T = 1 differs from no-PI by more.",
        study="sarcos",
        judge=_temperature_bug,
        departure=TEST_FILE_ONLY,
        gives_their_figures=True,
    ),
    Claim(
        id="sarcos-no-transfer",
        source=f"{PROVODIN}, Appendix B",
        quote="and not to a successful knowledge transfer of PI",
        statement="The best published errors need no knowledge of z.",
        published="in their log: 1.004 at T = 50 and λ = 1, and 0.996 for zeros",
        rule=f"Under the scripts' error, the student at T = 50 and λ = 1 does not beat by "
        f"{ERROR_MARGIN} one whose teacher says 0.",
        study="sarcos",
        judge=_no_transfer,
        departure=TEST_FILE_ONLY,
        gives_their_figures=True,
    ),
    Claim(
        id="sarcos-zeros-best",
        source=f"{PROVODIN}, Figure 5",
        quote="due to the experiment setup, plugging in all zeros as a target for the student "
        "model corresponds to the best student’s performance",
        statement="In this experiment's set-up, all zeros do as well as the best student.",
        published="in their log: zero 0.996, the best student 1.004",
        rule=f"Under the scripts' error, no student beats zero by {ERROR_MARGIN}. Explained, by "
        "that error, if the best student beats zero row by row. The authors rightly blame the "
        "set-up; the error is a part of it that they do not name.",
        study="sarcos",
        judge=_zeros_best,
        departure=TEST_FILE_ONLY,
        gives_their_figures=True,
    ),
)
