"""The settings of the studies of weighted SVMs do what they say."""

import numpy as np
import pytest

from lupi.datasets import outliers
from lupi.datasets.dataset import Dataset
from lupi_book.chapters.weighted_svm.studies import weighted_svm
from lupi_book.chapters.weighted_svm.studies.weighted_svm import with_both_degraded
from tests.breakages.detectors import Recheck
from tests.breakages.patching import function
from tests.lupi_book.made_up_records import leads_the_svm, level, like, scaled
from tests.lupi_book.small_runs import WINE, arms_moved_by_z_quality, table_of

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


@pytest.mark.slow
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


FLAGGED = "task in ['abalone', 'wine-flags']"
FAR_ROWS = "task == 'outliers-20'"
MADE_UP = {
    "weighted-svm-contains-svm-plus": (
        [scaled("arm == 'multipliers'", "w_difference", 0.1)],
        [like("multipliers", "multipliers_shuffled", "w_difference")],
    ),
    "weighted-svm-beats-svm-plus": (
        [level(f"{FAR_ROWS} and arm == 'weights'", "mean_margin", -1)],
        [level(f"{FAR_ROWS} and arm == 'weights'", "mean_margin", 1)],
    ),
    "difficulty-weights-help": leads_the_svm(["flags"], ["flags_shuffled"], rows=FLAGGED),
}
BREAKAGES = {
    "ignore-the-flags": function(
        weighted_svm.flag_weighted,
        lambda sound, rows, kernel, each: sound(
            rows, kernel, [s | {"C_hard": s["C"]} for s in each]
        ),
    ),
}
NOTICED_BY = {
    Recheck("svm-equivalence"): [
        "double-gamma",
        "even-out-the-costs",
        "misalign-svm-plus",
        "ignore-gamma",
        "leak-z-to-shuffled",
    ],
    Recheck("weighted-svm", slow=True): [
        "even-out-the-costs",
        "leak-z-to-shuffled",
        "ignore-the-flags",
        "misalign-margin-transfer",
    ],
    Recheck("learnt-weights"): [
        "even-out-the-costs",
        "leak-z-to-shuffled",
        "leak-z-to-copy-of-x",
        "misalign-margin-transfer",
    ],
}
