"""The settings that the MNIST chapter offers, on made-up digits."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from lupi.datasets import Dataset, mnist
from lupi.datasets.dataset import Split
from lupi.replication.book.own_run import Comparison
from lupi.replication.book.pages.mnist import OWN_RUNS
from lupi.replication.runs.results import read_result
from lupi.replication.studies import load_study
from lupi.replication.studies.mnist import trainer_for

CELLS = [{"n": 500, "seed": 0}]


@pytest.fixture(autouse=True)
def digits(monkeypatch):
    rng = np.random.default_rng(0)
    parts = [
        Dataset(rng.random((600, 4)), rng.random((600, 9), np.float32), np.arange(600) % 10)
        for _ in range(2)
    ]
    monkeypatch.setattr(mnist, "load", lambda: Split(*parts))


@pytest.mark.parametrize("study", ["mnist", "mnist-sweep"])
@pytest.mark.parametrize("quality", [0, 0.6])
def test_z_quality_is_the_correlation_with_the_true_z(study, quality):
    settings = load_study(study).settings
    [true] = trainer_for(settings, CELLS, "cpu").splits
    [worse] = trainer_for(settings.override({"z_quality": quality}), CELLS, "cpu").splits
    for before, after in zip(true, worse, strict=True):
        assert_array_equal(before.X, after.X)
        assert_array_equal(before.y, after.y)
        correlation = np.corrcoef(before.Z.ravel(), after.Z.ravel())[0, 1]
        assert correlation == pytest.approx(quality, abs=0.06)


def test_the_sweeps_figure_takes_a_grid_that_the_record_lacks():
    study = load_study("mnist-sweep")
    settings = study.settings.override({"epochs": 1, "temperatures": 3, "imitations": [0, 0.25]})
    yours = pd.DataFrame(study.run(settings, CELLS, "cpu"))
    comparison = Comparison(OWN_RUNS[1], read_result(study.name).table, yours)
    drawn = comparison.sides["Your run"].loc[500, 3, 0]
    by_arm = yours.query("epochs == 1 and imitation != 0").set_index("arm")["accuracy"]
    assert drawn.to_dict() == by_arm[list(OWN_RUNS[1].arms)].to_dict()
