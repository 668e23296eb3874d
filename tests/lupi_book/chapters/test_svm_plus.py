"""The settings of the studies of SVM+ do what they say."""

from lupi_book.chapters.svm_plus import poetic
from lupi_book.site.chapter import own_runs
from lupi_book.site.own_run import SideBySide
from tests.breakages.detectors import Recheck
from tests.lupi_book.made_up_records import errs, leads_the_svm
from tests.lupi_book.small_runs import WINE, arms_moved_by_z_quality, table_of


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
    comparison = SideBySide(own_runs("svm_plus")["svm-plus-grid"], table, table)
    assert comparison.panels == ["Wine, C = 0.5", "Wine, C = 2"]
    for side in comparison.sides.values():
        drawn = side.table.pivot(index=["panel", "place"], columns="arm", values=side.column)
        assert drawn.shape == (4, 4) and drawn.notna().all(axis=None)


def svm_plus_leads(rows):
    def below(arm, other, lead):
        return errs(arm, other, -lead, rows=rows)

    figure = below("svm_plus", "hard_margin", 0.03)
    rivals = ("svm", "plus_shuffled")
    return (
        [figure, *(below(arm, "hard_margin", 0) for arm in rivals)],
        [below("svm_plus", "hard_margin", -0.03)],
        [figure, *(below(arm, "svm_plus", 0) for arm in rivals)],
    )


MADE_UP = {
    "svm-plus-learns-faster": svm_plus_leads("kernel == 'rbf'"),
    "svm-plus-ring": svm_plus_leads("kernel == 'rbf' and task == 'ring'"),
    "svm-plus-random-pi": (
        [errs("plus_random", "svm", 0, ("task", "n", "kernel"))],
        [errs("plus_random", "svm", 0.05, ("task", "n", "kernel"))],
    ),
    "svm-plus-digits": leads_the_svm(["svm_plus"], ["plus_shuffled"], ["n"]),
}
NOTICED_BY = {
    Recheck("svm-plus", slow=True): [
        "shift-the-intercept",
        "leak-z-to-noise",
        "leak-z-to-shuffled",
        "shift-the-plain-svm",
    ],
    Recheck("svm-plus-grid"): [
        "shift-the-intercept",
        "double-gamma",
        "leak-z-to-shuffled",
        "lower-the-svm-error",
        "lower-the-hinge-loss",
    ],
    Recheck("svm-plus-digits", slow=True): [
        "shift-the-intercept",
        "shift-the-plain-svm",
        "leak-z-to-shuffled",
        "leak-z-to-noise",
    ],
}
