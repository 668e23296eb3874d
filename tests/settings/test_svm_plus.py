"""The settings of the studies of SVM+ do what they say."""

import numpy as np

from lupi.datasets import poetic
from lupi.replication.book.chapter import own_runs
from lupi.replication.book.own_run import Comparison
from tests.settings.tables import table_of

WINE = {"tasks": ["wine"], "seeds": 1}


def arms_moved_by_z_quality(name, column="hinge", **changes):
    true, worse = (table_of(name, **changes, z_quality=quality) for quality in (1, 0.5))
    return set(true["arm"][~np.isclose(true[column], worse[column], rtol=1e-9)])


def test_the_quality_of_z_moves_the_curves_that_use_z():
    small = {"sizes": [30], "kernels": ["rbf"], "released_grid": [1], "svm_grid": [1]}
    assert arms_moved_by_z_quality("svm-plus", **WINE, **small) == {"svm_plus", "plus_shuffled"}


def test_the_quality_of_z_moves_the_grid():
    moved = arms_moved_by_z_quality("svm-plus-grid", **WINE, costs=[1], gammas=[1])
    assert moved == {"svm_plus", "plus_shuffled"}


def test_the_quality_of_z_moves_both_descriptions_of_the_digits(needs):
    needs([poetic.FILE])
    grids = ("costs", "gammas", "widths", "privileged_widths", "fine_costs", "fine_widths")
    small = {"sizes": [40], "seeds": 1, **dict.fromkeys(grids, 1)}
    moved = arms_moved_by_z_quality("svm-plus-digits", **small)
    assert moved == {"svm_plus", "plus_ying_yang", "plus_shuffled"}


def test_gamma_can_have_a_grid_of_its_own():
    table = table_of("svm-plus", **WINE, sizes=[20], released_grid=[2], svm_grid=[1], gammas=[0.3])
    plus = table.dropna(subset="gamma")
    assert set(plus["arm"]) == {"svm_plus", "plus_shuffled", "plus_random"}
    assert (set(plus["C"]), set(plus["gamma"])) == ({2}, {0.3})


def test_the_grid_takes_a_size_and_is_drawn_with_both_svms():
    table = table_of("svm-plus-grid", **WINE, size=25, costs=[0.5, 2], gammas=[1, 3])
    assert set(table["n"]) == {25}
    comparison = Comparison(own_runs("svm_plus")["svm-plus-grid"], table, table)
    assert comparison.panels == ["Wine, C = 0.5", "Wine, C = 2"]
    for side in comparison.sides.values():
        assert side.shape == (4, 4) and side.notna().all(axis=None)
