"""The settings of the studies in the chapter on synthetic data do what they say."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from lupi.errors import LupiError
from lupi.replication.book.own_run import Comparison
from lupi.replication.book.pages.synthetic import OWN_RUNS
from lupi.replication.studies import causal_direction, load_study, synthetic

TINY = {"seeds": 1, "epochs": 20, "test_rows": 200, "dimension": 5, "c_grid": [1]}


def split(experiment, **changes):
    settings = synthetic.SyntheticSettings(dimension=3, **changes)
    return synthetic.split_for(settings, {"experiment": experiment, "n": 10_000, "seed": 0})


def correlation(a, b):
    return np.corrcoef(a[:, 0], b[:, 0])[0, 1]


def run(name, **changes):
    study = load_study(name)
    size = {"size": 50} if name == "causal-direction" else {"sizes": [50]}
    settings = study.settings.override({**TINY, **size, **changes})
    return pd.DataFrame(study.run(settings, study.cells(settings)[:1], "cpu"))


def moved_arms(name, **changes):
    before, after = run(name), run(name, **changes)
    return set(before["arm"][before["early_train_loss"] != after["early_train_loss"]])


def test_noise_flips_the_labels_of_experiment_1():
    parts = (split("clean-labels", noise=noise) for noise in (0, 1, 3))
    for exact, usual, noisy in zip(*parts, strict=True):
        assert_array_equal(exact.Z, noisy.Z)
        assert exact.Z[exact.y == 0].max() < exact.Z[exact.y == 1].min()
        assert 0 < np.mean(usual.y != exact.y) < np.mean(noisy.y != exact.y)


@pytest.mark.parametrize("noise", [0, 2])
def test_noise_blurs_the_features_of_experiment_2(noise):
    for x, z, _ in split("clean-features", noise=noise):
        assert correlation(x, z) == pytest.approx((1 + noise**2) ** -0.5, abs=0.03)


def test_noise_is_refused_where_no_experiment_has_any():
    with pytest.raises(LupiError, match="only the experiments clean-labels and clean-features"):
        run("synthetic-original", experiments=["relevant-features"], noise=2)


@pytest.mark.parametrize("quality", [0, 0.6])
@pytest.mark.parametrize("kind", ["relevant-features", "cluster", "score"])
def test_z_quality_is_the_correlation_with_the_true_z(kind, quality):
    def draw(quality):
        if kind == "relevant-features":
            return split(kind, z_quality=quality)
        settings = causal_direction.CausalSettings(size=10_000, dimension=3, z_quality=quality)
        return causal_direction.split_for(settings, {"direction": "anticausal", "role": kind})

    for true, worse in zip(draw(1), draw(quality), strict=True):
        assert_array_equal(true.X, worse.X)
        assert_array_equal(true.y, worse.y)
        assert correlation(true.Z, worse.Z) == pytest.approx(quality, abs=0.03)
        assert (len(np.unique(worse.Z)) == 2) == (kind == "cluster")


@pytest.mark.parametrize("own_run", OWN_RUNS, ids=lambda own_run: own_run.study)
def test_z_quality_reaches_the_student_and_no_model_without_z(own_run):
    student, without_z = own_run.contrast
    moved = moved_arms(own_run.study, z_quality=0.2)
    assert student in moved and without_z not in moved


def test_the_causal_studys_temperature_reaches_the_students_alone():
    assert moved_arms("causal-direction", temperature=3) == {"student", "self", "shuffled"}


@pytest.mark.parametrize("own_run", OWN_RUNS, ids=lambda own_run: own_run.study)
def test_an_own_run_is_drawn_with_other_sizes_and_imitations(own_run):
    if own_run.study == "causal-direction":
        yours = run(own_run.study, imitations=[0.2, 0.3])
    else:
        yours = pd.concat([run(own_run.study, sizes=[n]) for n in (50, 60)])
    comparison = Comparison(own_run, yours, yours)
    assert comparison.figure().axes and "not run" not in comparison.table()
