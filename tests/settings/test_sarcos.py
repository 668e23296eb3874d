"""The settings that the SARCOS chapter offers, on a made-up arm."""

import numpy as np
import pandas as pd
import pytest

from lupi.datasets import Dataset, sarcos
from lupi.replication.book.pages.sarcos import OWN_RUNS
from lupi.replication.studies.sarcos import STUDY

TINY = {"epochs": 10, "long_epochs": 1, "rate": 0.02, "temperatures": [2, 4], "imitations": 1}


@pytest.fixture(autouse=True)
def arm(monkeypatch):
    x = np.random.default_rng(0).normal(size=(2000, 2))
    monkeypatch.setattr(sarcos, "dataset", lambda *_: Dataset(x, x.sum(axis=1), x.sum(axis=1)))


def run(**changes):
    settings = STUDY.settings.override({**TINY, **changes})
    return pd.DataFrame(STUDY.run(settings, [{"torque": 1, "seed": 0}], "cpu"))


@pytest.mark.parametrize("quality", [0, 0.6])
def test_z_quality_acts_on_the_teachers_training_and_test_rows_alone(quality):
    true, worse = run(), run(z_quality=quality)
    without_z = true["arm"].isin(["no_pi", "teacher_x", "self", "zeros", "ridge", "predict_zero"])
    assert true[without_z].equals(worse[without_z])
    # Here z is y, so a teacher can explain the share quality² of its variance.
    [error] = worse.query("arm == 'teacher' and epochs == 10")["mse"]
    assert error == pytest.approx(1 - quality**2, abs=0.12)


def test_the_figure_draws_the_readers_epochs_and_temperatures():
    results = run()
    drawn = OWN_RUNS[0].rows(results).query("kind == 'mse'").set_index("arm")["error"]
    students = results.query("arm == 'student' and epochs == 10")
    assert list(drawn[["lowest", "highest"]]) == list(students["mse"])
