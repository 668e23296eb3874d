"""Made-up records: a study's record with its means moved, and the noise between seeds kept.

A change takes a table and edits it in place. `rows` is a query. Scores stay in their range, so that
a rule cannot be met by an error below 0 or an accuracy above 1.
"""

import numpy as np

SHARES = ("accuracy", "normalised_auc", "r2")


def _move(table, chosen, column, old, new):
    values = table.loc[chosen, column]
    if column in SHARES:  # scale the distance from 1, so that no score exceeds 1
        table.loc[chosen, column] = 1 - (1 - values) * (1 - new) / (1 - old)
    elif column == "mean_margin":  # the one score without a range
        table.loc[chosen, column] = values + new - old
    else:
        table.loc[chosen, column] = values * new / old


def _chosen(table, rows):
    chosen = table.eval(rows)
    assert chosen.any(), rows
    return chosen


def level(rows, column, value):
    """Give the rows this mean."""

    def change(table):
        chosen = _chosen(table, rows)
        _move(table, chosen, column, table.loc[chosen, column].mean(), value)

    return change


def levels(column, keys, values, rows="seed >= 0"):
    """Give each combination of `keys` its mean from `values`."""

    def change(table):
        for key, value in values.items():
            terms = [f"{name} == {part!r}" for name, part in zip(keys, key, strict=True)]
            level(" and ".join([rows, *terms]), column, value)(table)

    return change


def like(arm, other, column, by=(), plus=0.0, times=1.0, rows="seed >= 0"):
    """In each setting of `by`, give `arm` the mean of `other`, times `times` and plus `plus`."""

    def change(table):
        kept = table.query(rows)
        for _, group in kept.groupby(list(by) or np.zeros(len(kept))):
            means = group.groupby("arm")[column].mean()
            chosen = group.index[group["arm"] == arm]
            _move(table, chosen, column, means[arm], means[other] * times + plus)

    return change


def scaled(rows, column, factor):
    """Multiply the rows' scores by a number, or by an expression in the table's columns."""

    def change(table):
        chosen = _chosen(table, rows)
        table.loc[chosen, column] *= table[chosen].eval(str(factor))

    return change


def is_possible(made, record):
    """Say whether no error has been taken below 0, and no accuracy above 1."""
    scores = made.select_dtypes("number").drop(columns="mean_margin", errors="ignore")
    never_negative = scores.columns.drop("r2", errors="ignore")
    newly_negative = (scores[never_negative] < 0) & (record[never_negative] >= 0)
    shares = scores[scores.columns.intersection(SHARES)]
    return not newly_negative.any(axis=None) and not (shares > 1).any(axis=None)


ACCURACY, PAIRS, DISTANCE = "accuracy", "all_pairs", "mse_to_mean"


def by_arm(rows, arms):
    return {
        (key, arm): mean for key, row in rows.items() for arm, mean in zip(arms, row, strict=True)
    }


def published(column, key, rows, arms, among="seed >= 0"):
    return levels(column, (key, "arm"), by_arm(rows, arms), among)


def student_gains(plus, by, rows="seed >= 0"):
    return like("student", "no_pi", ACCURACY, by, plus, rows=rows)


def tram_leads(lead, by, rows="seed >= 0", arm="tram"):
    return like(arm, "no_pi", "mse", ["task", "n", "epochs", *by], plus=-lead, rows=rows)


def faster_early(weak):
    def leading(lead, rows):
        return tram_leads(lead, ["penalty"], f"n == 2500 and epochs > 0 and {rows}")

    # A weak penalty alone explains nothing: the networks' own last layers still show the lead.
    true = [leading(0.005, "penalty > 0"), leading(0, f"penalty == {weak}")]
    unrefitted = like("tram", "no_pi", "mse", ["task", "seed"], plus=0.02, rows=UNREFITTED)
    return true, [leading(-0.005, "penalty > 0")], [*true, unrefitted]


def errs(arm, other, plus=0.0, by=("task", "n"), rows="seed >= 0"):
    return like(arm, other, "error", by, plus, rows=rows)


def leads_the_svm(methods, placebos, by=("task", "n"), rows="seed >= 0"):
    def leading(arms, lead):
        return [errs(arm, "svm", -lead, by, rows) for arm in arms]

    true = [*leading(methods, 0.03), *leading(placebos, 0)]
    return true, leading(methods, -0.03), [*true, *leading(placebos, 0.03)]


UNREFITTED = "n == 2500 and 10 <= epochs <= 100 and penalty != penalty"
