"""The settings of the studies in the chapter on synthetic data do what they say."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from lupi import read_result
from lupi.errors import LupiError
from lupi_book.chapters.synthetic import claims
from lupi_book.chapters.synthetic.figures import OWN_RUNS
from lupi_book.chapters.synthetic.studies import causal_direction, synthetic
from lupi_book.contents import load_study
from lupi_book.shared.distillation.trainer import EARLY_COLUMNS
from lupi_book.site.own_run import SideBySide
from tests.breakages.detectors import Recheck
from tests.breakages.methods import DISTILLATION
from tests.lupi_book.made_up_records import ACCURACY, level, like, published, student_gains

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
    comparison = SideBySide(own_run, yours, yours)
    assert comparison.figure().axes and "not run" not in comparison.table()


def test_every_generator_gives_the_records_rows():
    """The chapter repeats one of them. The first epochs of the others show their x, z and y."""
    study = load_study("synthetic-original")
    settings = study.settings.override({"seeds": 1, "epochs": 10, "c_grid": [1]})
    fresh = [row for cell in study.cells(settings) for row in study.run(settings, [cell], "cpu")]
    ours, stored = (
        rows.query("seed == 0 and arm in ['no_pi', 'teacher']")[list(EARLY_COLUMNS)].to_numpy()
        for rows in (pd.DataFrame(fresh), read_result(study.name).table)
    )
    assert ours == pytest.approx(stored, rel=study.checks[0].tolerance)


def provodins_table(experiment):
    rows, among = claims.PUBLISHED_TABLES[experiment], f"experiment == '{experiment}'"
    true = [published(ACCURACY, "n", rows, claims.ARMS, among)]
    return true, [*true, level(f"{among} and arm == 'no_pi' and n == 500", ACCURACY, 0.96)]


def causal_gain(direction, role, plus):
    return student_gains(plus, [], f"direction == '{direction}' and role == '{role}'")


EXPERIMENTS = [published(ACCURACY, "experiment", claims.PUBLISHED_EXPERIMENTS, claims.ARMS)]
FOURTH = {"per-row-released": claims.PUBLISHED_EXPERIMENT_4}
CAUSAL = [
    causal_gain("anticausal", "cluster", 0.05),
    causal_gain("causal-independent", "score", 0.05),
    level(
        "direction == 'causal-independent' and role == 'cluster' and arm == 'student'",
        ACCURACY,
        0.53,
    ),
]
MADE_UP = {
    "lopez-paz-synthetic": (EXPERIMENTS, [*EXPERIMENTS, student_gains(0, ["experiment"])]),
    "lopez-paz-transfer": (
        [*EXPERIMENTS, student_gains(0, [], "experiment == 'clean-features'")],
        [like("self", "student", ACCURACY, ["experiment"])],
    ),
    "lopez-paz-experiment-4": (
        [published(ACCURACY, "experiment", FOURTH, claims.ARMS)],
        [
            published(ACCURACY, "experiment", FOURTH, claims.ARMS),
            student_gains(-0.04, ["experiment"]),
        ],
    ),
    "lopez-paz-no-harm": (
        [student_gains(0, ["experiment"])],
        [student_gains(-0.04, ["experiment"])],
    ),
    "table1": provodins_table("clean-labels"),
    "table3": provodins_table("relevant-features"),
    "synthetic-gain-fades": (
        [student_gains(0, ["experiment", "n"])],
        [student_gains(0.02, ["experiment", "n"])],
    ),
    "causal-direction": (CAUSAL, [*CAUSAL, causal_gain("causal-independent", "cluster", 0.05)]),
}
NOTICED_BY = {
    Recheck("synthetic"): [
        *DISTILLATION,
        "leak-z-to-self",
        "hide-x-from-the-xz-teacher",
        "swap-l1-for-l2",
        "leave-logistic-untuned",
    ],
    Recheck("synthetic-original"): [*DISTILLATION, "lower-the-accuracy"],
    Recheck("sparse-teacher"): [
        "swap-l1-for-l2",
        "leak-z-to-shuffled",
        "drop-the-soft-labels",
        "leak-z-to-self-sparse",
    ],
    Recheck("causal-direction", slow=True): [
        *DISTILLATION,
        "leak-z-to-self",
        "leave-logistic-untuned",
    ],
}
