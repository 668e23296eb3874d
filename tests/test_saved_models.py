"""Models that commit f536cf3 saved with joblib, each with some rows and its predictions."""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from lupi.cli import main


@pytest.fixture(scope="module")
def saved():
    return joblib.load(Path(__file__).parent / "stored" / "format-1" / "models.joblib")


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
