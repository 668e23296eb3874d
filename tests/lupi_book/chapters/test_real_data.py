"""The settings that a reader of the chapter on real data may change, on generated tables."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pytest

from lupi.datasets.dataset import Dataset, Split
from lupi.nets import training
from lupi_book.chapters.real_data import baselines as table_baselines, claims, networks
from lupi_book.chapters.real_data.networks import Networks, class_one
from lupi_book.chapters.real_data.studies import real_data
from lupi_book.shared import real_tables
from tests.breakages.detectors import Recheck, UnitTest
from tests.breakages.metrics import lowered_column
from tests.breakages.patching import Breakage, function, method
from tests.lupi_book.made_up_records import like, published, student_gains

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
@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_z_quality_reaches_the_arms_that_use_z(data, default):
    assert changed(losses(data, z_quality=0), default) == {"teacher", "student", "tram"}


@pytest.mark.slow
def test_a_hot_teacher_makes_both_students_unsure(data, default):
    hot = losses(data, temperature=1000)
    assert changed(hot, default) == {"student", "self"}
    assert list(hot[["student", "self"]]) == pytest.approx([np.log(2)] * 2, abs=0.01)


@pytest.mark.slow
def test_without_imitation_both_students_are_no_pi(data):
    alone = losses(data, imitation=0)
    assert alone["student"] == alone["self"] == alone["no_pi"]


def table2(task):
    columns, logged = (claims.METRIC[task], "loss"), claims.LOGGED[task]
    true = [
        published(column, "task", {task: row}, claims.ARMS, "test_rows == 'all'")
        for column, row in zip(columns, logged, strict=True)
    ]
    gains = like("tram", "no_pi", columns[0], plus=0.02, rows=f"task == '{task}' and {FINISHED}")
    return true, [*true, gains]


def heart_as_repeat_buyers(table):
    table["task"] = table["task"].replace("heart", "repeat-buyers")


FINISHED, SMOKER = "test_rows == 'all'", "task == 'smoker' and test_rows == 'all'"


def _with_trams_head(arm: str) -> Breakage:
    def heads(sound: Any, settings: Any, nets: Networks, trial: Any, tram: Any) -> Any:
        logits = dict(sound(settings, nets, trial, tram))
        return (logits | {arm: class_one(tram, trial.data.split.test.X)}).items()

    return function(real_data._stronger_heads, heads)


def _blind(split: Any) -> Any:
    return type(split)(*(replace(rows, Z=0 * rows.Z) for rows in split))


def _self_from_labels(sound: Any, nets: Networks, arm: str, *more: Any, **named: Any) -> Any:
    return nets.plain(arm, nets.labels) if arm == "self" else sound(nets, arm, *more, **named)


MADE_UP = {
    "table2-heart": table2("heart"),
    "table2-neo": table2("neo"),
    "table2-smoker": table2("smoker"),
    "table2-repeat-buyers": [
        [heart_as_repeat_buyers, *changes] for changes in table2("repeat-buyers")
    ],
    "real-data-no-gain": (
        [student_gains(0, ["task"], FINISHED)],
        [student_gains(0.02, [], SMOKER)],
    ),
}
BREAKAGES = {
    # The real tables
    "teach-the-labels": method(
        Networks, "distil", lambda _, nets, arm, *a, **k: nets.plain(arm, nets.labels)
    ),
    "teach-the-student-the-labels": method(
        Networks,
        "distil",
        lambda sound, nets, arm, *a, **k: (
            nets.plain(arm, nets.labels) if arm == "student" else sound(nets, arm, *a, **k)
        ),
    ),
    "give-tram-zeros": method(
        Networks, "tram", lambda sound, nets, arm, zs: sound(nets, arm, [0 * z for z in zs])
    ),
    "skip-the-deep-head": _with_trams_head("tram_deep_head"),
    "skip-the-linear-head": _with_trams_head("tram_linear_head"),
    "stop-the-boosting-early": lambda patch: patch.setitem(
        table_baselines.BOOSTING, "max_iter", 20
    ),
    "hide-z-from-the-baselines": function(
        table_baselines.baselines, lambda sound, split, *a: sound(_blind(split), *a)
    ),
    "predict-y-and-not-through-z": function(
        table_baselines._through_z,
        lambda _, split, seed: table_baselines._boosted(
            split.train.X, split.train.y, split.test.X, seed
        ),
    ),
    "leave-the-lookup-unsmoothed": function(
        table_baselines.lookup, lambda sound, rows, x, prior_rows: sound(rows, x, 1e-6)
    ),
    "lower-the-tables-loss": lowered_column(networks.scores, "loss"),
    "lower-the-tables-accuracy": lowered_column(networks.scores, "accuracy"),
    "lower-the-normalised-auc": lowered_column(networks.scores, "normalised_auc"),
    "teach-self-the-labels": method(Networks, "distil", _self_from_labels),
}
NOTICED_BY = {
    Recheck("real-data"): [
        "teach-the-labels",
        "give-tram-zeros",
        "multiply-the-rate-by-ten",
        "leak-z-to-constant",
        "lower-the-tables-loss",
        "lower-the-tables-accuracy",
        "lower-the-normalised-auc",
    ],
    Recheck("real-data", 1): [
        "stop-the-boosting-early",
        "hide-z-from-the-baselines",
        "predict-y-and-not-through-z",
    ],
    Recheck("real-data", 2): ["skip-the-deep-head", "skip-the-linear-head"],
    Recheck("real-data", 3): ["teach-the-student-the-labels", "teach-self-the-labels"],
    UnitTest("test_a_lookup_table_smooths_toward_the_overall_rate"): [
        "leave-the-lookup-unsmoothed"
    ],
}
