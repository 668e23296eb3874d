"""Tables on which a score would mean nothing, or a cell would be misread."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold, KFold
from sklearn.neighbors import KNeighborsClassifier

import lupi
from lupi.auditing import examine
from lupi.auditing.fitting.folds import outer_folds
from lupi.auditing.names import cautions
from lupi.auditing.preparing.problem import read_problem
from lupi.auditing.reading.missing import likely_codes
from lupi.cli import main
from lupi.evaluation.placebos import Arm
from lupi.evaluation.splits import overlap

pytestmark = pytest.mark.usefixtures("few_trees")
rng = np.random.default_rng(0)
X = pd.DataFrame({"dose": rng.normal(size=120).round(2), "age": rng.integers(20, 80, 120)})
Z = (X["dose"] + rng.normal(size=120)).round(2).rename("scan")
Y = (Z + rng.normal(size=120) > 0).astype(int).rename("ill")
QUICK = {"methods": "distillation-z", "cv": KFold(3), "n_jobs": 1}


def read(x=X, y=Y, z=Z, groups=None, time=None, missing=None):
    return read_problem(x, y, z, "auto", groups, time, 0, missing)


def warned(*tables, **options):
    return " ".join(cautions(read(*tables, **options).notes))


@pytest.mark.parametrize("cv", [None, KFold(4, shuffle=True, random_state=0)])
@pytest.mark.parametrize("copied", [120, 15])
def test_no_fold_trains_on_a_copy_of_a_row_that_it_tests(cv, copied):
    rows = np.r_[0:120, 0:copied]
    problem = read(*(part.to_numpy()[rows] for part in (X, Y, Z)))
    assert f"{copied} of the {len(rows)} labelled rows are duplicates" in cautions(problem.notes)[0]
    for train, test in outer_folds(problem, cv, 0)[0]:
        assert not set(rows[train]) & set(rows[test])


def test_a_group_that_copies_another_is_not_tested_again():
    rows = np.r_[0:120, 0:30]
    problem = read(*(part.to_numpy()[rows] for part in (X, Y, Z)), groups=np.arange(150) // 30)
    folds = outer_folds(problem, None, 0)[0]
    assert overlap(problem.data, folds).groups == len(folds) == 4
    assert_array_equal(np.sort(np.concatenate([rows[test] for _, test in folds])), range(120))
    assert not any(set(rows[train]) & set(rows[test]) for train, test in folds)


def test_rows_that_repeat_by_chance_or_within_their_group_are_left_alone():
    x, z = (np.random.default_rng(seed).integers(3, size=(601, 2)) for seed in (1, 2))
    assert read(x, np.arange(601) % 2, z).copies is None and not warned(x, np.arange(601) % 2, z)
    rows = np.tile(np.arange(120), 2)
    assert not warned(*(part.to_numpy()[rows] for part in (X, Y, Z)), groups=rows)


def test_a_survey_whose_z_follows_its_x_has_no_duplicates():
    rng = np.random.default_rng(1)
    x = rng.integers(4, size=(1500, 5))
    z = (x[:, :3] + (rng.random((1500, 3)) < 0.15)) % 4
    assert pd.DataFrame(np.c_[x, z]).duplicated().mean() > 0.2
    assert not warned(x, rng.random(1500) < 0.1, z)


def test_copies_may_differ_in_the_time_of_their_export():
    x, y, z = (pd.concat([part, part], ignore_index=True) for part in (X, Y, Z))
    assert "duplicates" in warned(x.assign(saved=pd.date_range("2024", periods=240)), y, z)


def test_few_cases_on_many_rows_are_named():
    rows, other_z = np.arange(1000) % 40, np.random.default_rng(1).normal(size=1000)
    assert "as the groups" in warned(X.to_numpy()[rows], Y.to_numpy()[rows], other_z)


def test_a_code_empties_nothing_else(tmp_path, capsys):
    odd = pd.Categorical(np.resize(["001", "01", "1"], 120))
    assert read(X.assign(odd=odd), missing="001").read_as["odd"] == "2 labels: 01, 1; 40 missing"
    X.assign(scan=Z, ill=Y, day=range(120)).to_csv(tmp_path / "t.csv", sep=";", decimal=",")
    assert "one code or two" in command(tmp_path / "t.csv", capsys, "--missing=-99,9")[1]


def test_one_case_on_several_rows_is_named():
    rows, other_z = np.tile(np.arange(120), 2), np.random.default_rng(1).normal(size=240)
    assert "Rows that share 'x0' and 'x1'" in warned(X.to_numpy()[rows], Y.values[rows], other_z)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Unnamed: 0.1", np.arange(120) % 70),
        ("...1", np.arange(120) ** 2),
        ("X", np.arange(120) ** 2),
        ("nr", np.random.default_rng(0).permutation(200)[:120]),
    ],
)
def test_a_saved_index_is_left_out(name, values):
    problem = read(X.assign(**{name: values}, income=np.arange(120) ** 2 + 7))
    assert list(problem.data.X) == ["dose", "age", "income"]
    assert problem.read_as[name].startswith("left out")


@pytest.mark.parametrize(
    ("y", "leak"),
    [
        (Y, Y + X["dose"] / 100),
        (Y, X["dose"].where(Y == 1)),
        (Y, Y.map({0: "a", 1: "b"}) + (X["age"] % 9).map("abcdefghi".__getitem__)),
        (Y, np.where(Y, 0, np.sign(X["dose"])) + X["dose"] / 100),
        (X["age"], X["age"] + X["dose"]),
    ],
)
def test_a_column_that_gives_the_target_away_is_named(y, leak):
    assert "'leak' alone predicts" in warned(X[["dose"]].assign(leak=leak), y)


def test_copies_and_groups_do_not_make_a_column_seem_to():
    rows = np.tile(np.arange(120), 20)
    x, y, z = (part.to_numpy()[rows] for part in (X.assign(dose=X["dose"] + X.index / 1e4), Y, Z))
    assert "alone" not in warned(x, y, z) + warned(x, y, z + np.arange(2400) / 1e4, groups=rows)


def test_several_negative_codes_may_follow_the_flag(tmp_path, capsys):
    table = X.assign(scan=Z, ill=Y, day=range(120), odd=np.resize([1, 2, -9, -99], 120))
    table.to_csv(tmp_path / "t.csv", index=False)
    result, _ = command(tmp_path / "t.csv", capsys, "--missing", "-9,-99")
    assert result["setup"]["columns"]["odd"] == "numbers from 1 to 2; 60 missing"


def test_a_merely_good_column_is_not():
    x, y = load_breast_cancer(return_X_y=True, as_frame=True)
    assert not warned(x.iloc[:, 1:], y, x.iloc[:, 0]) + warned()


def test_labelled_rows_without_z_are_refused_or_counted():
    with pytest.raises(ValueError, match="'scan' is empty in every labelled row"):
        read(X, Y.where(Y.index < 60), Z.where(Z.index >= 60))
    assert "80 of the 120 labelled rows have no privileged" in warned(X, Y, Z.where(Z.index < 40))


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*Z, -999], ["-999"]),
        ([*X["age"], 99, 99, 99, 99, 99, 99, 99], ["99"]),
        ([1, 2, 3, 4, 5, 97, 98, 99], ["97", "98", "99"]),
        ([1, 2, 3, 4, 5, -1, -1, -1], ["-1"]),
        ([*Z, -32768], ["-32768"]),
        ([1, 2, 1, 2, 7, 9, 9], ["7", "9"]),
        ([*range(40), -1, -1, -1], ["-1"]),
        (pd.to_datetime(["2024-01-01", "2020-05-01", "1900-01-01"]), ["1900-01-01"]),
        (range(100), []),
        (range(-3, 4), []),
        ([1, 2, 3, 500], []),
    ],
)
def test_codes_for_missing_are_noticed_where_they_stand_apart(values, codes):
    assert likely_codes(pd.Series(values)) == codes


@pytest.mark.slow
def test_declared_codes_are_gaps_for_the_audit_and_for_its_model():
    gaps, unknown = X.index % 7 == 0, X.index % 9 == 0
    coded = X.assign(dose=X["dose"].mask(gaps, -999)), Y.mask(unknown, 99), Z
    empty = X.assign(dose=X["dose"].mask(gaps)), Y.mask(unknown), Z
    assert "'ill' holds 99, taken for a class" in warned(*coded) and "holds -999" in warned(*coded)
    declared, expected = (
        lupi.audit(*coded, missing=[-999, 99], **QUICK),
        lupi.audit(*empty, **QUICK),
    )
    assert declared.scores.equals(expected.scores) and not declared.warnings
    assert_array_equal(
        declared.model.predict_proba(coded[0]), expected.model.predict_proba(empty[0])
    )
    assert read(X, coded[1], Z, missing={"ill": 99, "age": []}).n_classes == 2
    with pytest.raises(ValueError, match="missing names 'il'"):
        read(missing={"il": 99})


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (X["age"].map("{:05}".format), "leading zero"),
        (X["age"].map("about {} years".format), "read as labels, though many hold a number"),
        ((X["age"] % 4 * 12).map("{} months".format), "read as labels, though many hold a number"),
        ((X["age"] % 4).map("dose {}.5".format), "read as labels, though many hold a number"),
        (X["age"].astype(str).mask(X.index < 3, "#REF!"), "spreadsheet errors, such as '#REF!'"),
    ],
)
def test_a_doubtful_reading_is_said(cells, words):
    assert any("'odd'" in note and words in note for note in read(X.assign(odd=cells)).notes)


def command(path, capsys, *flags):
    roles = ["--target=ill", "--privileged=scan", "--methods=distillation-z", "--time=day"]
    status = main(["audit", str(path), *roles, "--folds=3", "--jobs=1", "--json", *flags])
    out, err = capsys.readouterr()
    return None if status else json.loads(out), err


@pytest.mark.parametrize(
    ("cells", "flag", "read_as"),
    [
        (["1", "2", "1,3", "2,3", "3"], "categorical", "5 labels"),
        (["1", "2", "1,3", "2,3", "3"], "decimal", None),
        (["00712", "01230", "31007"], "categorical", "3 labels"),
        (["1", "2", "3", "not known"], "missing", "numbers from 1 to 3; 30 missing"),
        (["$1", "$2", "$3", "-$999.00"], "missing", "numbers from 1 to 3; 30 missing"),
        (
            ["13/01/2024", "14/01/2024", "31/12/9999"],
            "missing",
            "dates from 2024-01-13 to 2024-01-14",
        ),
        (["1", "2", "3", "-999.0"], "missing", "numbers from 1 to 3; 30 missing"),
    ],
)
@pytest.mark.slow
def test_the_commands_advice_works_when_it_is_pasted(cells, flag, read_as, tmp_path, capsys):
    table = X.assign(scan=Z, ill=Y, day=range(120), **{"odd one": np.resize(cells, 120)})
    if flag == "decimal":
        table[["dose", "scan"]] = (100 * table[["dose", "scan"]]).astype(int)
    table.to_csv(tmp_path / "t.csv", index=False)
    first, message = command(tmp_path / "t.csv", capsys)
    assert first is None or "'odd one'" in first["warnings"][0]
    advice = re.search(rf"""--{flag}(="[^"]*"| ',')""", message)[0]
    second, _ = command(tmp_path / "t.csv", capsys, *shlex.split(advice))
    assert not second["warnings"]
    assert second["setup"]["columns"]["odd one"].startswith(read_as or "numbers from 1 to 3")


def test_warnings_head_the_report_and_every_column_is_listed():
    result = lupi.audit(X.assign(leak=Y + X["dose"] / 100), Y, Z, **QUICK)
    assert result.warnings[0] in result.notes
    for page in (str(result), result.to_html()):
        assert page.index("alone predicts") < page.index("Verdict:")
        assert page.count("alone predicts") == 1 and "numbers from 20 to 79" in page
    assert list(result.setup["columns"]) == ["ill", "dose", "age", "leak", "scan"]


def test_the_model_reads_one_row_as_it_reads_it_among_all():
    days = pd.Timestamp("2024-01-02") + pd.to_timedelta(X.index * 3 % 100, "D")
    x = pd.DataFrame(
        {
            "seen": days.strftime("%d/%m/%Y"),
            "price": ["1.234 €", "0,5 €", "7 €"] * 40,
            "sign": ["-", "+", "-", "NA"] * 30,
            "town": ["12", "Bern", "Basel", "Chur"] * 30,
            "smokes": ["yes", "no", ""] * 40,
            "dose": X["dose"],
        }
    )
    y = days.day_of_year / 30 + (x["sign"] == "-") + (x["town"] == "12") + X.index % 3 + Z
    model = lupi.audit(x, y, Z, **QUICK).model
    assert_allclose([model.predict(x[row : row + 1])[0] for row in range(6)], model.predict(x)[:6])
    for column, cell in [("dose", "2024-01-02"), ("seen", 5.0), ("price", "$5"), ("dose", "yes")]:
        with pytest.raises(ValueError, match=f"'{column}'.*as it was in training"):
            model.predict(x[:1].assign(**{column: cell}))


def test_a_polars_frame_is_matched_by_its_names():
    pl = pytest.importorskip("polars")
    frame = pl.from_pandas(X)
    model = lupi.audit(frame, pl.from_pandas(Y), pl.from_pandas(Z), **QUICK).model
    assert_array_equal(model.predict_proba(frame.select("age", "dose")), model.predict_proba(X))
    with pytest.warns(UserWarning, match="matched by position"):
        assert_array_equal(model.predict_proba(X.to_numpy()), model.predict_proba(X))


@pytest.mark.slow
def test_a_model_that_takes_no_weights_is_audited_with_a_note():
    result = lupi.audit(X, Y, Z, model=KNeighborsClassifier(), **QUICK)
    assert any("cannot learn from weighted copies" in note for note in result.notes)


@pytest.mark.parametrize("count", [3, 5, 6])
def test_no_split_counts_twice_and_few_groups_count_as_few(count):
    problem = read(groups=np.arange(120) % count)
    folds = outer_folds(problem, None, 0)[0]
    assert len({tuple(sorted(test)) for _, test in folds}) == len(folds)
    assert len(folds) == count or count > 5
    assert overlap(problem.data, folds).groups == count


@pytest.mark.slow
def test_the_audit_gives_few_groups_their_degrees_of_freedom():
    result = lupi.audit(X, X["dose"] + Z, Z, groups=X.index % 6, **QUICK | {"cv": 3})
    scores = result.scores.query("model == 'distillation-z'").pivot(index="fold", columns="given")
    gains = scores["score", "z in training"] - scores["score", "x"]
    half = 2.5706 * gains.std() * (1 / 6 + 1 / 2) ** 0.5  # Student's t with 5 degrees
    assert len(gains) > 6
    assert result.table["high"].iloc[0] == pytest.approx(gains.mean() + half, rel=1e-4)


@pytest.mark.slow
def test_with_groups_an_ordinary_model_is_calibrated_on_new_patients(monkeypatch, few_trees):
    boosting = Arm("gradient boosting", "none")
    monkeypatch.setattr(examine, "favourite", lambda *_: boosting)
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3120, 8))
    y = (x[:, 0] + 1.5 * rng.normal(size=len(x)) > 0.5).astype(int)
    groups = np.arange(120).repeat(5)
    visits = x[groups] + rng.normal(size=(600, 8)) / 20
    model = lupi.audit(
        visits,
        y[groups],
        rng.normal(size=600),
        groups=groups,
        cv=GroupKFold(3),
        quick=True,
        n_jobs=1,
    ).model
    loss, coin = (log_loss(y[120:], p) for p in (model.predict_proba(x[120:]), np.full(3000, 0.5)))
    raw = model.estimator.estimator.predict_proba(model._numbers(x[120:]))
    assert loss < coin < log_loss(y[120:], raw)
    assert (model.predict(x) == (model.decision_function(x) > 0)).all()


def test_periods_are_dates(few_trees):
    months = pd.Series(pd.period_range("2000-01", periods=90, freq="M"))
    y = np.arange(90) + np.random.default_rng(0).normal(0, 9, 90)
    result = lupi.audit(
        months.to_frame("month"), y, np.arange(90) % 7, quick=True, cv=KFold(3), n_jobs=1
    )
    assert result.setup["columns"]["month"] == "dates from 2000-01-01 to 2007-06-01"


@pytest.mark.slow
def test_the_split_target_by_name_is_not_calibrated_twice(monkeypatch, few_trees):
    monkeypatch.setattr(examine, "to_deploy", lambda *_: Arm("split-target", "none"))
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"dose": rng.normal(size=90), "ward": rng.choice(["a", "b", "c"], 90)})
    how = {"groups": np.arange(90) // 3, "cv": GroupKFold(3), "n_jobs": 1}
    y, z = x["dose"] + rng.normal(size=90) > 0, rng.normal(size=90)
    model = lupi.audit(x, y, z, methods=["split-target"], **how).model
    assert isinstance(model.estimator, lupi.PrivilegedClassifier) and model.score(x, y) > 0.6
