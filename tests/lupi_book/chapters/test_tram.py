"""The settings that the studies of TRAM and of the click bots share."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lupi import read_result
from lupi.datasets import corrupted
from lupi.errors import LupiError
from lupi_book.contents import load_study
from lupi_book.shared.sine import training, truth
from lupi_book.site.chapter import own_runs
from lupi_book.site.own_run import SideBySide
from tests.breakages.detectors import Recheck
from tests.lupi_book.made_up_records import DISTANCE, faster_early, like, scaled, tram_leads
from tests.lupi_book.small_runs import table_of

RUNS = own_runs("tram") | own_runs("click_bots")
TINY = {"sizes": [60], "seeds": 1, "epochs": [2, 3], "width": 4}


def sample(**changes):
    settings = training.TramSettings().override(changes)
    return training.sample(settings, {"task": "regression", "n": 100_000, "seed": 0})


def run(name, **changes):
    return table_of(name, **{**RUNS[name].small, **TINY, **changes})


def test_the_share_and_the_noise_are_those_of_the_rows():
    x, z, y = sample(corrupted_share=0.6, noise=0.4)
    assert z.mean() == pytest.approx(0.6, abs=0.01)
    residuals = y - truth.clean("regression", x[:, 0])
    assert residuals[z[:, 0] == 0].std() == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize("quality", [0, 0.6])
def test_the_quality_is_the_flags_correlation_with_the_truth(quality):
    true, given = sample(), sample(z_quality=quality)
    assert_array_equal(given.y, true.y)
    assert set(given.Z[:, 0]) == {0, 1}
    assert given.Z.mean() == pytest.approx(0.3, abs=0.01)
    assert np.corrcoef(true.Z[:, 0], given.Z[:, 0])[0, 1] == pytest.approx(quality, abs=0.01)


@pytest.mark.parametrize("task", corrupted.TASKS)
def test_the_closed_forms_follow_the_share(task):
    x, _, y = corrupted.draw(task, 400_000, np.random.default_rng(0), share=0.6)
    bins = (50 * x[:, 0]).astype(int)
    mean = np.bincount(bins, y) / np.bincount(bins)
    errors = training.errors(task, np.repeat(mean, len(training.TEST_X) // 50), 0.6)
    assert errors["mse_to_mean"] < 0.001
    assert errors["mse"] == pytest.approx(truth.error_floor(task, 0.6), rel=0.03)


@pytest.mark.parametrize("name", RUNS)
def test_with_no_corrupted_rows_the_two_scores_are_one(name):
    table = run(name, corrupted_share=0)
    assert_array_equal(table["mse"], table["mse_to_mean"])


@pytest.mark.parametrize(
    ("name", "change", "unmoved"),
    [
        ("tram", {"noise": 0.5}, set()),
        ("tram-penalty", {"noise": 0.5}, set()),
        ("tram", {"z_quality": 0.3}, {"no_pi", "tram_zeros"}),
        ("click-bots-penalty", {"z_quality": 0.3}, {"no_pi", "tram_zeros"}),
        ("click-bots", {"logistic_penalty": 0.01}, {"pi_head_at_0", "marginalised"}),
    ],
)
def test_a_setting_moves_the_arms_that_it_concerns(name, change, unmoved):
    before, after = run(name), run(name, **change)
    is_same = (before["mse"] == after["mse"]).groupby(before["arm"]).all()
    assert set(is_same.index[is_same]) == unmoved


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("click-bots", "noise"),
        ("click-bots-penalty", "noise"),
        ("tram", "logistic_penalty"),
    ],
)
def test_a_setting_that_no_task_has_is_refused(name, setting):
    with pytest.raises(LupiError, match=f"{setting} cannot be 0.2.*only"):
        load_study(name).settings.override({setting: 0.2})


def test_too_few_clean_rows_are_named():
    with pytest.raises(LupiError, match="fewer than two different labels"):
        run("click-bots", corrupted_share=0.9, sizes=[50], seeds=50, arms=["uncorrupted"])


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.slow
def test_the_readers_sizes_seeds_and_epochs_all_reach_the_figure(name):
    yours = run(name, sizes=[100, 60], seeds=2, tasks=["regression", "cosine"])
    assert len(yours.groupby(["task", "n", "seed", "epochs"])) == 16
    comparison = SideBySide(RUNS[name], read_result(name).table, yours)
    assert len(comparison.panels) == (8 if "penalty" in name else 4)
    assert (
        "cosine, n=60, epoch 2" if "penalty" in name else "cosine, 60 rows"
    ) in comparison.table()
    assert "2 seeds" in comparison.table()


CONVERGED = "n == 2500 and epochs == 200"
MADE_UP = {
    "tram-faster-early": faster_early(0.01),
    "tram-zeros-equals-tram": (
        [like("tram_zeros", "tram", "mse", ["n", "epochs"])],
        [like("tram_zeros", "tram", "mse", ["n", "epochs"], plus=0.01)],
    ),
    "tram-explains-away-noise": (
        # A perfect estimator in TRAM's place, while zeros change nothing.
        [
            scaled("arm == 'tram'", DISTANCE, 0),
            like("tram_zeros", "no_pi", DISTANCE, rows=CONVERGED),
        ],
        [like("tram", "no_pi", DISTANCE, times=1.5, rows=CONVERGED)],
        [scaled("arm in ['tram', 'tram_zeros']", DISTANCE, 0)],
    ),
    "tram-ends-at-the-mean": (
        [like("tram", "no_pi", DISTANCE, rows=CONVERGED)],
        [like("tram", "uncorrupted", DISTANCE, rows=CONVERGED)],
    ),
    "tram-sample-efficiency": ([tram_leads(0, [])], [tram_leads(0.005, [])]),
}
NOTICED_BY = {
    Recheck("tram"): [
        "hide-z-from-tram",
        "multiply-the-rate-by-ten",
        "silence-the-dropout",
        "drop-the-auxiliary-task",
        "marginalise-at-zero",
        "double-the-heads-penalty",
        "keep-the-corrupted-rows",
        "leak-z-to-shuffled",
        "leak-z-to-constant",
        "lower-the-sine-mse",
        "lower-the-conditional-mean",
    ],
    Recheck("tram-penalty"): ["ignore-the-heads-penalty", "hide-z-from-tram", "leak-z-to-constant"],
}
