import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binom
from sklearn.svm import LinearSVC

from lupi.errors import LupiError
from lupi.evaluation.evidence import interval
from lupi_book.chapters.theory import slacks
from lupi_book.chapters.theory.bernstein import gap_bound
from lupi_book.chapters.theory.marginal import MarginalModel
from lupi_book.chapters.theory.rates import slope, worst_case
from lupi_book.chapters.theory.studies import lambert_bound
from lupi_book.contents import load_study
from lupi_book.shared.linear_model import LinearModel


@pytest.mark.parametrize(
    "model",
    [
        LinearModel(n=30, m=40, dx=3, dz=8, v=1.5, sigma=2),
        LinearModel(n=25, m=0, dx=6, dz=2, v=0.3, sigma=0.5),
        LinearModel(n=20, m=100, dx=1, dz=4, v=0, sigma=1),
    ],
)
@pytest.mark.slow
def test_the_linear_closed_forms_agree_with_simulation(model):
    simulated = model.simulate(10_000, np.random.default_rng(0))
    assert simulated.keys() == model.expected().keys()
    for name, expected in model.expected().items():
        bounds = interval(simulated[name], level=0.9999)
        assert bounds.low < expected < bounds.high, name
    # These hold for every data set, and not only on average.
    assert_allclose(simulated["student_labelled"], simulated["no_pi"], atol=1e-10)
    assert_allclose(simulated["self"], simulated["no_pi"], atol=1e-10)
    parts = simulated["appendix"] + simulated["dropped"] + simulated["cross"]
    assert_allclose(parts, simulated["no_pi"], atol=1e-10)


def test_z_helps_above_the_threshold_only():
    threshold = LinearModel(30, 100, 5, 8, 0, 2).threshold
    for factor, sign in [(0.7, -1), (1.3, 1)]:
        errors = LinearModel(30, 100, 5, 8, factor * threshold, 2).simulate(
            3000, np.random.default_rng(0)
        )
        assert interval(sign * (errors["no_pi"] - errors["student"])).low > 0


def test_too_few_rows_for_the_teacher_are_refused():
    study = load_study("appendix-a")
    with pytest.raises(LupiError, match="fails at n=21"):
        study.cells(study.settings.override({"n": "60,21"}))


@pytest.mark.parametrize("signal", [0.1, 2])
def test_the_slack_problems_closed_forms_agree_with_simulation(signal):
    x, y = slacks.draw(1_000_000, 2, signal, np.random.default_rng(0))
    weights = np.array([1.0, 2.0])
    excess = np.mean(np.sign(x @ weights) != y) - np.mean(np.sign(x[:, 0]) != y)
    assert slacks.excess_error(weights, signal) == pytest.approx(excess, abs=0.002)
    scales = slacks.oracle_scale(signal) * np.array([0.9, 1, 1.1])
    assert np.argmin([np.maximum(0, 1 - c * y * x[:, 0]).mean() for c in scales]) == 1


def test_the_hinge_fit_is_an_svm_without_a_penalty():
    x, y = slacks.draw(80, 3, 1, np.random.default_rng(0))
    svm = LinearSVC(C=100, loss="hinge", fit_intercept=False, tol=1e-7, max_iter=10**7)
    assert_allclose(slacks.fit_hinge(x, y, np.ones(80)), svm.fit(x, y).coef_[0], atol=0.01)


def test_exact_slacks_give_away_the_rule():
    x, y = slacks.draw(200, 3, 1, np.random.default_rng(0))
    rule = np.array([0.7, -0.2, 0.1])
    assert_allclose(slacks.fit_hinge(x, y, np.minimum(1, y * (x @ rule))), rule, atol=1e-8)


def test_a_slope_is_that_of_the_hardest_problem():
    sizes, rng = np.array([100, 400, 1600]), np.random.default_rng(0)
    means = np.column_stack([1 / sizes, 1 / np.sqrt(sizes)])
    errors = means * rng.gamma(20, 1 / 20, size=(100, 3, 2))
    assert_allclose([error.mean for error in worst_case(errors)], means[:, 1], rtol=0.07)
    for problems, expected in [(errors, -0.5), (errors[..., :1], -1)]:
        fitted = slope(problems, sizes)
        assert fitted.mean == pytest.approx(expected, abs=0.04)
        # The delta method: each log mean has variance 1 / (20 · 100).
        half = 1.96 * np.sqrt(1 / 2000 / np.sum((np.log(sizes) - np.log(400)) ** 2))
        assert fitted.high - fitted.mean == pytest.approx(half, rel=0.25)
    with pytest.raises(ValueError, match="no slope"):
        slope(0 * errors, sizes)


@pytest.mark.parametrize("condition", ["variance", "outside"])
@pytest.mark.parametrize("strength", [0, 1, 2.5])
def test_the_marginal_risks_agree_with_simulation(condition, strength):
    model = MarginalModel(condition, strength, n=25, dx=4, dz=3)
    simulated = model.simulate(6000, np.random.default_rng(0))
    for name, expected in model.expected().items():
        bounds = interval(simulated[name], level=0.9999)
        assert bounds.low < expected < bounds.high, name
    assert_allclose(simulated["estimated"], simulated["no_pi"], atol=1e-10)


@pytest.mark.parametrize("error", [0.002, 0.1, 0.5])
@pytest.mark.parametrize("n", [50, 5000])
def test_the_bound_covers_a_fixed_models_gap_and_is_not_far_off(error, n):
    """With no bits to choose, the number of mistakes is binomial, so the coverage is exact."""
    bound, mistakes = gap_bound(error * (1 - error), n, bits=0), np.arange(n + 1)
    chances, gaps = binom.pmf(mistakes, n, error), np.abs(mistakes / n - error)
    assert chances[gaps > bound].sum() <= 0.05 < chances[gaps > bound / 6].sum()


def test_the_bound_has_the_fast_rate_only_without_variance():
    def fall(variance):
        return gap_bound(variance, 10**10, 800) / gap_bound(variance, 10**12, 800)

    assert fall(0) == pytest.approx(100) and fall(0.1) == pytest.approx(10, rel=0.01)
    assert gap_bound(0, 1, 11) - gap_bound(0, 1, 10) == pytest.approx(2 / 3 * np.log(2))


def test_the_bounds_placebo_gets_another_rows_z():
    # The two arms' scores are too alike for the re-check to tell them apart.
    cell = {"flipped": 0.0, "n": 400, "seed": 0}
    true, mixed = (
        lambert_bound.rows(arm, cell, 400, "data") for arm in ("dropout", "dropout_shuffled")
    )
    assert_allclose(true.Z[:, 0], np.abs(true.X[:, 0]))
    assert np.array_equal(true.X, mixed.X)
    assert abs(np.corrcoef(true.Z[:, 0], mixed.Z[:, 0])[0, 1]) < 0.2
