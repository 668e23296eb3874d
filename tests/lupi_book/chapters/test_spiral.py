"""The settings that a reader of the chapter on the spiral may change."""

import pandas as pd
import pytest

from lupi_book.chapters.spiral import claims
from lupi_book.chapters.spiral.figures import OWN_RUNS
from lupi_book.chapters.spiral.studies import spiral
from tests.breakages.detectors import Recheck
from tests.breakages.patching import function
from tests.breakages.placebos import copying
from tests.lupi_book.made_up_records import ACCURACY, levels, like

TINY = {"per_class": 30, "test_per_class": 30, "teacher_steps": 500, "steps": [5]}


def run(**changes):
    settings = spiral.SpiralSettings().override({**TINY, "other_rates": [0.1], **changes})
    return pd.DataFrame(spiral.run(settings, [{"seed": 0}], "cpu"))


def test_a_worse_z_reaches_the_teachers_weights_and_nothing_else():
    true, shuffled = (run(z_quality=quality).set_index("arm") for quality in (1, 0))
    without_z = ["no_pi", "weak_penalty"]
    assert true.loc[without_z].equals(shuffled.loc[without_z])
    assert (true["objective"] != shuffled["objective"]).drop(without_z).all()
    assert shuffled["mean_weight"]["probability"] < 0.4 < 0.5 < true["mean_weight"]["probability"]


@pytest.mark.parametrize("worse", [{"z_quality": 0.3}, {"noise": 1.5}])
def test_a_slower_teacher_settles_where_the_classes_overlap(worse):
    def last_move(rate):
        before, after = (run(**worse, teacher_rate=rate, teacher_steps=n) for n in (500, 501))
        return (after["mean_weight"] - before["mean_weight"]).abs().max()

    assert last_move(0.1) < 0.005 < last_move(0.4)


def test_the_figure_follows_the_readers_rate():
    drawn = OWN_RUNS[0].rows(run(rate=0.3))
    assert set(drawn["rate"]) == {0.3}
    assert drawn["arm"].is_unique


SPIRAL = f"rate == {claims.RATE} and steps == {claims.STEPS}"
NOTEBOOK = levels(
    ACCURACY, ["arm"], {(arm,): mean for arm, mean in claims.PUBLISHED.items()}, SPIRAL
)


def spiral_placebos(other):
    return [like(arm, other, ACCURACY, rows=SPIRAL) for arm in ("logit_shuffled", "constant")]


MADE_UP = {
    "spiral-gain": (
        [NOTEBOOK, *spiral_placebos("no_pi")],
        [like("logit", "no_pi", ACCURACY, rows=SPIRAL)],
        [NOTEBOOK, *spiral_placebos("logit")],
    ),
    "spiral-probability-weights": (
        [like("probability", "no_pi", ACCURACY, plus=0.03, rows=SPIRAL)],
        [like("probability", "no_pi", ACCURACY, plus=-0.03, rows=SPIRAL)],
    ),
}
BREAKAGES = {
    "even-out-the-weights": function(
        spiral.weighted_run, lambda sound, seed, rows, w: sound(seed, rows, 0 * w + w.mean())
    ),
    "unshuffle-the-probabilities": copying(
        spiral, "row_weights", "probability_shuffled", "probability"
    ),
    "unshuffle-the-logits": copying(spiral, "row_weights", "logit_shuffled", "logit"),
    "vary-the-constant-weights": copying(spiral, "row_weights", "constant", "logit"),
}
NOTICED_BY = {
    Recheck("spiral"): [
        "even-out-the-weights",
        "multiply-the-rate-by-ten",
        "unshuffle-the-probabilities",
        "unshuffle-the-logits",
        "leak-z-to-shuffled",
        "vary-the-constant-weights",
    ],
}
