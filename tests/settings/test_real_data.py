"""The settings that a reader of the chapter on real data may change, on generated tables."""

import numpy as np
import pandas as pd
import pytest

from lupi.datasets.dataset import Dataset, Split
from lupi.nets import training
from lupi.replication.data import real_tables
from lupi.replication.studies import real_data

CELL = {"task": "smoker", "seed": 0}
TINY = {"steps": 51, "width": 4, "batch_size": 32, "score_every": 100, "rate": 0.03}


@pytest.fixture(scope="module")
def data():
    """z is the label, one-hot, and x a noisy measurement that never repeats."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=8000)
    x = (y[:, None] + rng.normal(size=(len(y), 2))).astype(np.float32)
    rows = Dataset(x, np.eye(2, dtype=np.float32)[y], y)
    return real_tables.Prepared(Split(rows.take(slice(2500)), rows.take(slice(2500, None))), (2,))


def losses(data, **changes):
    later = {"later_arms": ["student", "self", "majority", "lookup"]}
    settings = real_data.RealDataSettings().override({**TINY, **later, **changes})
    rows = pd.DataFrame(real_data.arms(settings, data, [CELL], "cpu"))
    return rows.query("test_rows == 'all'").set_index("arm")["loss"]


@pytest.mark.parametrize("chunk_bytes", [1, 2**30])
def test_seeds_in_one_stack_give_the_rows_that_each_gives_alone(data, monkeypatch, chunk_bytes):
    monkeypatch.setattr(training, "CPU_CHUNK_BYTES", chunk_bytes)
    later = {"later_arms": ["student", "heads", "majority"], "rows": 1000, "z_quality": 0.8}
    settings = real_data.RealDataSettings().override({**TINY, **later, "rate": 0.003})
    cells = [CELL, CELL | {"seed": 1}]
    together = pd.DataFrame(real_data.arms(settings, data, cells, "cpu"))
    alone = [row for cell in cells for row in real_data.arms(settings, data, [cell], "cpu")]
    pd.testing.assert_frame_equal(together, pd.DataFrame(alone), atol=2e-3)
    assert together.groupby("seed")["loss"].mean().nunique() == 2


@pytest.fixture(scope="module")
def default(data):
    return losses(data)


def changed(now, default):
    return set(now.index[now != default])


def test_rows_thins_the_training_rows_alone(data):
    first, second = (real_tables.with_rows(data, 200, {"seed": seed}).split for seed in (0, 1))
    assert len(np.unique(first.train.X, axis=0)) == 200
    assert first.test is data.split.test
    assert not np.array_equal(first.train.X, second.train.X)
    assert real_tables.with_rows(data, 10**6, CELL) is data


def test_rows_reaches_every_arm_and_allows_no_lookup_of_measurements(data, default):
    few = losses(data, rows=200)
    assert "lookup" not in few
    assert changed(few, default) == set(default.index)


@pytest.mark.parametrize("task", ["smoker", "neo"])
@pytest.mark.parametrize("quality", [0, 0.6])
def test_z_quality_is_the_correlation_with_the_true_z(data, task, quality):
    worse = real_tables.with_z_quality(data, quality, {"task": task, "seed": 0})
    for before, after in zip(data.split, worse.split, strict=True):
        assert np.corrcoef(before.Z[:, 0], after.Z[:, 0])[0, 1] == pytest.approx(quality, abs=0.06)
        assert (set(after.Z.ravel()) == {0, 1}) or task == "neo"


def test_z_quality_reaches_the_arms_that_use_z(data, default):
    assert changed(losses(data, z_quality=0), default) == {"teacher", "student", "tram"}


def test_a_hot_teacher_makes_both_students_unsure(data, default):
    hot = losses(data, temperature=1000)
    assert changed(hot, default) == {"student", "self"}
    assert list(hot[["student", "self"]]) == pytest.approx([np.log(2)] * 2, abs=0.01)


def test_without_imitation_both_students_are_no_pi(data):
    alone = losses(data, imitation=0)
    assert alone["student"] == alone["self"] == alone["no_pi"]
