"""The report on the audit's model, the unlabelled rows as judges, and the page's examples."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, norm
from sklearn.model_selection import KFold

import lupi
from lupi.auditing.deciding import model_report
from lupi.auditing.fitting.folds import outer_folds
from lupi.auditing.fitting.judging import Answers, Tested as Fit, choose_judges, judged
from lupi.auditing.preparing.problem import read_problem
from lupi.cli import main
from lupi.evaluation.fitting import Scored
from lupi.evaluation.metrics import choose_metric
from lupi.evaluation.placebos import NONE, Arm
from tests.paths import CLONE

QUICK = {"quick": True, "cv": KFold(3), "n_jobs": 1}
rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(1500, 3)), columns=["idle", "<b>strong</b>", "weak\\"])
SIGNAL, NOISE = X.to_numpy() @ [0, 2, 0.7], rng.normal(size=(2, 1500))


@pytest.mark.usefixtures("few_trees")
@pytest.mark.slow
def test_a_quantitys_report_has_the_known_errors_and_drivers():
    result = lupi.audit(X, 500 + SIGNAL + NOISE[0], NOISE[1], **QUICK)
    report = json.loads(json.dumps(result.to_dict(), allow_nan=False))["model_report"]
    assert [row["column"] for row in report["drivers"]] == ["<b>strong</b>", "weak\\", "idle"]
    moves = [row["moves"] for row in report["drivers"]]
    assert moves == pytest.approx(np.array([2, 0.7, 0]) * 2 / np.pi**0.5, abs=0.15)
    for row in report["errors"]:
        assert row["within"] == pytest.approx(norm.ppf((1 + row["share"]) / 2), abs=0.08)
    for row in report["calibration"]:
        assert row["low"] < row["observed"] == pytest.approx(row["predicted"], abs=0.25)
    assert report["low"] < 4.49 / 5.49 < report["high"] and report["rows"] == 1500
    page = result.to_html(table="<i>t</i>.csv", saved="my model")
    assert "<b>strong" not in page and "<i>" not in page and "weak\\\\" not in page + str(result)
    assert "lupi predict &#34;my model&#34;" in page and result.setup["date"] in page


@pytest.mark.usefixtures("few_trees")
@pytest.mark.slow
def test_one_model_has_one_number_and_thresholds_catch_what_they_say():
    y = np.where(SIGNAL + NOISE[0] > 2.5, "Fraud", "Fine")
    result = lupi.audit(X, y, SIGNAL + NOISE[0] + NOISE[1], **QUICK)
    report, means = result.model_report, result.scores.groupby(["model", "given"])["score"].mean()
    assert result.advice["with_z"] == pytest.approx(means.xs("z in training", level=1).item())
    assert np.isclose(means, report["score"]).any() and report["event"] == "Fraud"
    chances = result.model.predict_proba(X)[:, 1]
    for row in report["thresholds"]:
        flagged = chances >= row["threshold"]
        assert row["flagged"] == pytest.approx(flagged.mean(), abs=0.02)
        assert row["caught"] == pytest.approx(flagged[y == "Fraud"].mean(), abs=0.06)
        assert row["right"] * row["flagged"] == pytest.approx(row["caught"] * (y == "Fraud").mean())
    assert 0.9 <= report["thresholds"][-1]["caught"] < 0.93


def test_a_bins_interval_is_wilsons():
    y = NOISE[0][:75] > 0
    problem = read_problem(X[:75], y, NOISE[1][:75], "auto", None, None, 0)
    first = next(model_report._calibration(problem, np.arange(75), np.arange(75), y, np.ones(75)))
    expected = binomtest(int(y[:25].sum()), 25).proportion_ci(method="wilson")
    assert (first["low"], first["high"]) == pytest.approx(expected, abs=1e-4)


def judged_gain(seed, metric=None, is_fair=True):
    """Two fixed models and a teacher. The second model's squared error is 0.25 less."""
    rng = np.random.default_rng(seed)
    signal, luck, noise, error = rng.normal(size=(4, 1060))
    shown = np.argsort(luck)[:60] if not is_fair else np.arange(60)
    y = np.where(np.isin(np.arange(1060), shown), signal + luck + noise / 4, np.nan)
    problem = read_problem(signal, y, luck, "auto", None, None, 0)
    folds = outer_folds(problem, KFold(5), 0)[0]
    judges, score = choose_judges(problem, folds, 0), choose_metric(metric, problem.data).score
    said = {"worse": signal + error / 2, "better": signal, "teacher": signal + luck}

    def fit(values):
        for (_, test), others in zip(folds, judges, strict=True):
            answers = Answers(values[np.r_[test, others]], None)
            yield Fit(Scored(score(answers, np.arange(len(test)), y[test])), answers)

    fits = {Arm(name, NONE): list(fit(values)) for name, values in said.items()}
    scores = judged(problem, score, folds, judges, fits)
    plain = [np.mean([each.scored.score for each in fits[name, NONE]]) for name in said]
    return plain[1] - plain[0], None if scores is None else scores.mean().diff().iloc[1]


@pytest.mark.slow
def test_unlabelled_rows_find_a_known_gain_with_far_less_noise():
    plain, ours = np.array([judged_gain(seed, "neg_mean_squared_error") for seed in range(30)]).T
    assert ours.mean() == pytest.approx(0.25, abs=0.02) and ours.std() < plain.std() / 2


def test_a_metric_that_is_a_total_keeps_the_size_of_a_fold():
    def total(model, x, y, sample_weight=1):
        return -np.sum(sample_weight * (model.predict(x) - y) ** 2)

    assert judged_gain(0, total)[1] == pytest.approx(
        12 * judged_gain(0, "neg_mean_squared_error")[1]
    )


def test_they_do_not_judge_if_the_labelled_rows_are_no_fair_sample():
    assert judged_gain(0, is_fair=False)[1] is None


@pytest.mark.parametrize("role", [None, "groups", "time"])
def test_no_judge_shares_a_group_or_a_time_with_what_the_estimator_trains_on(role):
    units, y = X.index // (1 if role is None else 6), np.where(NOISE[1] > 1, SIGNAL, np.nan)
    groups, time = (units if role == each else None for each in ("groups", "time"))
    problem = read_problem(X, y, NOISE[0], "auto", groups, time, 0)
    folds = outer_folds(problem, None, 0)[0]
    for (train, _), judges in zip(folds, choose_judges(problem, folds, 0), strict=True):
        assert len(judges) > 50 and np.isnan(y[judges]).all()
        assert not set(units[np.setdiff1d(train, judges)]) & set(units[judges])


@pytest.mark.usefixtures("few_trees")
def test_the_estimator_does_not_train_on_its_judges(monkeypatch):
    trained, fit = [], lupi.PrivilegedRegressor.fit

    def counting(self, X, y, privileged=None):
        trained.append(len(X))
        return fit(self, X, y, privileged)

    monkeypatch.setattr(lupi.PrivilegedRegressor, "fit", counting)
    y = np.where(X.index < 60, SIGNAL, np.nan)
    assert lupi.audit(X, y, NOISE[0], **QUICK).advice["judged_by_unlabelled"]
    assert max(trained[:12]) == pytest.approx(40 + 0.8 * 1440, abs=25)


@pytest.mark.parametrize("title", ["A spreadsheet of visits", "A log with late labels"])
@pytest.mark.slow
def test_a_worked_example_does_what_the_page_says(title, tmp_path, monkeypatch, capsys):
    page = (CLONE / "book" / "audit.md").read_text(encoding="utf-8")
    code, commands, prose = re.search(
        rf"### {title}.*?```python\n(.*?)```.*?```sh\n(.*?)```(.*?)\n#", page, re.DOTALL
    ).groups()
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    for command in commands.splitlines():
        assert main(shlex.split(command)[1:]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert printed.startswith(f"Decision: {re.search('is `(.*?)`', prose)[1]}.")
    assert re.search('"(.*?)"', prose)[1] in printed
