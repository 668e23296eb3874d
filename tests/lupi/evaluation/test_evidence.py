import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from lupi.evaluation import placebos
from lupi.evaluation.evidence import Interval, interval
from lupi_book.claims.verdicts import (
    Verdict,
    all_exceed,
    all_of,
    any_of,
    exceeds,
    explained_by,
    matches,
    negligible,
)
from lupi_book.runs.scores import Scores

HOLDS, FAILS, OPEN = Verdict.REPRODUCED, Verdict.REFUTED, Verdict.INCONCLUSIVE


def between(low, high):
    return Interval((low + high) / 2, low, high)


@pytest.fixture
def scores():
    rng = np.random.default_rng(0)
    luck = rng.normal(size=12)
    rows = [
        (n, seed, arm, luck[seed] + effect + 0.01 * rng.normal())
        for n in (1, 2)
        for seed in range(12)
        for arm, effect in [("a", 0.1), ("b", 0)]
    ]
    table = pd.DataFrame(rows, columns=["n", "seed", "arm", "score"])
    return Scores(table.sample(frac=1, random_state=0), "score")


def test_a_gain_is_the_paired_t_interval(scores):
    a, b = (scores.of(arm, n=1).sort_index() for arm in "ab")
    gain = scores.gain("a", "b", n=1)
    assert_allclose((gain.low, gain.high), stats.ttest_rel(a, b).confidence_interval())
    assert gain.low > 0.08


def test_scores_that_cannot_be_paired_are_refused(scores):
    with pytest.raises(LookupError, match="several rows a seed"):
        scores.mean("a")
    with pytest.raises(LookupError, match="no rows"):
        scores.mean("c", n=1)
    with pytest.raises(ValueError, match="both arms for every seed"):
        Scores(scores.where(n=1).table.iloc[1:], "score").gain("a", "b")
    with pytest.raises(ValueError, match="two or more"):
        interval([1.0])


def test_intervals_negate_and_print():
    assert f"{-Interval(0.1, -0.2, 0.4):+.1f}" == "−0.1 [−0.4, +0.2]"


@pytest.mark.parametrize(
    ("effect", "is_gain", "is_nothing"),
    [
        (between(0.02, 0.04), HOLDS, FAILS),
        (between(0.002, 0.004), HOLDS, HOLDS),
        (between(0.005, 0.02), HOLDS, OPEN),
        (between(-0.005, 0.005), OPEN, HOLDS),
        (between(-0.05, 0.05), OPEN, OPEN),  # a failed test shows nothing
        (between(-0.04, -0.02), FAILS, FAILS),
    ],
)
def test_verdicts_on_an_effect(effect, is_gain, is_nothing):
    assert exceeds(effect) == is_gain
    assert negligible(effect, 0.01) == is_nothing


def test_verdicts_on_a_published_mean():
    ours = between(0.89, 0.91)
    assert [matches(ours, value, 0.015) for value in (0.91, 0.92, 0.93, 0.87)] == [
        *(HOLDS, OPEN, FAILS, FAILS)
    ]


def test_verdicts_combine():
    assert all_of(HOLDS, OPEN) == OPEN
    assert all_of(HOLDS, OPEN, FAILS) == FAILS
    assert any_of(FAILS, OPEN, HOLDS) == HOLDS
    assert any_of(FAILS, OPEN) == OPEN
    assert any_of(FAILS, FAILS) == FAILS
    assert explained_by(HOLDS, HOLDS) == Verdict.EXPLAINED
    assert explained_by(HOLDS, OPEN) == HOLDS
    assert explained_by(FAILS, HOLDS) == FAILS


@pytest.mark.parametrize("placebo", placebos.PLACEBOS.values(), ids=placebos.PLACEBOS)
@pytest.mark.parametrize("kind", [np.array, pd.DataFrame])
def test_a_placebo_holds_nothing_privileged(placebo, kind):
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 5000, 2))
    given = kind(x), kind(z)
    made = placebo(*given, np.random.default_rng(1))
    assert type(made) is type(given[1]) and made.shape == z.shape
    assert np.abs(np.asarray(made).T @ z / 5000).max() < 0.1
    assert_array_equal(made, placebo(*given, np.random.default_rng(1)))
    assert_array_equal(given, (x, z))
    assert not any(np.shares_memory(np.asarray(made), np.asarray(part)) for part in given)


def test_each_placebo_is_what_its_name_says():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(5000, 3)), rng.normal(5, size=(5000, 2))
    assert sorted(map(tuple, placebos.shuffled(x, z, rng))) == sorted(map(tuple, z))
    assert stats.kstest(placebos.noise(x, z, rng).ravel(), "norm").pvalue > 0.01
    assert_array_equal(placebos.constant(x, z, rng), np.zeros((5000, 2)))
    assert_array_equal(placebos.copy_of_x(x, z, rng), x)


def test_one_of_many_samples_rarely_refutes_by_chance():
    rng = np.random.default_rng(0)
    at_the_threshold = [all_exceed(rng.normal(size=(30, 10)), 0) for _ in range(40)]
    assert at_the_threshold.count(Verdict.REFUTED) <= 4  # unadjusted, half of them would
    above = rng.normal(5, 1, size=(30, 10))
    assert all_exceed(above, 0) == Verdict.REPRODUCED
    assert all_exceed([*above, -above[0]], 0) == Verdict.REFUTED
