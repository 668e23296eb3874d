"""The data and the arms of the studies of Momeni and Tatwawadi."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneOut
from sklearn.svm import SVC

from lupi import MarginTransferSVM, SVMPlus
from lupi.datasets import outliers, registry, spiral
from lupi.datasets.dataset import Dataset, Split
from lupi.errors import LupiError
from lupi.methods.knowledge_transfer import RIDGE_PENALTIES, TunedKernelRidge
from lupi.nets import train
from lupi.seeds import stream
from lupi_book.chapters.spiral.ceiling import best_accuracy
from lupi_book.chapters.spiral.studies.spiral import student_recipe, weighted_run
from lupi_book.chapters.weighted_svm.studies.weighted_svm import flag_weighted, margin_transfer
from lupi_book.runs.study import grid
from lupi_book.shared.optimizers import GradientDescent
from lupi_book.shared.svm import tables as svm_tables, tuning


@pytest.mark.parametrize(
    ("task", "rows", "widths", "positive"),
    [
        ("ionosphere", 351, (7, 6), 225),
        ("ring", 7400, (10, 10), 3736),
        ("wine", 178, (4, 5), 89),
        ("abalone", 4177, (7, 2), 2081),
        ("wine-flags", 178, (7, 2), 89),
    ],
)
def test_a_table_is_whole(task, rows, widths, positive, needs):
    needs(registry.files([task]))
    x, z, y = svm_tables.load(task)
    assert (len(y), (x.shape[1], z.shape[1]), (y > 0).sum()) == (rows, widths, positive)


def test_a_draw_is_disjoint_and_every_fold_can_be_fitted():
    table = svm_tables.load("wine")
    rare = replace(table, Z=np.arange(178)[:, None], y=np.where(np.arange(178) < 15, 1, -1))
    for seed in range(20):
        train, test = tuning.draw(rare, 10, "rbf", np.random.default_rng(seed))
        assert sorted([*train.Z[:, 0], *test.Z[:, 0]]) == list(range(178))
        assert all(len(set(train.y[fit])) == 2 for fit, _ in KFold(5).split(train.X))
    with pytest.raises(LupiError, match="too few of the table's 178 rows"):
        tuning.draw(table, 175, "rbf", np.random.default_rng(0))


@pytest.mark.parametrize("seed", range(4))
def test_tuning_is_a_grid_search(seed):
    costs, table = [30, 3, 0.3, 0.03], svm_tables.load("wine")
    split = tuning.draw(table, 40, "linear", np.random.default_rng(seed))
    search = GridSearchCV(SVC(kernel="linear", tol=1e-6), {"C": costs}, cv=KFold(5))
    search.fit(split.train.X, split.train.y)
    row = tuning.tuned(tuning.svm, grid(C=costs), "linear", split)
    assert row["C"] == search.best_params_["C"]
    assert row["error"] == pytest.approx(1 - search.score(split.test.X, split.test.y))


def test_an_ordinary_svm_at_w_0_counts_as_collapsed():
    # Each x comes with both labels, so no line is better than a constant.
    x = np.tile(np.random.default_rng(0).normal(size=(10, 2)), (2, 1))
    rows = Dataset(x, x, np.repeat([1.0, -1.0], 10))
    row = tuning.tuned(tuning.svm, grid(C=[0.3]), "linear", Split(rows, rows))
    assert (row["collapsed"], row["error"]) == (1, 0.5)


def test_hard_rows_that_cost_nothing_are_left_out():
    table = svm_tables.load("wine-flags")
    is_hard = table.Z[:, 1] == 1
    scaled, _ = tuning.draw(replace(table, Z=is_hard[:, None] * 1.0), 60, "linear", stream(0, ""))
    easy = scaled.take(scaled.Z[:, 0] < 0)
    assert 0 < len(easy.y) < 60
    [expected] = tuning.svm(easy, "linear", [{"C": 2}])
    [found] = flag_weighted(scaled, "linear", [{"C": 2, "C_hard": 0}])
    assert_allclose(found(scaled.X), expected(scaled.X), atol=1e-4)


def test_settings_fitted_together_give_what_the_estimators_give_one_by_one():
    rng = np.random.default_rng(0)
    y, noise = rng.choice([-1.0, 1.0], 50), rng.normal(size=(50, 4))
    x, z, _ = rows = Dataset(noise[:, :2] + y[:, None], noise[:, 2:] + y[:, None], y)
    settings = grid(gamma=[10, 0.1], C=[0.1, 10, 1], width=[1, 2], privileged_width=[1, 0.5])
    spreads = [np.sqrt(part.var(axis=0).sum()) for part in (x, z)]
    for each, found in zip(settings, tuning.svm_plus(rows, "rbf", settings), strict=True):
        model = SVMPlus(each["C"], each["gamma"], scale_privileged=False).set_params(
            width=each["width"] * spreads[0], privileged_width=each["privileged_width"] * spreads[1]
        )
        assert_allclose(found(x), model.fit(x, y, z).decision_function(x), atol=1e-5)
    for C, found in zip([0.1, 10], margin_transfer(rows, "rbf", grid(C=[0.1, 10])), strict=True):
        assert_allclose(found(x), MarginTransferSVM(C).fit(x, y, z).decision_function(x))


def test_the_best_rule_on_the_spiral_scores_its_closed_form():
    x, z, y = spiral.draw(50_000, 0.9, np.random.default_rng(0))
    assert_allclose(np.hypot(*x.T), z[:, 0])
    turns = np.arctan2(*x.T) / (2 * np.pi) - np.hypot(*x.T)
    assert np.mean(np.round(3 * turns) % 3 == y) == pytest.approx(best_accuracy(0.9), abs=0.004)


def test_the_weighted_network_follows_the_literal_gradient():
    rng = np.random.default_rng(0)
    rows, weights = spiral.draw(20, 0.4, rng), rng.uniform(0, 8, 60)
    recipe = student_recipe(GradientDescent(0.5, penalty=0.01))
    [model] = train(recipe, [weighted_run(0, rows, weights)], [60], "cpu")

    first, first_bias, last, last_bias = recipe.network.initial(2, 3, stream(0, "weights"))
    for _ in range(60):
        hidden = np.maximum(0, first @ rows.X.T + first_bias)
        logits = last @ hidden + last_bias
        outer = (softmax(logits, axis=0) - np.eye(3)[rows.y].T) * weights / 60
        inner = last.T @ outer * (hidden > 0)
        last = last - 0.5 * (outer @ hidden.T + 0.01 * last)
        first = first - 0.5 * (inner @ rows.X + 0.01 * first)
        last_bias = last_bias - 0.5 * outer.sum(axis=1, keepdims=True)
        first_bias = first_bias - 0.5 * inner.sum(axis=1, keepdims=True)
    assert np.abs(first).max() > 0.1
    for found, expected in zip(model.parameters, (first, first_bias, last, last_bias), strict=True):
        assert_allclose(found, expected, atol=1e-4)


def test_each_column_gets_the_kernel_ridge_that_leaves_one_out_best():
    rng = np.random.default_rng(0)
    x, new = rng.normal(size=(20, 2)), rng.normal(size=(5, 2))
    targets = np.column_stack([np.sin(x[:, 0]) + 3, rng.normal(size=20)])
    scale, fitted = (
        1 / np.mean(cdist(x, x, "sqeuclidean")),
        TunedKernelRidge().fit(x, targets).predict,
    )
    chosen = []
    for column, ours in zip(targets.T, fitted(new).T, strict=True):
        search = GridSearchCV(
            KernelRidge(kernel="rbf", gamma=scale),
            {"alpha": RIDGE_PENALTIES},
            scoring="neg_mean_squared_error",
            cv=LeaveOneOut(),
        ).fit(x, column - column.mean())
        assert ours == pytest.approx(search.predict(new) + column.mean())
        chosen.append(search.best_params_["alpha"])
    assert chosen[0] < chosen[1]


def test_validation_rows_choose_the_setting_and_test_rows_score_it():
    def stump(rows, kernel, settings):
        return [lambda x, each=each: x[:, 0] - each["threshold"] for each in settings]

    x = np.arange(10.0)[:, None]
    train, validation, test = (Dataset(x, x, np.sign(x[:, 0] - cut)) for cut in (1.5, 4.5, 7.5))
    choices = [{"threshold": cut} for cut in (1.5, 4.5, 7.5)]
    row = tuning.tuned(stump, choices, "rbf", Split(train, test), validation)
    assert (row["threshold"], row["error"]) == (4.5, 0.3)


@pytest.mark.filterwarnings("ignore:.*collapsed")
@pytest.mark.parametrize("seed", range(10))
def test_no_svm_plus_has_a_mean_margin_below_zero(seed):
    rng = np.random.default_rng(seed)
    x, z, y = outliers.draw(30, 20, rng)
    C, gamma = 10 ** rng.uniform(-2, 2, 2)
    model = SVMPlus(C, gamma, "linear", "rbf").fit(x, y, privileged=y[:, None] * z)
    assert np.mean(y * model.decision_function(x)) > -1e-6
