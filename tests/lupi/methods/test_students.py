"""Every student equals its twin as imitation goes to 0, and is not harmed by a perfect z."""

from importlib import import_module

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import ensemble, linear_model, metrics, model_selection
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import all_estimators

from lupi import DistillationClassifier, DistillationRegressor
from lupi.methods.weighted_labels import WeightedLabels

pytestmark = pytest.mark.filterwarnings("ignore")

ROWS = 240
TREE = DecisionTreeClassifier(min_samples_leaf=10)
CLASSIFIERS = [("linear", LogisticRegression()), ("tree", TREE)]
REGRESSORS = [("linear", Ridge()), ("tree", DecisionTreeRegressor(min_samples_leaf=10))]
# These need several targets or a single column, and so cannot be a twin either.
OTHER_TASKS = ("MultiOutput", "MultiTask", "Chain", "Isotonic")
ARGUMENTS = {
    **dict.fromkeys(["OneVsRestClassifier", "OneVsOneClassifier"], (LogisticRegression(),)),
    **dict.fromkeys(["OutputCodeClassifier", "SelfTrainingClassifier"], (LogisticRegression(),)),
    **dict.fromkeys(["FixedThresholdClassifier", "TunedThresholdClassifierCV"], (TREE,)),
    **dict.fromkeys(["StackingClassifier", "VotingClassifier"], (CLASSIFIERS,)),
    **dict.fromkeys(["StackingRegressor", "VotingRegressor"], (REGRESSORS,)),
    **dict.fromkeys(["CCA", "PLSCanonical"], (1,)),
    **dict.fromkeys(["RadiusNeighborsClassifier", "RadiusNeighborsRegressor"], (3,)),
}
# Those that count, resample or split their rows, or drop their weights.
AWKWARD = {
    "balanced tree": DecisionTreeClassifier(class_weight="balanced", max_depth=3),
    "balanced SVC": SVC(class_weight="balanced"),
    "balanced logistic": LogisticRegression(class_weight="balanced"),
    "balanced boosting": ensemble.HistGradientBoostingClassifier(
        class_weight="balanced", max_iter=20
    ),
    "large leaves": DecisionTreeClassifier(min_samples_leaf=30),
    "early stopping": ensemble.HistGradientBoostingClassifier(early_stopping=True, max_iter=20),
    "search": model_selection.GridSearchCV(TREE, {"max_depth": [1, 3, 9]}, cv=3),
    "dropped weights": CalibratedClassifierCV(
        make_pipeline(StandardScaler(), LogisticRegression()), cv=3
    ),
    "bagged neighbours": ensemble.BaggingClassifier(KNeighborsClassifier(), 5),
    "logged target": TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp),
}
CATBOOST = {"iterations": 30, "verbose": 0, "thread_count": 1, "allow_writing_files": False}
THIRD_PARTY = {
    "lightgbm.LGBMClassifier": {"verbose": -1, "n_jobs": 1},
    "lightgbm.LGBMRegressor": {"verbose": -1, "n_jobs": 1},
    "xgboost.XGBClassifier": {"n_jobs": 1},
    "xgboost.XGBRegressor": {"n_jobs": 1},
    "catboost.CatBoostClassifier": CATBOOST,
    "catboost.CatBoostRegressor": CATBOOST,
    "imblearn.ensemble.BalancedRandomForestClassifier": {},
    "imblearn.ensemble.BalancedBaggingClassifier": {},
    "imblearn.ensemble.RUSBoostClassifier": {"estimator": DecisionTreeClassifier(max_depth=4)},
    "imblearn.over_sampling.SMOTE": {},
    "imblearn.under_sampling.RandomUnderSampler": {},
}
BUILT_IN = {
    name: kind
    for name, kind in all_estimators(["classifier", "regressor"])
    if not any(part in name for part in OTHER_TASKS)
}


def build(name, piped=False):
    if name in BUILT_IN:
        model = BUILT_IN[name](*ARGUMENTS.get(name, ()))
    elif name in AWKWARD:
        model = clone(AWKWARD[name])
    else:
        module, kind = name.rsplit(".", 1)
        model = getattr(pytest.importorskip(module), kind)(**THIRD_PARTY[name])
        if hasattr(model, "fit_resample"):
            model = import_module("imblearn.pipeline").make_pipeline(model, LogisticRegression())
    quick = {"n_estimators": 15, "hidden_layer_sizes": (8,), "learning_rate_init": 0.03}
    quick |= {"max_subpopulation": 100, "Cs": 3, "thresholds": 10, "nu": 0.15, "random_state": 0}
    if "HistGradient" in name:
        quick["max_iter"] = 20
    keys = {key: key.rsplit("__")[-1] for key in model.get_params()}
    model.set_params(
        **{key: quick[parameter] for key, parameter in keys.items() if parameter in quick}
    )
    return make_pipeline(MinMaxScaler((0, 2.9), clip=True), model) if piped else model


def draw(seed, classify, cuts=(2.5,)):
    """Return x, y and the score behind y. The first class is the most common."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 3, size=(ROWS + 1000, 3))
    z = (X - 1.5) @ [2, -1.5, 1]
    noisy = z + rng.logistic(size=len(z))
    return X, np.digitize(noisy, cuts) if classify else noisy + 20, z


def distilled(student, **options):
    kind = DistillationClassifier if is_classifier(student) else DistillationRegressor
    return kind(student=student, allow_unlabelled=True, **options)


def every_student(test):
    test = pytest.mark.parametrize("piped", [False, True], ids=["alone", "piped"])(test)
    return pytest.mark.parametrize("name", [*BUILT_IN, *AWKWARD, *THIRD_PARTY])(test)


@every_student
@pytest.mark.slow
def test_with_hardly_any_imitation_the_student_is_its_twin(name, piped):
    student = build(name, piped)
    classify = is_classifier(student)
    X, y, z = draw(0, classify, (2.5,) if "Threshold" in name else (0.5, 2.5))
    partly = np.r_[y[:ROWS], [np.nan] * 100]
    model = distilled(student, imitation=1e-9).fit(X[: ROWS + 100], partly, z[: ROWS + 100])
    twin = student.fit(X[:ROWS], y[:ROWS])
    if classify:
        assert np.mean(model.predict(X) == np.ravel(twin.predict(X))) > 0.99
    if hasattr(twin, "predict_proba"):
        assert np.abs(model.predict_proba(X) - twin.predict_proba(X)).mean() < 1e-3
    if not classify:  # a tree's ties may fall otherwise, so compare the errors
        assert model.score(X, y) == pytest.approx(twin.score(X, y), abs=0.02)


def scores(model, X, y, balanced):
    if not is_classifier(model):
        return [model.score(X, y)]
    hard = metrics.balanced_accuracy_score if balanced else metrics.accuracy_score
    if not hasattr(model, "predict_proba"):
        return [hard(y, model.predict(X))]
    return [hard(y, model.predict(X)), -np.mean((model.predict_proba(X)[:, 1] - y) ** 2)]


def gains(student, balanced, seeds, **options):
    for seed in seeds:
        X, y, z = draw(seed, is_classifier(student))
        model = distilled(student, **options).fit(X[:ROWS], y[:ROWS], z[:ROWS])
        twin = clone(student).fit(X[:ROWS], y[:ROWS])
        yield np.subtract(
            *(scores(fitted, X[ROWS:], y[ROWS:], balanced) for fitted in (model, twin))
        )


def is_clearly_below_its_twin(student, balanced, **options):
    """Screen on two tables for a loss of a point, and confirm such a loss on twelve others."""
    if np.min(list(gains(student, balanced, range(2), **options))) > -0.01:
        return False
    more = np.array(list(gains(student, balanced, range(2, 14), **options)))
    return bool(np.any(more.mean(axis=0) + 2 * stats.sem(more) < -0.01))


@every_student
@pytest.mark.slow
def test_with_a_perfect_z_the_student_is_not_below_its_twin(name, piped):
    balanced = any(part in name for part in ("balanced", "imblearn", "Tuned"))
    imitation = 1 if piped else 0.5
    assert not is_clearly_below_its_twin(build(name, piped), balanced, imitation=imitation)


@pytest.mark.parametrize("name", ["balanced tree", "dropped weights", "NuSVC"])
def test_plain_weighted_copies_would_be_below(name):
    assert is_clearly_below_its_twin(build(name), "balanced" in name, soft_labels_as="weights")


@pytest.mark.parametrize(
    ("name", "form", "cause"),
    [
        ("LogisticRegression", "weights", None),
        ("RandomForestClassifier", "rounded weights", None),
        ("HistGradientBoostingClassifier", "rounded weights", None),
        ("balanced tree", "draws", "balanced them by count"),
        ("dropped weights", "draws", "dropped the weights"),
        ("KNeighborsClassifier", "draws", "sample_weight"),
        ("imblearn.over_sampling.SMOTE", "draws", "sample_weight"),
    ],
)
def test_fit_says_why_a_student_gets_draws(name, form, cause, recwarn):
    X, y, z = draw(0, True)
    model = distilled(build(name)).fit(X, y, z)
    messages = [
        str(warning.message) for warning in recwarn if "weighted copies" in str(warning.message)
    ]
    assert model.soft_labels_as_ == form
    assert [cause in message for message in messages] == [True] * bool(cause)


@pytest.mark.parametrize(
    "student", [build("RandomForestClassifier"), ensemble.HistGradientBoostingClassifier()]
)
@pytest.mark.slow
def test_rounded_weights_keep_the_gain(student):
    assert np.mean(list(gains(student, False, range(5), imitation=1)), axis=0).min() > 0.005


@pytest.mark.parametrize("rows", [20, 60])
def test_chance_does_not_cost_logistic_regression_its_exact_weights(rows):
    for seed in range(30):
        X, y, z = draw(seed, True, cuts=(0,))
        given = z[:rows] if seed % 2 else z[-rows:]
        model = distilled(LogisticRegression(), imitation=1).fit(X[:rows], y[:rows], given)
        assert model.soft_labels_as_ == "weights"


def test_draws_from_a_timid_teacher_are_no_noisier_than_the_labels():
    assert not is_clearly_below_its_twin(
        KNeighborsClassifier(1), False, imitation=1, temperature=20
    )


def test_draws_carry_the_teacher_to_unlabelled_rows():
    X, y, z = draw(0, True, cuts=(0,))
    partly = np.r_[y[:40], [np.nan] * 700]
    model = distilled(KNeighborsClassifier(25), imitation=1).fit(X[:740], partly, z[:740])
    twin = KNeighborsClassifier(25).fit(X[:40], y[:40])
    assert model.score(X[740:], y[740:]) > twin.score(X[740:], y[740:]) + 0.02


@pytest.mark.parametrize("parts", [1, 8])
def test_rounding_keeps_each_rows_total_and_each_classs_share(parts):
    shares = np.random.default_rng(0).dirichlet([3, 1, 0.2], size=2000)
    rounded = WeightedLabels(np.arange(3), shares).rounded(parts).shares
    assert_array_equal(rounded.sum(axis=1), 1)
    assert np.abs(rounded - shares).max() < 1 / parts
    for rows in (shares[:, 0] > 0.8, shares[:, 1] > 0.3):
        assert_allclose(rounded[rows].mean(axis=0), shares[rows].mean(axis=0), atol=0.02 / parts)


def test_a_student_of_counts_gets_no_negative_target():
    X, _, z = draw(0, False)
    y = np.random.default_rng(0).poisson(np.exp(z / 2))
    with pytest.warns(UserWarning, match="refused targets outside the range of y"):
        model = distilled(linear_model.PoissonRegressor(alpha=0)).fit(X, y, z)
    assert model.soft_labels_.min() < 0 < model.score(X, y) - 0.6


@pytest.mark.parametrize(
    "student",
    [
        linear_model.QuantileRegressor(quantile=0.9),
        ensemble.GradientBoostingRegressor(loss="quantile"),
    ],
)
def test_a_student_of_a_quantile_is_warned(student):
    X, y, z = draw(0, False)
    with pytest.warns(UserWarning, match="estimates a quantile"):
        distilled(student).fit(X[:50], y[:50], z[:50])
