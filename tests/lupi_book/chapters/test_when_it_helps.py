"""The settings of `gain-maps` and `gain-controls` act on the arms that they concern."""

from functools import partial

import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from lupi_book.chapters.when_it_helps.figures import OWN_RUNS
from lupi_book.chapters.when_it_helps.studies import gain_maps
from lupi_book.site.own_run import SideBySide
from tests.breakages.detectors import Recheck
from tests.breakages.metrics import lowered
from tests.breakages.patching import method
from tests.lupi_book.small_runs import table_of

SMALL = {"tasks": ["breast-cancer"], "labelled": [25], "unlabelled": 100, "seeds": 1}
TAUGHT = {
    "gain-maps": {"student", "shuffled", "self"},
    "gain-controls": {"student_z", "shuffled_z", "student_sparse", "shuffled_sparse"},
}


def table(name, **changes):
    few = {"more_labelled": [25]} if name == "gain-maps" else {}
    return table_of(name, **SMALL | few | changes)


def scores(name, column="loss", **changes):
    return table(name, **changes).set_index("arm")[column]


@pytest.mark.parametrize("name", TAUGHT)
@pytest.mark.parametrize("setting", ["temperature", "imitation", "z_quality"])
@pytest.mark.slow
def test_a_setting_moves_the_taught_arms_alone(name, setting):
    usual, changed = scores(name), scores(name, **{setting: 0.3})
    expected = TAUGHT[name] - ({"self"} if setting == "z_quality" else set())
    assert set(usual.index[usual != changed]) == expected


def test_a_student_that_does_not_imitate_is_its_twin():
    loss = scores("gain-maps", imitation=0)
    assert loss["student"] == pytest.approx(loss["no_pi"], rel=1e-3)


def test_a_z_of_no_quality_loses_the_gain():
    true, useless = (
        scores("gain-maps", "auc", tasks=["clean-labels"], z_quality=q) for q in (1, 0)
    )
    assert true["student"] > true["no_pi"] + 0.1 > useless["student"]


@pytest.mark.parametrize(
    ("run", "changes"),
    [
        (OWN_RUNS[0], {"unlabelled": [0], "quality_labelled": 25, "more_labelled": [30]}),
        (OWN_RUNS[1], {"components": [3]}),
    ],
)
def test_the_figure_has_every_arm_with_other_settings(run, changes):
    yours = table(run.study, **changes)
    assert set(SideBySide(run, yours, yours).sides["Your run"].values("arm")) == set(run.arms)


BREAKAGES = {
    "shorten-the-boosting": lambda patch: patch.setattr(
        gain_maps,
        "HistGradientBoostingClassifier",
        partial(HistGradientBoostingClassifier, max_iter=90),
    ),
    "lower-the-maps-auc": method(gain_maps, "ranked_auc", lowered),
    "lower-the-maps-loss": method(gain_maps, "log_loss", lowered),
}
NOTICED_BY = {
    Recheck("gain-maps"): [
        "misalign-distillation",
        "shorten-the-boosting",
        "leak-z-to-shuffled",
        "leak-z-to-copy-of-x",
        "lower-the-maps-auc",
        "lower-the-maps-loss",
    ],
    Recheck("gain-controls"): ["misalign-distillation", "leak-z-to-shuffled", "swap-l1-for-l2"],
}
