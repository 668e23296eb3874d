"""Verdicts from made-up scores, and the interval against its formula and its purpose."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lupi.auditing.deciding import answers as words
from lupi.auditing.deciding.verdict import earned, overall
from lupi.evaluation.evidence import Overlap, interval
from lupi.evaluation.fitting import SEES_XZ
from lupi.evaluation.gains import PairedScores
from lupi.evaluation.placebos import DEFAULT_PLACEBOS, NONE, REAL
from lupi.evaluation.plan import LINEAR

PLACEBOS = [placebo.name for placebo in DEFAULT_PLACEBOS]


def made_up(noise=0.002, linear=0.0, **methods):
    """Each method is its gain with z, and its three placebos' gains."""
    rng, means = np.random.default_rng(0), {(LINEAR, NONE): linear, (LINEAR, SEES_XZ): linear}
    for name, (real, *placebos) in methods.items():
        gains = zip([NONE, REAL, *PLACEBOS], [0, real, *placebos], strict=True)
        means |= {(name, given): gain for given, gain in gains}
    errors = rng.normal(0, noise, (25, len(means)))
    by_fold = 0.7 + rng.normal(0, 0.05, (25, 1)) + errors - errors.mean(axis=0)
    columns = pd.MultiIndex.from_tuples(means)
    return PairedScores(
        pd.DataFrame(by_fold + list(means.values()), columns=columns), Overlap(0.25), 0.01
    )


@pytest.mark.parametrize(
    ("gains", "noise", "verdict"),
    [
        ((0.05, 0, 0, 0), 0.002, "transfer"),
        ((0.08, 0.04, 0.04, 0.04), 0.002, "transfer"),
        ((0.05, 0.05, 0, 0), 0.002, "method_effect"),
        ((0.05, 0, 0.05, 0), 0.002, "method_effect"),
        ((0.05, 0, 0, 0.07), 0.002, "method_effect"),
        ((0, 0, 0, 0), 0.002, "no_gain"),
        ((0.005, 0, 0, 0), 0.0005, "no_gain"),
        ((-0.05, -0.1, -0.1, -0.1), 0.002, "harm"),
        ((0.05, 0, 0, 0), 0.1, "inconclusive"),
        ((0, 0, 0, 0), 0.1, "inconclusive"),
        ((0.04, 0.02, 0.02, 0.02), 0.02, "inconclusive"),
    ],
)
def test_a_methods_verdict(gains, noise, verdict):
    paired = made_up(noise, only=gains)
    assert paired.methods()["only"].verdict == overall(paired) == verdict
    assert list(words.answers(paired)) == [words.GIVEN_Z, words.CARRIED, words.DEPLOY]


def test_one_method_that_earns_it_is_enough_and_harm_needs_all():
    earns, harms, idles = (0.05, 0, 0, 0), (-0.05, 0, 0, 0), (0, 0, 0, 0)
    assert overall(made_up(a=harms, b=earns, c=(0.1,) * 4)) == "transfer"
    assert overall(made_up(a=harms, b=idles)) == "no_gain"


def test_the_first_question_does_not_gate_the_second():
    answers = words.answers(made_up(only=(0.05, 0, 0, 0)))
    assert answers[words.GIVEN_Z].startswith("No.")
    assert answers[words.CARRIED].startswith("Yes.")


def test_a_method_is_a_candidate_only_if_it_transfers():
    ahead = made_up(a=(0.05, 0, 0, 0), b=(0.1,) * 4)
    assert earned(ahead) == [("a", REAL)]
    behind = made_up(linear=0.1, a=(0.05, 0, 0, 0))
    assert overall(behind) == "transfer"
    assert words.answers(behind)[words.DEPLOY].startswith("No.")


def test_more_methods_widen_each_interval_as_bonferroni_says():
    paired = made_up(**dict.fromkeys("abcde", (0.05, 0, 0, 0)))
    gains = paired.scores["a", REAL] - paired.scores["a", NONE]
    half = stats.t.ppf(1 - 0.025 / 5, 24) * gains.std() * (1 / 25 + 1 / 4) ** 0.5
    assert paired.methods()["a"].over_twin.gain.high == pytest.approx(0.05 + half)


def test_the_interval_covers_where_the_plain_one_does_not():
    """Repeated folds of one sample say little more about its population than one round does."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        rows = rng.normal(size=100)
        means = pd.Series(
            np.ravel([rng.permutation(rows).reshape(5, 20).mean(1) for _ in range(5)])
        )
        intervals = [interval(means, 0.95, Overlap(share)) for share in (0.25, 0)]
        covered.append([bounds.low < 0 < bounds.high for bounds in intervals])
    corrected, plain = np.mean(covered, axis=0)
    assert corrected > 0.93 and plain < 0.7
