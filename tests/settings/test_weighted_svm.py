"""The settings of the studies of weighted SVMs do what they say."""

import numpy as np
import pytest

from lupi.datasets import outliers
from lupi.datasets.dataset import Dataset
from lupi.replication.studies.weighted_svm import with_both_degraded
from tests.settings.tables import table_of
from tests.settings.test_svm_plus import WINE, arms_moved_by_z_quality

OUTLIERS = {"tasks": ["outliers-20"], "sizes": [40], "seeds": 1, "costs": [1], "powers": [1]}


@pytest.mark.parametrize("quality", [0, 0.6, 1])
def test_a_worse_flag_is_still_a_flag(quality):
    rng = np.random.default_rng(0)
    measurement = rng.normal(size=20_000)
    z = np.column_stack([measurement, abs(measurement) < 0.25])
    worse = with_both_degraded(Dataset(z, z, np.sign(measurement)), quality, {"seed": 0}).Z
    assert set(worse[:, 1]) == {0, 1}
    assert worse[:, 1].mean() == pytest.approx(z[:, 1].mean(), abs=0.01)
    for column in (0, 1):
        assert np.corrcoef(worse[:, column], z[:, column])[0, 1] == pytest.approx(quality, abs=0.03)


def test_the_quality_of_z_moves_margins_and_flags():
    # The flags act only in a seed whose tuning picks two different costs.
    small = {"sizes": [20], "seeds": 10, "costs": [10, 0.1], "fine_costs": [1]}
    moved = arms_moved_by_z_quality("weighted-svm", tasks=["wine-flags"], **small)
    assert {"margin", "flags", "svm_plus"} <= moved and not {"svm", "svm_fine"} & moved


def test_the_quality_of_z_moves_the_learnt_weights():
    # In some seeds w = 0 is optimal whatever the weights are.
    moved = arms_moved_by_z_quality("learnt-weights", **OUTLIERS | {"seeds": 5})
    assert {"weights", "plus_agreement"} <= moved
    assert not {"svm", "svm_gaussian", "weights_self"} & moved


def test_the_equivalence_holds_for_a_worse_z():
    small = {**WINE, "kernels": ["rbf"], "released_grid": [1]}
    assert "multipliers" in arms_moved_by_z_quality("svm-equivalence", "objective", **small)
    table = table_of("svm-equivalence", **small, z_quality=0).set_index("arm")
    assert table.loc["multipliers", "w_difference"] < 1e-3


def test_the_share_of_outliers():
    rows = outliers.draw(5000, 20, np.random.default_rng(0), share=0.3)
    assert np.mean(rows.y * rows.X[:, 0] < -10) == pytest.approx(0.3, abs=0.02)
    clean = table_of("learnt-weights", **OUTLIERS, outlier_share=0).set_index("arm")
    assert clean.loc["svm", "error"] < 0.13  # with the outliers, no line gets below 0.17
