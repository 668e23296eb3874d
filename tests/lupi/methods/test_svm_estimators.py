import doctest

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import zscore
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from lupi import MarginTransferSVM, SVMPlus
from lupi.methods import margin_transfer, svm_plus

both = pytest.mark.parametrize("kind", [SVMPlus, MarginTransferSVM])


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    y, noise = rng.integers(0, 2, 80), rng.normal(size=(80, 3))
    Z = np.column_stack([40 * noise.sum(axis=1) * (2 * y - 1), y + rng.normal(size=80)])
    return 5 + noise + 1.5 * y[:, None], Z, y


class GivenZ(SVMPlus):
    """The common checks pass no z, so they would never reach the solver."""

    def fit(self, X, y):
        return super().fit(X, y, np.arange(len(np.atleast_1d(np.asarray(y)))) % 7)


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks([SVMPlus(), GivenZ(), MarginTransferSVM()])
def test_common_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("module", [svm_plus, margin_transfer])
def test_docstring_examples(module):
    result = doctest.testmod(module)
    assert result.attempted > 0
    assert result.failed == 0


def test_the_attributes_solve_the_papers_problem(data):
    X, Z, y = data
    model = SVMPlus(2, 0.5, "linear", "linear", scale_privileged=False).fit(X, y, privileged=Z)
    (w,), (b,), signs = model.coef_, model.intercept_, 2 * y - 1
    assert_allclose(model.decision_function(X), X @ w + b)
    assert_allclose(w, (model.alpha_[0] * signs) @ X, atol=1e-7)

    slacks = model.correcting_function(Z)
    w_star = LinearRegression().fit(Z, slacks).coef_
    assert min(slacks.min(), (signs * (X @ w + b) - 1 + slacks).min()) > -1e-7
    literal = w @ w / 2 + 0.5 * w_star @ w_star / 2 + 2 * slacks.sum()
    assert model.objective_[0] == pytest.approx(literal)
    reference = clone(model).set_params(solver="reference").fit(X, y, privileged=Z)
    assert_allclose(reference.intercept_, b, atol=1e-4)
    assert_allclose(reference.coef_[0], w, atol=1e-4)


def test_each_kernel_has_its_own_settings(data):
    X, Z, y = data
    changes = [{}, {"width": 1}, {"privileged_width": 1}, {"degree": 2}, {"privileged_degree": 2}]
    models = [SVMPlus(1, 1, "poly", "poly", **change).fit(X, y, Z) for change in changes]
    assert len({round(model.objective_[0], 3) for model in models}) == len(changes)
    assert not hasattr(models[0], "coef_")


@both
def test_more_classes_are_one_against_the_rest(kind, data):
    X, Z, _ = data
    y = np.array(["low", "middle", "high"])[np.digitize(X[:, 0], [5.2, 6.4])]
    model = kind().fit(X, y, privileged=Z)
    alone = [kind().fit(X, y == c, privileged=Z).decision_function(X) for c in model.classes_]
    assert_allclose(model.decision_function(X), np.column_stack(alone))
    assert model.score(X, y) > 0.8


@both
def test_without_z_it_is_scikit_learns_svm(kind, data):
    X, _, y = data
    with pytest.warns(UserWarning, match="no `privileged`"):
        model = kind(C=3, width=2).fit(X, y)
    expected = SVC(C=3, gamma=1 / 8, tol=1e-6).fit(X, y).decision_function(X)
    assert_allclose(model.decision_function(X), expected, atol=1e-4)


@both
def test_the_units_of_z_do_not_matter_and_no_array_is_kept_or_changed(kind, data):
    X, Z, y = data
    given_x, given_z = X.copy(), Z * [1e-3, 1e4] + 7
    model = kind().fit(given_x, y, privileged=given_z)
    assert_array_equal(given_x, X)
    assert_array_equal(given_z, Z * [1e-3, 1e4] + 7)
    given_x[:] = 0
    expected = kind().fit(X, y, privileged=Z).decision_function(X)
    assert_allclose(model.decision_function(X), expected, atol=1e-4)


@both
@pytest.mark.parametrize("routing", [False, True])
def test_a_grid_search_slices_z_with_the_folds(kind, routing, data):
    X, Z, y = data
    pipeline, step = make_pipeline(StandardScaler(), kind()), kind.__name__.lower()
    search = GridSearchCV(pipeline, {f"{step}__C": [0.1, 10]}, cv=3)
    search.set_params(scoring=lambda model, X, y: model.decision_function(X) @ (2 * y - 1))
    with config_context(enable_metadata_routing=routing):
        name = "privileged" if routing else f"{step}__privileged"
        search.fit(pd.DataFrame(X), y, **{name: pd.DataFrame(Z)})
    train, test = next(StratifiedKFold(3).split(X, y))
    scaled = StandardScaler().fit(X[train]).transform(X)
    literal = kind(C=10).fit(scaled[train], y[train], privileged=Z[train])
    expected = literal.decision_function(scaled[test]) @ (2 * y[test] - 1)
    assert search.cv_results_["split0_test_score"][1] == pytest.approx(expected, rel=1e-4)


def test_it_warns_when_it_stops_short(data):
    X, Z, y = data
    with pytest.warns(ConvergenceWarning, match="Raise max_iter") as caught:
        SVMPlus(max_iter=3).fit(X, y, privileged=Z)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("solver", ["fast", "reference"])
@pytest.mark.parametrize("larger", [0, 1])
def test_it_warns_of_a_collapse_and_predicts_the_larger_class(solver, larger):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 2)), np.where(np.arange(100) < 60, larger, 1 - larger)
    with pytest.warns(UserWarning, match="collapsed to w = 0"):
        model = SVMPlus(1, 1, "linear", "linear", solver=solver).fit(X, y, rng.normal(size=100))
    assert_array_equal(model.coef_, 0)
    assert set(model.predict(X)) == {larger}


@both
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y, Z: (X, y * 0, Z), "y holds one class"),
        (lambda X, y, Z: (X * np.nan, y, Z), "Input X contains NaN"),
        (lambda X, y, Z: (X * 1e200, y, Z), "X holds numbers above"),
        (lambda X, y, Z: (X, y, Z * np.nan), "privileged must be dense, finite numbers"),
        (lambda X, y, Z: (X, y, ["a"] * 80), "privileged must be dense, finite numbers"),
        (lambda X, y, Z: (X, y, Z[1:]), "privileged has 79 rows, but X has 80"),
    ],
)
def test_bad_data_is_named(kind, spoil, message, data):
    X, Z, y = data
    with pytest.raises(ValueError, match=message):
        kind().fit(*spoil(X, y, Z))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SVMPlus(C=0), "C must be"),
        (SVMPlus(gamma=np.nan), "gamma must be"),
        (SVMPlus(gamma="scale"), "gamma must be"),
        (SVMPlus(kernel="sigmoid"), "kernel must be one of"),
        (SVMPlus(privileged_kernel=None), "privileged_kernel must be one of"),
        (SVMPlus(privileged_width=-1), "privileged_width must be"),
        (SVMPlus(kernel="poly", degree=900), "kernel on X overflows"),
        (SVMPlus(solver="smo"), "solver must be"),
        (MarginTransferSVM(epsilon=-1), "epsilon"),
        (MarginTransferSVM(teacher=LinearRegression()), "teacher needs decision_function"),
        (MarginTransferSVM(teacher=DummyClassifier(), epsilon=0), "leaves that class no weight"),
    ],
)
def test_a_bad_setting_is_named(model, message, data):
    X, Z, y = data
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(X, y, privileged=Z)


@pytest.mark.parametrize(("solver", "n"), [("fast", 20_001), ("reference", 3001)])
def test_too_many_rows_are_refused(solver, n):
    with pytest.raises(ValueError, match=f"X has {n:,} rows, and solver='{solver}' takes at most"):
        SVMPlus(solver=solver).fit(np.zeros((n, 1)), np.arange(n) % 2, np.zeros(n))


def test_the_correcting_function_checks_its_columns(data):
    X, Z, y = data
    frame = pd.DataFrame(Z, columns=["a", "b"])
    model = SVMPlus().fit(X, y, privileged=frame)
    assert_array_equal(model.correcting_function(frame), model.correcting_function(Z))
    with pytest.raises(ValueError, match="has the columns"):
        model.correcting_function(frame[["b", "a"]])
    with pytest.raises(ValueError, match="has 1 columns, but had 2"):
        model.correcting_function(Z[:, 0])


@pytest.mark.parametrize("epsilon", [0, 0.1])
def test_margin_transfer_is_the_reports_weighted_svm(epsilon, data):
    X, Z, y = data
    margins = (2 * y - 1) * SVC().fit(zscore(Z), y).decision_function(zscore(Z))
    weights = np.maximum(margins, epsilon)
    assert (margins < 0).any()
    literal = SVC(C=2, kernel="linear", tol=1e-6).fit(X, y, sample_weight=weights)
    model = MarginTransferSVM(2, epsilon=epsilon, kernel="linear").fit(X, y, privileged=Z)
    assert_allclose(model.coef_, literal.coef_, atol=1e-3)
    assert_allclose(model.intercept_, literal.intercept_, atol=1e-2)


@pytest.mark.parametrize("last", [LogisticRegression(), RandomForestClassifier(9, random_state=0)])
def test_a_teacher_may_read_text_and_give_probabilities(last, data):
    X, _, y = data
    Z = pd.DataFrame({"note": np.where(y == 1, "ill", "well")})
    Z.loc[0, "note"] = "well" if y[0] else "ill"
    teacher = make_pipeline(make_column_transformer((OneHotEncoder(), ["note"])), last)
    [weights] = MarginTransferSVM(teacher=teacher).fit(X, y, privileged=Z).weights_
    assert weights[0] == 0.1
    assert weights[1:].min() > 0.8
