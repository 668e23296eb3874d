import doctest
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    ShuffleSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from lupi import DistillationClassifier, DistillationRegressor
from lupi.methods import distillation
from lupi_book.shared.experiments import draw

NO_Z = "fit got no `privileged`"
BOTH = [DistillationClassifier, DistillationRegressor]


@pytest.fixture
def data():
    """X, Z and three classes, which serve the regressor as numbers."""
    rng = np.random.default_rng(0)
    X, Z = rng.normal(size=(90, 4)), rng.normal(size=(90, 2))
    return X, Z, np.digitize(X[:, 0] + Z[:, 0] + rng.normal(size=90), [-0.7, 0.7])


@pytest.mark.filterwarnings(f"ignore:{NO_Z}")
@parametrize_with_checks([DistillationClassifier(), DistillationRegressor()])
def test_common_checks(estimator, check):
    check(estimator)


def test_docstring_examples():
    outcome = doctest.testmod(distillation)
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_student_minimises_the_papers_objective(data):
    X, Z, y = data
    imitation, temperature = 0.7, 3.0
    model = DistillationClassifier(
        LogisticRegression(),
        LogisticRegression(tol=1e-10, max_iter=1000),
        imitation=imitation,
        temperature=temperature,
    ).fit(X, y, privileged=Z)

    scaled = StandardScaler().fit_transform(Z)
    logits = LogisticRegression().fit(scaled, y).decision_function(scaled)
    soft, hard = softmax(logits / temperature, axis=1), np.eye(3)[y]

    def log_probabilities(theta):
        return log_softmax(X @ theta[:12].reshape(4, 3) + theta[12:], axis=1)

    def objective(theta):
        log_p = log_probabilities(theta)
        data_term = -(1 - imitation) * (hard * log_p).sum() - imitation * (soft * log_p).sum()
        return data_term + theta[:12] @ theta[:12] / 2

    literal = np.exp(log_probabilities(minimize(objective, np.zeros(15), tol=1e-10).x))
    assert_allclose(model.soft_labels_, soft)
    assert_allclose(model.predict_proba(X), literal, atol=1e-5)


def test_regressor_with_unlabelled_rows_minimises_the_literal_objective(data):
    X, Z, y = data
    y = np.where(np.arange(90) < 30, y, np.nan)
    model = DistillationRegressor(
        LinearRegression(), LinearRegression(), teacher_sees="xz", imitation=0.3
    )
    model.set_params(allow_unlabelled=True).fit(X, y, privileged=Z)
    both = np.hstack([X, Z])
    soft = LinearRegression().fit(both[:30], y[:30]).predict(both)
    literal = LinearRegression().fit(
        np.vstack([X[:30], X]), np.r_[y[:30], soft], sample_weight=[0.7] * 30 + [0.3] * 90
    )
    assert_allclose(model.predict(X), literal.predict(X))


def test_linear_distillation_without_extra_rows_is_least_squares(data):
    X, Z, y = data
    model = DistillationRegressor(
        LinearRegression(), LinearRegression(), teacher_sees="xz", imitation=1
    )
    assert_allclose(model.fit(X, y, Z).predict(X), LinearRegression().fit(X, y).predict(X))


@pytest.mark.parametrize("kind", BOTH)
def test_without_z_it_warns_and_equals_no_imitation(kind, data):
    X, Z, y = data
    with pytest.warns(UserWarning, match=NO_Z):
        twin = kind().fit(X, y)
    assert twin.teacher_ is None
    plain = kind(imitation=0).fit(X, y, privileged=Z)
    assert_allclose(twin.student_[-1].coef_, plain.student_[-1].coef_)


@pytest.mark.slow
def test_clean_labels_transfer_and_shuffled_ones_do_not():
    gains = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        fit, test = draw("clean-labels", 200, 2000, rng)
        model = DistillationClassifier(imitation=1, temperature=5)
        real, placebo = (
            model.fit(fit.X, fit.y, privileged=z).score(test.X, test.y)
            for z in (fit.Z, rng.permutation(fit.Z))
        )
        twin = model.set_params(imitation=0).fit(fit.X, fit.y, fit.Z).score(test.X, test.y)
        gains.append((real - twin, placebo - twin))
    real, placebo = np.mean(gains, axis=0)
    assert real > 0.04
    assert placebo < 0


def test_boosted_trees_learn_the_soft_labels():
    rng = np.random.default_rng(0)
    X = rng.integers(4, size=(400, 1)).astype(float)
    y = (rng.random(400) < expit(X[:, 0] - 1.5)).astype(int)
    trees = HistGradientBoostingClassifier(max_iter=200)
    model = DistillationClassifier(student=trees, imitation=1, temperature=4).fit(X, y, X)
    assert_allclose(model.predict_proba(X), model.soft_labels_, atol=1e-3)


def test_out_of_fold_labels_stop_a_teacher_from_repeating_y(data):
    X, Z, y = data
    teacher = DecisionTreeClassifier(random_state=0)
    model = DistillationClassifier(teacher)
    assert_array_equal(model.fit(X, y, Z).soft_labels_.argmax(1), y)
    expected = cross_val_predict(teacher, Z, y, cv=3, method="predict_proba")
    assert_allclose(model.set_params(cv=3).fit(X, y, Z).soft_labels_, expected)


def test_a_class_that_no_soft_label_names_keeps_its_column(data):
    X, Z, y = data
    y[0] = -2  # one row only, so its own fold's teacher never meets it
    teacher = DecisionTreeClassifier(min_samples_leaf=1, random_state=0)
    Z[0] = 100
    model = DistillationClassifier(teacher, cv=KFold(3), imitation=1).fit(X, y, Z)
    assert model.soft_labels_[:, 0].max() == 0
    assert model.predict_proba(X).shape == (90, 4)


def test_a_teacher_without_probabilities_gives_logits(data):
    X, Z, y = data
    model = DistillationClassifier(LinearSVC(), scale_privileged=False).fit(X, y > 0, Z)
    assert_allclose(model.soft_labels_[:, 1], expit(model.teacher_.decision_function(Z)))


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
@pytest.mark.parametrize("container", [list, pd.Series])
def test_text_labels_with_unlabelled_rows(data, missing, container):
    X, Z, y = data
    names = np.array(["low", "middle", "top"])
    partly = container([*names[y[:40]].tolist(), *[missing] * 50])
    model = DistillationClassifier(allow_unlabelled=True).fit(X, partly, Z)
    numeric = clone(model).fit(X, np.r_[y[:40], [np.nan] * 50], Z)
    assert list(model.classes_) == list(names)
    assert_allclose(model.predict_proba(X), numeric.predict_proba(X))
    assert model.score(X, partly) == np.mean(model.predict(X[:40]) == names[y[:40]])


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.slow
def test_z_is_sliced_per_fold_in_a_pipeline(kind, routing, data):
    X, Z, y = data
    pipeline = make_pipeline(StandardScaler(), kind())
    step = pipeline.steps[-1][0]
    expected = []
    for fit, test in KFold(3).split(X):
        scaler = StandardScaler().fit(X[fit])
        model = kind().fit(scaler.transform(X[fit]), y[fit], privileged=Z[fit])
        expected.append(model.score(scaler.transform(X[test]), y[test]))
    with config_context(enable_metadata_routing=routing):
        params = {"privileged" if routing else f"{step}__privileged": Z}
        scores = cross_val_score(pipeline, X, y, cv=KFold(3), params=params)
        search = GridSearchCV(pipeline, {f"{step}__imitation": [0.5, 1]}, cv=KFold(3))
        search.fit(X, y, **params)
    assert_allclose(scores, expected)
    assert search.cv_results_["mean_test_score"][0] == pytest.approx(np.mean(expected))
    assert search.best_estimator_[-1].teacher_ is not None


@pytest.mark.parametrize("sees", ["z", "xz"])
@pytest.mark.parametrize("kind", BOTH)
def test_containers_agree_and_stay_unchanged(kind, sees, data):
    X, Z, y = data
    expected = kind(teacher_sees=sees).fit(X, y, Z).soft_labels_
    frame_x = pd.DataFrame(X, columns=list("abcd"), index=np.arange(100, 190)[::-1])
    frame_z = pd.DataFrame(Z * 1000 + 5, columns=["a", "e"])
    for x, z in [(frame_x, frame_z), (frame_x, Z), (X, pd.DataFrame(Z)), (X.tolist(), Z.tolist())]:
        before = pickle.dumps((x, z))
        model = kind(teacher_sees=sees).fit(x, pd.Series(y), z)
        assert_allclose(model.soft_labels_, expected, atol=1e-8)
        assert pickle.dumps((x, z)) == before


def test_one_privileged_feature_may_be_a_vector(data):
    X, Z, y = data
    expected = DistillationRegressor().fit(X, y, Z[:, :1]).predict(X)
    for z in (Z[:, 0], pd.Series(Z[:, 0]), list(Z[:, 0])):
        assert_allclose(DistillationRegressor().fit(X, y, z).predict(X), expected)


def test_sparse_input_equals_dense(data):
    X, Z, y = data
    ridge = Ridge(tol=1e-12)
    model = DistillationRegressor(ridge, ridge, teacher_sees="xz")
    expected = model.fit(X, y, Z).predict(X)
    model.fit(sparse.coo_matrix(X), y, sparse.csc_matrix(Z))
    assert_allclose(model.predict(X), expected, atol=1e-6)


def test_categories_and_missing_values_reach_the_estimators(data):
    X, Z, y = data
    frame = pd.DataFrame({"size": X[:, 0], "town": np.where(X[:, 1] > 0, "A", "B")})
    notes = pd.DataFrame({"grade": pd.Categorical(y), "dose": np.where(y, Z[:, 0], np.nan)})
    encoder = make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough")
    student = make_pipeline(encoder, make_pipeline(StandardScaler(), Ridge()))
    model = DistillationRegressor(HistGradientBoostingRegressor(), student).fit(frame, y, notes)
    assert list(model.teacher_.is_categorical_) == [True, False]
    assert_allclose(model.predict(frame), clone(student).fit(frame, y).predict(frame), atol=0.05)


def test_a_regression_student_needs_no_weights(data):
    X, Z, y = data
    model = DistillationRegressor(student=KNeighborsRegressor(1)).fit(X, y, Z)
    assert_allclose(model.predict(X), (y + model.soft_labels_) / 2)


def test_methods_follow_the_student():
    assert not hasattr(DistillationClassifier(student=LinearSVC()), "predict_proba")
    forest = DistillationClassifier(student=RandomForestClassifier())
    assert not hasattr(forest, "decision_function")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"imitation": 1.5}, "imitation must be between 0 and 1"),
        ({"temperature": 0}, "temperature must be a number above 0"),
        ({"teacher_sees": "x"}, "teacher_sees must be"),
        ({"teacher": Ridge()}, "teacher must be a scikit-learn classifier"),
        ({"student": "trees"}, "student must be a scikit-learn classifier"),
        ({"student": FrozenEstimator(LogisticRegression())}, "student is frozen"),
        ({"soft_labels_as": "copies"}, "soft_labels_as must be one of"),
        ({"cv": ShuffleSplit(3, random_state=0)}, "exactly once"),
    ],
)
def test_bad_parameters_are_named(parameters, message, data):
    X, Z, y = data
    with pytest.raises(ValueError, match=message):
        DistillationClassifier(**parameters).fit(X, y, Z)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda Z, y: (Z[:-1], y), "privileged has 89 rows, but X has 90"),
        (lambda Z, y: (Z[:, :0], y), "privileged must be a table"),
        (lambda Z, y: (Z[:, :, None], y), "privileged must be a table"),
        (lambda Z, y: (np.where(Z > 1, np.inf, Z), y), "privileged contains infinity"),
        (lambda Z, y: (np.where(Z > 1, np.nan, Z), y), "(?s)fitted to `privileged`.*NaN"),
        (lambda Z, y: (Z, np.where(y, y, np.nan)), "allow_unlabelled=True"),
        (lambda Z, y: (Z, y * 0), "one class"),
    ],
)
def test_bad_input_is_named(spoil, message, data):
    X, Z, y = data
    Z, y = spoil(Z, y)
    with pytest.raises(ValueError, match=message):
        DistillationClassifier().fit(X, y, Z)
