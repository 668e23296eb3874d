"""Late labels, weights, a caller's own pipeline and metric, and rows that belong together."""

from datetime import timedelta

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, make_scorer, mean_squared_error, roc_auc_score
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import lupi
from lupi.auditing.fitting.folds import outer_folds
from lupi.auditing.names import cautions
from lupi.auditing.preparing.problem import read_problem
from lupi.cli import main
from lupi.datasets import Dataset
from lupi.evaluation.draws import TableDraws, prepared
from lupi.evaluation.metrics import choose_metric, ranked_auc
from lupi.evaluation.roles import DAY, read_timing
from lupi.evaluation.splits import counted_labels

pytestmark = pytest.mark.usefixtures("few_trees")
rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(200, 2)), columns=["dose", "age"])
Z = (X["dose"] + rng.normal(size=200)).rename("scan")
Y = (Z + rng.normal(size=200)).rename("stay")
DAYS, WEIGHTS = pd.Series(pd.date_range("2024", periods=200)), rng.integers(1, 6, 200)
LATE = Y.where(Y.index < 170)
QUICK = {"quick": True, "cv": KFold(3), "n_jobs": 1}


def read(x=X, y=Y, z=Z, groups=None, time=None, **more):
    return read_problem(x, y, z, "auto", groups, time, 0, **more)


@pytest.mark.parametrize(
    ("time", "delay"),
    [(DAYS, "30d"), (DAYS, timedelta(30)), (DAYS, None), (X.index, 30), (X.index, None)],
)
def test_a_fold_hides_the_labels_that_have_not_arrived_and_keeps_their_z(time, delay):
    problem = read(y=LATE, time=time, label_delay=delay)
    assert ("come late, by 30" in " ".join(problem.notes)) == (delay is None)
    folds = outer_folds(problem, None, 0)[0]
    assert folds[0].test[0] == 100 and folds[-1].test[-1] == 169
    for fold in folds:
        rows, start = problem.trained_on(fold).data, fold.test[0]
        assert list(np.flatnonzero(np.isnan(rows.y))) == list(range(start - 30, start))
        assert_allclose(rows.Z["scan"], Z[:start])


def test_compare_draws_alike():
    draws = TableDraws(prepared(Dataset(X, Z, LATE, time=DAYS)), 5, None, 0)
    train, test = draws.draw(draws.max_size, 0)
    assert list(train.X.index[np.isnan(train.y)]) == list(range(70, 100)) and test.X.index[0] == 100
    options = {"repeats": 3, "baselines": [], "placebos": "shuffled", "progress": False}
    late = lupi.compare("distillation-z", Dataset(X, Z, Y, time=DAYS), label_delay="2w", **options)
    assert late.table["unlabelled"][0] == 14 and "last 14 days" in late.notes[0]
    with pytest.raises(ValueError, match="needs a data set with a `time`"):
        lupi.compare("distillation-z", Dataset(X, Z, Y), label_delay=3, **options)


def test_a_folder_does_not_serve_scores_of_another_delay_or_other_weights():
    kinds = [{}, {"label_delay": 3}, {"label_delay": 4}, {"sample_weight": WEIGHTS}]
    tables = [prepared(Dataset(X, Z, Y, time=X.index, **kind)) for kind in kinds]
    assert len({joblib.hash(TableDraws(t, 5, None, 0).identity) for t in tables}) == len(kinds)


def test_no_delay_is_inferred_from_scattered_gaps_or_against_the_callers_word():
    for seed in range(200):
        is_labelled = np.random.default_rng(seed).random(200) < 0.3
        assert read_timing(DAYS, is_labelled, None).delay is None
    result = lupi.audit(X, LATE, Z, time=DAYS, label_delay=0, quick=True, cv=3, n_jobs=1)
    assert "No fold trains on 30 of the unlabelled rows" in result.notes[0]


def test_an_inferred_delay_leaves_the_folds_something_to_train_on():
    problem = read(y=Y.where(Y.index < 81), time=DAYS)
    assert problem.data.label_delay == 40 * DAY and "too short" in problem.notes[0]
    assert len(outer_folds(problem, None, 0)[0]) == 5


def test_a_few_early_labels_are_warned_of():
    early = Y.where((Y.index < 170) | (Y.index > 196))
    assert "3 have a label" in cautions(read(y=early, time=DAYS, label_delay="30d").notes)[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label_delay": "3d"}, "needs the rows' time"),
        ({"time": DAYS, "label_delay": 30}, "has a unit"),
        ({"time": DAYS, "label_delay": "6m"}, "has a unit"),
        ({"time": DAYS, "label_delay": "-3d"}, "not negative"),
        ({"time": X.index, "label_delay": "3d"}, "is a plain number"),
        ({"time": DAYS, "label_delay": "1 year"}, "the delay would hold back"),
        ({"sample_weight": WEIGHTS - 2}, "0 or more. In row"),
        ({"sample_weight": 0 * WEIGHTS}, "Every labelled row has a weight of 0"),
        ({"sample_weight": X.index < 9}, "weight of 0 are left out: 191. Too few"),
        ({"sample_weight": WEIGHTS, "model": KNeighborsRegressor()}, "takes no `sample_weight`"),
        ({"sample_weight": WEIGHTS, "methods": "tram"}, "TRAM cannot take part: no weights"),
        ({"metric": make_scorer(mean_squared_error)}, "higher must be better"),
    ],
)
def test_a_mistake_gets_a_message(options, message):
    with pytest.raises(ValueError, match=message):
        lupi.audit(X, Y, Z, n_jobs=1, **options)


@pytest.mark.slow
def test_weights_reach_the_fit_and_the_metric_whatever_their_unit():
    result = lupi.audit(X, Y, Z, model=LinearRegression(), sample_weight=WEIGHTS, **QUICK)
    found = result.scores.query("model == 'your model'")["score"]
    for score, (train, test) in zip(found, KFold(3).split(X), strict=True):
        model = LinearRegression().fit(X.loc[train], Y[train], WEIGHTS[train])
        error = mean_squared_error(Y[test], model.predict(X.loc[test]), sample_weight=WEIGHTS[test])
        assert score == pytest.approx(1 - error / Y.repeat(WEIGHTS).var(ddof=0))
    scaled = lupi.audit(X, Y, Z, model=LinearRegression(), sample_weight=1024 * WEIGHTS, **QUICK)
    assert scaled.scores.equals(result.scores)


@pytest.mark.slow
def test_the_model_follows_the_rows_that_weigh_more(tmp_path):
    is_heavy = X.index % 2 == 0
    table = X.assign(scan=Z, stay=Y + 10 * is_heavy, count=1 + 8 * is_heavy, day=DAYS)
    table.to_csv(tmp_path / "t.csv", index=False)
    flags = "--target stay --privileged scan --weights count --time day --label-delay 5d --quick"
    flags += f" --folds 3 --jobs 1 --save {tmp_path / 'm'}"
    assert main(["audit", str(tmp_path / "t.csv"), *flags.split()]) == 0
    assert joblib.load(tmp_path / "m").predict(X).mean() == pytest.approx(9, abs=0.6)


def test_the_weighted_auc_is_scikit_learns():
    scores = X["dose"].round(1).to_numpy()
    expected = roc_auc_score(Y > 0, scores, sample_weight=WEIGHTS)
    assert ranked_auc(Y.to_numpy() > 0, scores, WEIGHTS) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("metric", "margin"),
    [
        ("neg_log_loss", 0.00056),
        ("accuracy", 1e-4),
        ("average_precision", 0.0099),
        ("roc_auc", 0.01),
    ],
)
def test_the_margin_is_a_hundredth_of_what_the_metric_can_gain(metric, margin):
    assert choose_metric(metric, Dataset(X, Z, (X.index < 2).astype(int))).margin == margin


def test_compare_refuses_a_loss_however_it_is_written():
    def loss(model, x, y):
        return log_loss(y, model.predict_proba(x))

    with pytest.raises(ValueError, match="higher must be better"):
        lupi.compare("distillation-z", Dataset(X, Z, Y > 0), scoring=loss)


def test_a_rare_class_sets_the_count_of_labels():
    rare, even = (Dataset(X, Z, (X.index < count).astype(float)) for count in (4, 90))
    assert [counted_labels(data, np.arange(200)) for data in (rare, even)] == [20, 200]


@pytest.mark.slow
def test_a_pipeline_gets_the_columns_as_they_were_given(tmp_path, capsys):
    ward = np.resize(np.array(["007", " East", "", "West"], object), 200)
    x, y = (
        X.assign(ward=ward, case=X.index, seen=np.resize([True, None, False], 200)),
        np.where((Y > 0) ^ (ward == ""), "ill", "well"),
    )
    columns = make_column_transformer(
        (OneHotEncoder(), ["ward", "seen"]), ("passthrough", ["dose", "case"])
    )
    pipeline = make_pipeline(columns, LogisticRegression(max_iter=1000))
    with pytest.raises(ValueError, match="set encode=False"):
        lupi.audit(x, y, Z, model=pipeline, **QUICK)

    def prefers_it(model, x, y):
        return model.score(x, y) + hasattr(model.estimator, "steps")

    result = lupi.audit(x, y, Z, model=pipeline, encode=False, metric=prefers_it, **QUICK)
    expected = pipeline.fit(x, y).predict_proba(x)
    assert_allclose(result.model.predict_proba(x), expected)
    joblib.dump(result.model, tmp_path / "m")
    x.to_csv(tmp_path / "t.csv", index=False, sep=";", decimal=",")
    assert main(["predict", str(tmp_path / "m"), str(tmp_path / "t.csv")]) == 0
    written = [
        line.split(";")[-1].replace(",", ".") for line in capsys.readouterr().out.splitlines()
    ]
    assert_allclose(np.array(written[1:], float), expected[:, 1], rtol=1e-6)


def test_an_id_in_numbers_takes_part_as_labels():
    shop = np.random.default_rng(1).permutation(200) % 40
    problem = read(X.assign(shop_id=shop))
    assert problem.read_as["shop_id"].startswith("40 labels") and not cautions(problem.notes)


def visits(patients=150, seed=0):
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(patients), rng.integers(1, 7, patients))
    fixed = rng.normal(size=(patients, 5)).round(1)
    z = fixed[:, 0] / 2 + rng.normal(size=patients)
    x = pd.DataFrame(fixed[patient]).add_prefix("fixed ")
    x = x.assign(pulse=rng.integers(50, 99, len(x)), fever=rng.random(len(x)) < 0.1)
    return x, (z + rng.normal(size=patients) > 0)[patient], z[patient], patient


@pytest.mark.parametrize(("patients", "seed"), [(40, 0), (150, 1), (150, 2), (3000, 3)])
def test_visits_with_no_id_are_kept_together(patients, seed):
    x, y, z, patient = visits(patients, seed)
    problem = read(x, y, z)
    assert "--groups" in cautions(problem.notes)[-1]
    for train, test in outer_folds(problem, KFold(3, shuffle=True, random_state=0), 0)[0]:
        assert not set(patient[train]) & set(patient[test])


def test_visits_with_an_id_or_in_time_order_are_only_warned_of():
    x, y, z, patient = visits()
    named = read(x[["pulse"]].assign(patient=[f"P{p}" for p in patient]), y, z)
    assert "give 'patient' as the groups" in cautions(named.notes)[-1]
    in_time = read(x, y, z, time=x.index)
    assert "too high" in cautions(in_time.notes)[-1]
    assert named.data.groups is None and in_time.data.groups is None


def test_rows_that_share_columns_but_not_their_target_or_a_whole_trend_are_left_alone():
    x, _, _, _ = visits()
    rng = np.random.default_rng(1)
    assert not cautions(read(x, *rng.normal(size=(2, len(x)))).notes)
    mood = rng.normal(size=(2000, 1))
    answers = (mood + rng.normal(size=(2000, 6)) / 3).round().clip(-2, 2)
    assert not cautions(read(answers, mood + rng.normal(size=(2000, 1)), rng.random(2000)).notes)


def test_a_records_number_is_named_and_an_hour_with_its_sine_is_not():
    x, y, z, patient = visits()
    number = np.random.default_rng(0).permutation(10**6)[patient]
    assert (
        "give 'mrn' as the groups"
        in cautions(read(x[["pulse"]].assign(mrn=number), y, z).notes)[-1]
    )
    hour, noise = np.arange(400) % 24, np.random.default_rng(1).normal(size=(3, 400))
    problem = read(
        np.c_[hour, np.sin(hour / 4), noise[0]], np.cos(hour / 2) + noise[1] / 2, noise[2]
    )
    assert problem.data.groups is None and not cautions(problem.notes)


@pytest.mark.slow
def test_a_pipeline_gets_the_declared_codes_as_gaps():
    gaps, pipeline = X.index % 5 == 0, make_pipeline(SimpleImputer(), LinearRegression())
    coded, empty = (
        lupi.audit(
            X.mask(np.c_[gaps, gaps], code),
            Y,
            Z,
            model=pipeline,
            encode=False,
            missing=-999,
            **QUICK,
        )
        for code in (-999, np.nan)
    )
    assert coded.scores.equals(empty.scores)


def test_a_weight_that_drowns_the_others_is_warned_of():
    assert "as much as 1 would" in cautions(read(sample_weight=1 + 1e6 * (X.index == 0)).notes)[0]


@pytest.mark.slow
def test_with_groups_the_report_counts_them_and_the_events():
    x, y, z, patient = visits(60)
    result = lupi.audit(x, y, z, groups=patient, quick=True, cv=3, n_jobs=1)
    ill = f"({y.sum()} rows in {len(set(patient[y]))} groups are 'True')"
    assert f"{len(y)} labelled rows in 60 groups {ill}" in " ".join(str(result).split())


@pytest.mark.slow
def test_a_pipelines_new_category_is_noted_and_is_no_gap(tmp_path, capsys):
    x = X.assign(ward=pd.Categorical(np.resize([1, 2, None], 200)))
    y = Y + 9 * x["ward"].isna()
    columns = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["ward"]))

    def prefers_it(model, x, y):
        return model.score(x, y) + hasattr(model, "steps")

    pipeline = make_pipeline(columns, LinearRegression())
    result = lupi.audit(x, y, Z, model=pipeline, encode=False, metric=prefers_it, **QUICK)
    joblib.dump(result.model, tmp_path / "m")
    (tmp_path / "t.csv").write_text("dose,age,ward\n0,0,1\n0,0,\n")
    assert main(["predict", str(tmp_path / "m"), str(tmp_path / "t.csv")]) == 0
    written = [float(line.split(",")[-1]) for line in capsys.readouterr().out.splitlines()[1:]]
    assert written == pytest.approx(pipeline.fit(x, y).predict(x.iloc[[0, 2]]))
    (tmp_path / "t.csv").write_text("dose,age,ward\n0,0,North\n")
    assert main(["predict", str(tmp_path / "m"), str(tmp_path / "t.csv")]) == 0
    out, said = capsys.readouterr()
    assert "'North'" in said and float(out.split(",")[-1]) < written[1] - 3
