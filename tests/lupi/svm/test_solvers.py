"""The fast SVM+ solver against the reference, and both against what is known in closed form."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from lupi.svm import active_set, fast, kernels, ordinary, reference, working_set
from lupi.svm.cholesky import ShiftedMatrix
from lupi.svm.kernels import KERNELS, Kernel
from lupi.svm.problem import PlusProblem

GRID = list(product([0.01, 0.1, 1, 10], repeat=2))
KINDS = ("plain", "imbalanced", "repeated rows", "constant z", "flag z", "unscaled")


def make(kind, seed, C=1.0, gamma=1.0, names=("rbf", "rbf"), n=40):
    rng = np.random.default_rng(seed)
    y = np.where(rng.random(n) < (0.1 if kind == "imbalanced" else 0.5), 1.0, -1.0)
    y[:2] = 1, -1
    noise = rng.normal(size=(n, 3))
    x, z = noise + 0.8 * y[:, None], noise[:, :2] * y[:, None] + rng.normal(size=(n, 2))
    if kind == "repeated rows":
        rows = np.arange(n) % (n // 3)
        x, z, y = x[rows], z[rows], y[rows]
        y[-1] *= -1
    elif kind == "constant z":
        z = np.full((n, 2), 7.0)
    elif kind == "flag z":
        z = (z[:, :1] < 0).astype(float)
    elif kind == "unscaled":
        x, z = x * [0.01, 1, 30] + 1000, z * [20, 0.1] - 500
    return PlusProblem(x, z, y, C, gamma, Kernel.on(x, names[0]), Kernel.on(z, names[1]))


def assert_same(found, expected, problem):
    assert found.objective == pytest.approx(expected.objective, rel=1e-5)
    assert found.decision.intercept == pytest.approx(expected.decision.intercept, abs=1e-3)
    between = (problem.x + problem.x[::-1]) / 2
    for rows in (problem.x, between):
        assert_allclose(found.decision(rows), expected.decision(rows), atol=1e-3)
    assert_allclose(found.correcting(problem.z), expected.correcting(problem.z), atol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("names", list(product(KERNELS, repeat=2)))
@pytest.mark.slow
def test_fast_equals_reference_on_the_whole_grid(kind, names):
    for seed, (C, gamma) in enumerate(GRID):
        problem = make(kind, seed, C, gamma, names, n=30)
        expected = reference.solve(problem)
        assert_same(fast.solve(problem), expected, problem)
        assert_same(working_set.solve(problem), expected, problem)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("names", list(product(KERNELS, repeat=2)))
def test_a_grid_solved_together_equals_its_problems_solved_alone(kind, names):
    problem = make(kind, 0, names=names, n=60)
    pairs = [*GRID[::-1], GRID[3]]
    for (C, gamma), found in zip(pairs, fast.solve_grid(problem, pairs), strict=True):
        assert_same(found, working_set.solve(replace(problem, C=C, gamma=gamma)), problem)


@pytest.mark.parametrize("kind", KINDS[:-1])
@pytest.mark.parametrize("name", KERNELS)
def test_few_rows_need_no_second_solver(kind, name, monkeypatch):
    monkeypatch.delattr(working_set, "solve")
    monkeypatch.delattr(ordinary, "_by_svc")
    problem = make(kind, 0, names=(name, name), n=120)
    assert max(solution.gap for solution in fast.solve_grid(problem, GRID)) < 1e-7
    for C in (0.01, 1, 100):
        assert ordinary.solve(problem.x, problem.y, C, problem.kernel).gap < 1e-7


def test_a_poor_result_of_the_active_set_is_not_trusted(monkeypatch):
    problem, sound = make("plain", 0), active_set.minimise
    expected = fast.solve(problem), ordinary.solve(problem.x, problem.y, 1, problem.kernel)
    monkeypatch.setattr(active_set, "minimise", lambda dual, u, gap, _: sound(dual, u, gap, 1))
    assert_same(fast.solve(problem), expected[0], problem)
    found = ordinary.solve(problem.x, problem.y, 1, problem.kernel)
    assert_allclose(found.decision(problem.x), expected[1].decision(problem.x), atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_a_tiny_gamma_converges(seed):
    rng = np.random.default_rng(seed)
    y, x, z = rng.choice([-1.0, 1.0], 150), *rng.normal(size=(2, 150, 10))
    x += y[:, None]
    problem = PlusProblem(x, z, y, 100, 1e-6, Kernel.on(x, "rbf"), Kernel.on(z, "rbf"))
    solution, hard = fast.solve(problem), ordinary.solve(x, y, 100, problem.kernel)
    assert solution.gap < 1e-8
    assert solution.objective == pytest.approx(hard.objective, rel=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", KERNELS)
def test_the_ordinary_svm_is_scikit_learns(kind, name):
    for seed, C in enumerate((0.001, 0.1, 1)):  # at the first, the intercept may have a range
        problem = make(kind, seed, names=(name, name))
        x, y, kernel = problem.x, problem.y, problem.kernel
        for costs in (np.full(40, C), C * np.random.default_rng(seed).uniform(0.1, 2, 40)):
            machine = SVC(tol=1e-7, **kernel.svc_arguments()).fit(x - kernel.origin, y, costs)
            expected = machine.decision_function(x - kernel.origin)
            found = ordinary.solve(x, y, costs, kernel).decision(x)
            # A multiplier that is only rounding sends SVC to one end of that range.
            shift = np.mean(expected - found) * (np.abs(machine.dual_coef_).min() < 1e-12)
            assert_allclose(found + shift, expected, atol=2e-3)
            losses = np.maximum(0, 1 - y * [found, found + shift]) @ costs
            assert losses[0] <= losses[1] + 1e-9


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", KERNELS)
def test_a_working_set_finds_the_same_solution(kind, name, monkeypatch):
    problems = [make(kind, seed, *pair, (name, "rbf"), n=90) for seed, pair in enumerate(GRID)]
    at_once = [fast.solve(problem) for problem in problems]
    monkeypatch.setattr(working_set, "FIRST_ROWS", 12)
    monkeypatch.setattr(working_set, "MIN_ADDED", 9)
    for problem, expected in zip(problems, at_once, strict=True):
        assert_same(working_set.solve(problem), expected, problem)


@pytest.mark.parametrize(("C", "gamma"), [(1, 1), (100, 1), (1, 0.01)])
@pytest.mark.slow
def test_fast_equals_reference_past_the_first_working_set(C, gamma):
    problem = make("plain", 0, C, gamma, n=2 * working_set.FIRST_ROWS)
    expected = reference.solve(problem)
    assert_same(fast.solve(problem), expected, problem)
    assert_same(working_set.solve(problem), expected, problem)


@pytest.mark.parametrize("solver", [fast, working_set, reference])
@pytest.mark.parametrize(("C", "gamma"), [(0.1, 1), (0.3, 10), (5, 1)])
def test_two_rows_in_closed_form(solver, C, gamma):
    # With x = 3 ± 1 both slacks are 1 − w, so this minimises w²/2 + 2C(1 − w) for w ≤ 1.
    x, z, y = np.array([[4.0], [2.0]]), np.array([[0.0], [1.0]]), np.array([1.0, -1.0])
    linear = Kernel.on(x, "linear"), Kernel.on(z, "linear")
    solution, w = solver.solve(PlusProblem(x, z, y, C, gamma, *linear)), min(1, 2 * C)
    assert solution.objective == pytest.approx(w**2 / 2 + 2 * C * (1 - w))
    assert_allclose(np.hstack(solution.decision.hyperplane()), [w, -3 * w], atol=1e-4)


@pytest.mark.parametrize("solver", [fast, working_set])
def test_the_solution_is_feasible_even_when_cut_short(solver):
    problem = make("imbalanced", 1, n=300)
    optimum = fast.solve(problem).objective
    for steps in (2, 8, 2000):
        solution = solver.solve(problem, steps)
        slacks = solution.correcting(problem.z)
        assert slacks.min() > -1e-9
        assert (problem.y * solution.decision(problem.x) + slacks).min() > 1 - 1e-9
        assert 1 - optimum / solution.objective <= solution.gap + 1e-9


def test_constant_z_gives_a_shrunken_hard_margin():
    problem = make("constant z", 0, C=0.5)
    plus = fast.solve(problem)
    hard = ordinary.solve(problem.x, problem.y, 1e8, problem.kernel).decision(problem.x)
    shrinkage = 1 - plus.correcting(problem.z)[0]
    assert 0.001 < shrinkage < 0.9
    assert_allclose(plus.decision(problem.x) / shrinkage, hard, rtol=1e-3)


def test_a_free_correcting_function_gives_the_soft_margin():
    problem = make("plain", 0, gamma=1e-6)
    free = replace(problem, privileged_kernel=Kernel.on(problem.z, "rbf", width=1e-3))
    soft = ordinary.solve(problem.x, problem.y, problem.C, problem.kernel)
    assert fast.solve(free).objective == pytest.approx(soft.objective, rel=1e-4)
    assert_allclose(fast.solve(free).decision(problem.x), soft.decision(problem.x), atol=1e-3)


def test_rows_that_cost_nothing_are_left_out():
    problem, costs = make("plain", 0), np.tile([0.0, 2.0, 2.0, 2.0], 10)
    x, y, used = problem.x, problem.y, costs > 0
    weighted = ordinary.solve(x, y, costs, problem.kernel)
    assert_allclose(
        weighted.decision(x), ordinary.solve(x[used], y[used], 2, problem.kernel).decision(x)
    )
    assert weighted.gap < 1e-5


def test_too_many_multipliers_are_refused(monkeypatch):
    monkeypatch.setattr(working_set, "MAX_VARIABLES", 200)
    with pytest.raises(ValueError, match="more than 200 nonzero multipliers"):
        working_set.solve(make("plain", 0, gamma=0.001, n=500))


@pytest.mark.parametrize("name", KERNELS)
def test_kernels_are_scikit_learns(name, monkeypatch):
    monkeypatch.setattr(kernels, "BLOCK_ENTRIES", 50)
    rng = np.random.default_rng(0)
    a, b, weights = rng.normal(5, 2, (30, 3)), rng.normal(5, 2, (20, 3)), rng.integers(0, 3, 20)
    kernel = Kernel.on(a, name, degree=2)
    arguments = kernel.svc_arguments()
    expected = pairwise_kernels(
        a - a.mean(0), b - a.mean(0), arguments.pop("kernel"), filter_params=True, **arguments
    )
    assert_allclose(kernel(a, b), expected)
    assert_allclose(kernel.times(a, b, weights), expected @ weights)


def test_the_default_width_is_the_released_one():
    rows = make("unscaled", 0).x
    squared = ((rows[:, None] - rows) ** 2).sum(axis=2)
    assert_allclose(Kernel.on(rows, "rbf")(rows, rows), np.exp(-squared / squared.mean()))


@pytest.mark.parametrize(("rough", "tolerance"), [(False, 1e-10), (True, 1e-3)])
def test_a_shifted_matrix_survives_its_factorisations(rough, tolerance):
    rng = np.random.default_rng(0)
    root, vector = rng.normal(size=(300, 20)), rng.normal(size=300)
    literal = root @ root.T
    matrix = ShiftedMatrix(literal.copy("F"), rough)
    for shift in rng.uniform(1, 2, (2, 300)):
        matrix.factorise(shift)
        expected = np.linalg.solve(literal + np.diag(shift), vector)
        assert_allclose(matrix.solve(vector), expected, atol=tolerance)
        assert_allclose(matrix.times(vector), literal @ vector)
