"""The settings that a reader of the two chapters on theory may change."""

import numpy as np
import pytest

from lupi import read_result
from lupi.replication.book.chapter import own_runs
from lupi.replication.book.own_run import Comparison
from lupi.replication.studies import lambert_bound
from tests.settings.tables import table_of


@pytest.mark.parametrize("quality", [0, 0.6])
def test_the_dropouts_z_has_the_quality_asked_for(quality):
    cell = {"flipped": 0.1, "n": 5000, "seed": 0}
    true, given = (lambert_bound.rows("dropout", cell, 5000, "data", q) for q in (1, quality))
    assert np.array_equal(true.X, given.X) and np.array_equal(true.y, given.y)
    assert np.corrcoef(true.Z.ravel(), given.Z.ravel())[0, 1] == pytest.approx(quality, abs=0.05)


def test_the_dropout_is_trained_and_tested_on_the_degraded_z(monkeypatch):
    asked, sound = set(), lambert_bound.with_quality

    def spy(rows, quality, cell):
        asked.add((len(rows.y), quality))
        return sound(rows, quality, cell)

    monkeypatch.setattr(lambert_bound, "with_quality", spy)
    table_of("lambert-bound", flipped=0, sizes=50, seeds=1, epochs=10, test_rows=70, z_quality=0)
    assert asked == {(50, 0), (70, 0)}


@pytest.mark.parametrize("condition", ["variance", "outside"])
def test_a_worse_z_takes_marginalisation_down_to_its_placebo(condition):
    true, worse, useless = (
        table_of("collier-conditions", conditions=condition, strengths=3, seeds=2, z_quality=q)
        .groupby("arm")["risk"]
        .mean()
        for q in (1, 0.7, 0)
    )
    assert true["no_pi"] == worse["no_pi"] == useless["no_pi"]
    assert true["marginalised"] < worse["marginalised"]
    assert worse["estimated"] == pytest.approx(worse["no_pi"])
    assert useless["marginalised"] == pytest.approx(useless["shuffled"], rel=0.05)


@pytest.mark.parametrize(
    ("chapter", "study", "changes", "panels"),
    [
        ("theory", "oracle-slacks", {"sizes": 50, "signals": 3, "slack_noises": [0, 2]}, [2]),
        ("theory", "oracle-slacks", {"sizes": 50, "signals": 3, "slack_noises": 0}, [0]),
        ("appendix_a", "appendix-a", {"axes": "m", "n": 50, "draws": 2}, ["m"]),
        ("appendix_a", "appendix-a", {"axes": "v", "v": 2, "draws": 2}, ["v"]),
    ],
)
def test_a_readers_settings_can_be_drawn(chapter, study, changes, panels):
    yours = table_of(study, seeds=2, **changes)
    comparison = Comparison(own_runs(chapter)[study], read_result(study).table, yours)
    assert comparison.panels == panels
    assert comparison.figure().axes and comparison.table()
