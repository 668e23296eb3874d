"""Models that released commits saved, each with some rows and what that commit predicted.

`models.joblib` is from f536cf3. `models-d1445b6.joblib` and the folder `saved` are from d1445b6.
"""

import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import lupi
from lupi import saved as versions
from lupi.cli import main
from tests.paths import STORED

SPLIT = ["classes", "two classes", "quantity", "twin", "own classes", "own quantity"]
ESTIMATORS = [name for name in lupi.__all__ if hasattr(getattr(lupi, name), "fit")]
STEMS = ["HeteroscedasticDropout", "AuxiliaryTask", "Marginalisation", "KnowledgeTransfer"]


@pytest.fixture(scope="module")
def saved():
    return joblib.load(STORED / "models.joblib")


@pytest.fixture(scope="module")
def later():
    return joblib.load(STORED / "models-d1445b6.joblib")


@pytest.mark.parametrize(
    "name", ["distillation", "regression", "svm-plus", "margin-transfer", "tram"]
)
def test_an_estimator_predicts_as_it_did_and_fits_again(saved, name):
    model, rows, predicted = saved[name]
    assert model.predict(rows).tolist() == pytest.approx(predicted)
    assert repr(clone(model)) == repr(model)
    assert clone(model).fit(rows, predicted, np.sum(rows, axis=1)).predict(rows).shape == (8,)


def test_an_audits_model_scores_a_file(saved, tmp_path):
    result, columns, predicted = saved["audit"]
    joblib.dump(result.model, model := tmp_path / "model.joblib")
    pd.DataFrame(columns).to_csv(rows := tmp_path / "rows.csv", index=False)
    assert main(["predict", str(model), str(rows), "--out", str(out := tmp_path / "out.csv")]) == 0
    assert pd.read_csv(out)["predicted y"].tolist() == pytest.approx(predicted)


def test_an_audit_reports_and_predicts_as_it_did(saved):
    result, columns, predicted = saved["audit"]
    assert result.model.predict(pd.DataFrame(columns)) == pytest.approx(predicted)
    for page in (str(result), result.to_html()):
        assert f"Verdict: {result.to_dict()['verdict']}" in page


@pytest.mark.parametrize(
    "name",
    [f"split {kind}" for kind in SPLIT]
    + [stem + task for stem in STEMS for task in ("Classifier", "Regressor")],
)
def test_a_later_estimator_predicts_as_it_did_and_can_be_saved_again(later, name):
    loaded, rows, predicted, outputs = later["estimators"][name]
    for model in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert model.predict(rows).tolist() == pytest.approx(predicted)
        ask = getattr(model, "predict_proba", model.predict)
        np.testing.assert_allclose(ask(rows), outputs, rtol=1e-9)
    assert repr(clone(loaded)) == repr(loaded)


@pytest.mark.parametrize("name", ["mixed", "numbers"])
def test_a_quick_audit_reports_and_predicts_as_it_did(later, name):
    result, rows, predicted, summary = later["audits"][name]
    assert result.model.predict(rows) == pytest.approx(predicted)
    assert str(result) == summary and result.decision in result.to_html()


def test_a_file_from_the_command_scores_as_it_did(tmp_path):
    model, rows = (str(STORED / "saved" / name) for name in ("model.joblib", "rows.csv"))
    out = tmp_path / "out.csv"
    assert main(["predict", model, rows, "--out", str(out)]) == 0
    pd.testing.assert_frame_equal(pd.read_csv(out), pd.read_csv(STORED / "saved" / "scored.csv"))


class Unreadable:
    """As an object of another pandas may be."""

    def __reduce__(self):
        return int, ("another layout",)


def saved_elsewhere(model, path, monkeypatch):
    with monkeypatch.context() as patch:
        other = versions._installed() | {"pandas": "1.5.3", "scikit-learn": "1.2.2"}
        patch.setattr(versions, "_installed", lambda: other)
        joblib.dump(model, path)
    return ["predict", str(path), str(STORED / "saved" / "rows.csv")]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("is_readable", [True, False])
def test_other_versions_are_named_once(is_readable, tmp_path, monkeypatch, capsys):
    model = joblib.load(STORED / "saved" / "model.joblib")
    if not is_readable:
        model.template = Unreadable()
    assert main(saved_elsewhere(model, tmp_path / "m.joblib", monkeypatch)) == (not is_readable)
    assert capsys.readouterr().err.count("pip install pandas==1.5.3 scikit-learn==1.2.2") == 1


def test_they_are_named_if_the_model_loads_and_cannot_predict(tmp_path, monkeypatch, capsys):
    rows = pd.read_csv(STORED / "saved" / "rows.csv").select_dtypes("number").dropna(axis=1)
    model = lupi.DistillationClassifier().fit(rows, rows.index % 2, privileged=rows)
    del model.student_[-1].intercept_
    assert main(saved_elsewhere(model, tmp_path / "m.joblib", monkeypatch)) == 1
    [said] = capsys.readouterr().err.splitlines()
    assert "cannot predict" in said and "pip install pandas==1.5.3" in said


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_estimator_keeps_its_versions_and_nothing_else_of_them(name, tmp_path, monkeypatch):
    saved_elsewhere(model := getattr(lupi, name)(), tmp_path / "m.joblib", monkeypatch)
    with pytest.warns(versions.OtherVersionsWarning, match="pandas==1.5.3"):
        assert vars(joblib.load(tmp_path / "m.joblib")) == vars(model)


def test_a_file_with_no_versions_of_ours_gives_scikit_learns(monkeypatch, capsys):
    monkeypatch.setattr("sklearn.base.__version__", "9.0")
    assert (
        main(["predict", *(str(STORED / "saved" / n) for n in ("model.joblib", "rows.csv"))]) == 0
    )
    assert capsys.readouterr().err.count("saved with scikit-learn==1.") == 1
