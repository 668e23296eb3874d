"""Each setting of `three-teachers` does what it says."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pytest

from lupi.errors import LupiError
from lupi_book.chapters.introduction.studies import three_teachers
from lupi_book.chapters.introduction.studies.three_teachers import STUDY
from tests.breakages.detectors import Recheck
from tests.breakages.metrics import lowered
from tests.breakages.patching import function

ALONE, NOISE = "the signal alone", "x and the noise"
STUDENTS = ["student", "shuffled", "constant", "self"]
WITHOUT_Z = ["ceiling", "no_pi"]


@cache
def accuracies(**changes):
    """Return the means of three seeds, with a row for each teacher and a column for each arm."""
    settings = STUDY.settings.override({"sizes": [60], "seeds": 3, **changes})
    table = pd.DataFrame(STUDY.run(settings, STUDY.cells(settings), "cpu"))
    return table.pivot_table("accuracy", index="sees", columns="arm")


@pytest.mark.parametrize("noise", [0, 1, 3])
@pytest.mark.slow
def test_the_noise_sets_the_ceiling(noise):
    ceiling = accuracies(noise=noise).loc[ALONE, "ceiling"]
    assert ceiling == pytest.approx(1 - np.arctan(noise) / np.pi, abs=0.01)


@pytest.mark.slow
def test_a_poor_z_is_poor_in_training_and_for_the_teachers_test():
    half, none = accuracies(z_quality=0.5), accuracies(z_quality=0)
    assert half[[*WITHOUT_Z, "self"]].equals(accuracies()[[*WITHOUT_Z, "self"]])
    # The correlation of this z with the signal plus the noise gives the best accuracy on it.
    best = 0.5 + np.arcsin(0.5 / np.sqrt(2)) / np.pi
    assert best - 0.04 < half.loc[ALONE, "teacher"] < best + 0.01
    assert none.loc[ALONE, "teacher"] == pytest.approx(0.5, abs=0.01)
    assert none.loc[ALONE, "student"] < accuracies().loc[ALONE, "no_pi"]


@pytest.mark.slow
def test_without_imitation_every_student_is_no_pi():
    scores = accuracies(imitation=0)
    assert scores[STUDENTS].sub(scores["no_pi"], axis=0).abs().max(axis=None) < 0.001


@pytest.mark.slow
def test_a_very_hot_teacher_leaves_the_student_to_the_labels():
    warm, hot = (accuracies(imitation=0.5, temperature=T).loc[ALONE] for T in (1, 100))
    assert hot["student"] == pytest.approx(hot["constant"], abs=0.005)
    assert warm["student"] > hot["student"] + 0.01
    assert warm["teacher"] == hot["teacher"]


@pytest.mark.slow
def test_unlabelled_rows_reach_the_students_alone():
    few, many = accuracies(), accuracies(unlabelled=1000)
    assert many[[*WITHOUT_Z, "teacher"]].equals(few[[*WITHOUT_Z, "teacher"]])
    assert many.loc[NOISE, "student"] > few.loc[NOISE, "student"] + 0.01


@pytest.mark.parametrize("bad", [{"noise": -1}, {"temperature": 0}, {"sizes": [2]}])
def test_an_impossible_value_is_refused(bad):
    with pytest.raises(LupiError, match="cannot be"):
        STUDY.settings.override(bad)


def _swapped(sound: Any, *arguments: Any) -> Any:
    rows = sound(*arguments)
    return replace(rows, Z=rows.Z[:, ::-1])


BREAKAGES = {
    "swap-the-signal-and-the-noise": function(three_teachers.draw, _swapped),
    "lower-the-teachers-accuracy": function(three_teachers.accuracy, lowered),
}
NOTICED_BY = {
    Recheck("three-teachers"): [
        "misalign-distillation",
        "leak-z-to-shuffled",
        "drop-the-soft-labels",
        "leak-z-to-constant",
        "leak-z-to-copy-of-x",
        "swap-the-signal-and-the-noise",
        "lower-the-teachers-accuracy",
    ],
}
