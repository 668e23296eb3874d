"""What users of scikit-learn expect of an estimator: weights, frames, texts and any labels."""

import doctest
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    TimeSeriesSplit,
    cross_val_score,
    cross_validate,
)
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, TargetEncoder

from lupi import (
    DistillationClassifier,
    DistillationRegressor,
    LabelledSplit,
    MarginTransferSVM,
    SVMPlus,
)
from lupi.methods import splitter

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 3))
Z = X @ [2, -1.5, 1]
Y = (Z + rng.logistic(size=200) > 0).astype(int)
THREE = np.digitize(Z + rng.logistic(size=200), [-1, 1])
PARTLY = np.where(np.arange(200) % 3, Y, np.nan)
WEIGHTS = rng.integers(1, 4, size=200)
NOTES = np.where(Z > 0, "swollen and warm", "looks calm").tolist()
EXACT = LogisticRegression(tol=1e-10)


class Spy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None, tag=None):
        self.X_, self.tag_, self.classes_ = X, tag, np.unique(y)
        return self

    def predict_proba(self, X):
        return np.full((len(X), 2), 0.5)


def boosters(library, **more):
    module = pytest.importorskip(library)
    if library == "catboost":
        return module.CatBoostClassifier(
            20, verbose=0, thread_count=1, allow_writing_files=False, **more
        )
    if library == "lightgbm":
        return module.LGBMClassifier(n_estimators=20, verbose=-1, n_jobs=1)
    return module.XGBClassifier(n_estimators=20, n_jobs=1)


@pytest.mark.parametrize(
    "model",
    [
        DistillationClassifier(EXACT, EXACT, scale_privileged=False),
        DistillationRegressor(scale_privileged=False, teacher=Ridge()),
    ],
)
@pytest.mark.parametrize("routing", [False, True])
def test_a_weight_of_two_is_the_row_twice(model, routing):
    model, rows = clone(model).set_params(allow_unlabelled=True), np.repeat(range(200), WEIGHTS)
    with config_context(enable_metadata_routing=routing):
        weighted = clone(model).fit(X, PARTLY, Z, sample_weight=WEIGHTS)
    repeated = model.fit(X[rows], PARTLY[rows], Z[rows])
    assert_allclose(weighted.soft_labels_[rows], repeated.soft_labels_, atol=1e-6)
    ask = "predict_proba" if hasattr(model, "predict_proba") else "predict"
    assert_allclose(getattr(weighted, ask)(X), getattr(repeated, ask)(X), atol=1e-6)


def test_weights_that_a_model_cannot_take_are_not_dropped_in_silence():
    with pytest.warns(UserWarning, match="KNeighborsClassifier, takes no sample_weight"):
        DistillationClassifier(KNeighborsClassifier()).fit(X, Y, Z, WEIGHTS)
    with pytest.raises(TypeError, match="sample_weight"):
        DistillationClassifier(student=KNeighborsClassifier()).fit(X, Y, Z, WEIGHTS)


@pytest.mark.parametrize("routing", [False, True])
def test_an_argument_with_an_entry_a_row_follows_its_row_through_a_pipeline(routing):
    with config_context(enable_metadata_routing=routing):
        spy = Spy().set_fit_request(tag=True) if routing else Spy()
        student = make_pipeline("passthrough", spy)
        model = DistillationClassifier(student=student, allow_unlabelled=True)
        params = {"privileged": Z, "tag" if routing else "spy__tag": X[:, 0]}
        scoring = lambda *_: 0  # noqa: E731
        folds = cross_validate(
            model, X, PARTLY, cv=KFold(2), params=params, scoring=scoring, return_estimator=True
        )
    seen = folds["estimator"][0].student_[-1]
    assert set(seen.tag_) <= set(X[100:, 0]) and len(set(seen.tag_)) > 67
    assert_array_equal(seen.tag_, seen.X_[:, 0])


@pytest.mark.parametrize("names", [(0, 1), (1, 2), ("ill", "well")])
def test_validation_rows_stop_a_student_early_whatever_their_labels(names):
    student = boosters("xgboost").set_params(n_estimators=300, early_stopping_rounds=3)
    coded, named = (
        DistillationClassifier(student=student).fit(
            X[:150], y[:150], Z[:150], eval_set=[(X[150:], y[150:])], verbose=False
        )
        for y in (Y, np.array(names)[Y])
    )
    assert 0 < named.student_.best_iteration == coded.student_.best_iteration < 100


def test_as_many_validation_rows_as_training_rows_stay_as_they_are():
    class Validated(Spy):
        def fit(self, X, y, sample_weight=None, X_val=None):
            return super().fit(X, y, tag=X_val)

    assert DistillationClassifier(student=Validated()).fit(X, Y, Z, X_val=X).student_.tag_ is X


def test_catboost_learns_from_its_own_categories():
    student = boosters("catboost", cat_features=["note"])
    frame = pd.DataFrame({"note": NOTES})
    model = DistillationClassifier(student=student, soft_labels_as="draws").fit(frame, Y, Z)
    assert_array_equal(model.predict(frame), Z > 0)
    assert not student.is_fitted()


LABELS = {
    "texts": np.array(["b", "c", "a"])[THREE],
    "gaps": np.array([3, 10, 7])[THREE],
    "floats": np.array([1.0, 2.0, 3.0])[THREE],
    "flags": Y > 0,
    "objects": pd.Series(Y + 1, dtype=object),
    "ranges": pd.cut(THREE, [-1, 0, 1, 2]),
    "dates": np.datetime64("2024-01-01") + THREE,
}


@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("library", ["catboost", "lightgbm", "xgboost"])
def test_any_labels_suit_any_teacher_and_student(library, labels):
    y = LABELS[labels]
    classes, codes = np.unique(np.asarray(y), return_inverse=True)
    model = DistillationClassifier(boosters(library), boosters(library), soft_labels_as="weights")
    coded, named = (clone(model).fit(X, target, Z) for target in (codes, y))
    assert_array_equal(named.predict(X), classes[coded.predict(X)])
    assert_allclose(named.predict_proba(X), coded.predict_proba(X))
    assert named.predict(X).shape == (200,) and named.score(X, y) == coded.score(X, codes) > 0.6


def test_class_weights_by_name_reach_the_student():
    student, y = LogisticRegression(class_weight={"ill": 9, "well": 1}), np.where(Y, "well", "ill")
    model = DistillationClassifier(student=student, imitation=0).fit(X, y, Z)
    assert_allclose(model.predict_proba(X), student.fit(X, y).predict_proba(X))


def test_a_stack_has_probabilities_once_it_is_fitted():
    student = StackingClassifier([("linear", LogisticRegression())], cv=2)
    model = DistillationClassifier(student=student, soft_labels_as="draws").fit(X, Y, Z)
    assert_array_equal(model.predict_proba(X), model.student_.predict_proba(X))


@pytest.mark.parametrize("y", [Y, PARTLY])
def test_an_encoder_is_cross_fitted_as_it_is_without_a_teacher(y):
    frame = pd.DataFrame({"a": X[:, 0], "shop": (np.arange(200) % 70).astype(str)})
    encoder = make_column_transformer((TargetEncoder(), ["shop"]), remainder="passthrough")
    student, known = make_pipeline(encoder, Ridge()), ~np.isnan(y)
    model = DistillationRegressor(student=student, imitation=1e-9, allow_unlabelled=True)
    taught = model.fit(frame, y, Z).student_[-1].coef_
    leaky = Ridge().fit(encoder.fit(frame[known], y[known]).transform(frame[known]), y[known])
    assert abs(taught[0]) < 0.4 < leaky.coef_[0]


@pytest.mark.parametrize("sees", ["z", "xz"])
def test_polars_frames_stay_polars_and_agree_with_pandas(sees):
    pl = pytest.importorskip("polars")
    x = pd.DataFrame({"dose": X[:, 0], "ward": pd.Categorical(np.where(X[:, 1] > 0, "n", "s"))})
    z = pd.DataFrame({"scan": 100 + Z, "grade": pd.Categorical(NOTES)})
    by_name = make_column_transformer((OneHotEncoder(), ["ward"]), remainder="passthrough")
    model = DistillationClassifier(
        HistGradientBoostingClassifier(max_iter=5),
        make_pipeline(by_name, LogisticRegression()),
        teacher_sees=sees,
        allow_unlabelled=True,
    )
    expected = model.fit(x, PARTLY, z).predict_proba(x)
    x, z, y = pl.from_pandas(x), pl.from_pandas(z), pl.from_pandas(pd.Series(PARTLY))
    assert_allclose(model.fit(x, y, z).predict_proba(x), expected)
    model.set_params(teacher=Spy(), student=Spy()).fit(x, y, z["scan"])
    assert isinstance(model.teacher_.X_, pl.DataFrame) and model.student_.X_.schema == x.schema
    assert abs(model.teacher_.X_["scan"].mean()) < 0.5


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_texts_reach_a_vectoriser_and_labels_an_encoder(container):
    texts, reader = container(NOTES), make_pipeline(TfidfVectorizer(), LogisticRegression())
    model = DistillationClassifier(reader, reader, allow_unlabelled=True, cv=2)
    assert_array_equal(model.fit(texts, PARTLY, texts).predict(texts), Z > 0)
    assert MarginTransferSVM(teacher=reader).fit(X, Y, texts).score(X, Y) > 0.75
    encoder = make_pipeline(OneHotEncoder(), LogisticRegression())
    assert_array_equal(
        DistillationClassifier(encoder).fit(X, Y, texts).soft_labels_.argmax(1), Z > 0
    )


def test_a_category_of_unlabelled_rows_alone_stays_a_category():
    frame = pd.DataFrame({"kind": ["rare", *NOTES[1:]]})
    as_categories = FunctionTransformer(lambda table: table.astype("category"))
    model = DistillationClassifier(student=make_pipeline(as_categories, Spy()))
    model.set_params(allow_unlabelled=True).fit(frame, PARTLY, Z)
    assert len(model.student_[-1].X_["kind"].cat.categories) == 3


def test_labels_that_no_scorer_takes_are_named():
    with pytest.warns(UserWarning, match="stored as objects"):
        next(LabelledSplit().split(X, PARTLY.astype(object)))


def test_dicts_reach_a_vectoriser():
    rows = [{"score": value} for value in Z]
    model = DistillationClassifier(student=make_pipeline(DictVectorizer(), LogisticRegression()))
    assert model.fit(rows, Y, Z).score(rows, Y) > 0.75


@pytest.mark.parametrize("wrap", [lambda teacher: teacher, make_pipeline])
def test_a_teacher_from_elsewhere_gets_z_in_its_own_units(wrap):
    z = (120 + 10 * Z)[:, None]
    trained = LogisticRegression(max_iter=1000).fit(z, THREE)
    teacher = wrap(FrozenEstimator(trained))
    model = DistillationClassifier(teacher).fit(X, THREE, z, WEIGHTS)
    assert_allclose(model.soft_labels_, trained.predict_proba(z))
    margins = np.where(np.arange(3)[:, None] == THREE, 1, -1) * trained.decision_function(z).T
    assert_allclose(MarginTransferSVM(teacher=teacher).fit(X, THREE, z).weights_, margins.clip(0.1))
    for estimator in (model, MarginTransferSVM(teacher=teacher)):
        with pytest.raises(ValueError, match=r"Its classes are \[0 1 2\]"):
            estimator.fit(X, THREE + 1, z)


@pytest.mark.parametrize("kind", [DistillationClassifier, MarginTransferSVM])
def test_a_teacher_that_refuses_scaled_z_names_the_remedy(kind):
    counts = np.c_[Z > 0, Z < 0].astype(int)
    with pytest.raises(ValueError, match=r"(?s)Negative values.*scale_privileged=False"):
        kind(teacher=MultinomialNB()).fit(X, Y, counts)
    model = kind(teacher=MultinomialNB(), scale_privileged=False)
    assert model.fit(X, Y, counts).score(X, Y) > 0.75


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (DistillationClassifier(), np.nan_to_num(PARTLY, nan=-1)),
        (DistillationClassifier(), np.nan_to_num(PARTLY, nan=-1).astype(int).astype(str)),
        (DistillationClassifier(allow_unlabelled=True), 2 * Y - 1),
        (DistillationRegressor(allow_unlabelled=True), np.where(Y, Z**2, -1)),
        (SVMPlus(), THREE - 1),
    ],
)
def test_minus_one_is_never_a_class_in_silence(model, y):
    with pytest.warns(UserWarning, match="y holds -1"):
        model.fit(X, y, Z)


def test_minus_one_among_texts_is_refused_and_beside_plus_one_is_usual():
    with pytest.raises(ValueError, match="such as -1"):
        DistillationClassifier(allow_unlabelled=True).fit(X, [*NOTES[:-1], -1], Z)
    with warnings.catch_warnings(action="error"):
        model = DistillationClassifier(allow_unlabelled=True).fit(X, 2 * PARTLY - 1, Z)
    assert list(model.classes_) == [-1, 1]


@pytest.mark.parametrize("scoring", ["roc_auc", "f1_macro", "neg_log_loss"])
@pytest.mark.parametrize("y", [PARTLY, pd.Series(PARTLY).map({0: "a", 1: "b"})])
def test_any_scoring_works_with_unlabelled_rows(scoring, y):
    model = DistillationClassifier(allow_unlabelled=True)
    options = {"cv": LabelledSplit(3), "scoring": scoring, "error_score": "raise"}
    scores = cross_val_score(model, X, y, params={"privileged": Z}, **options)
    search = GridSearchCV(model, {"imitation": [0.5]}, **options).fit(X, y, privileged=Z)
    assert np.isfinite(scores).all() and search.best_score_ == pytest.approx(scores.mean())


def test_unlabelled_rows_train_but_keep_groups_and_time_apart():
    unlabelled, groups = set(np.flatnonzero(np.isnan(PARTLY))), np.arange(200) // 10
    for train, test in LabelledSplit(3).split(X, PARTLY):
        assert unlabelled <= set(train) and sorted([*train, *test]) == list(range(200))
    for train, test in LabelledSplit(GroupKFold(3)).split(X, PARTLY, groups):
        assert not set(groups[train]) & set(groups[test]) and unlabelled & set(train)
    for train, test in LabelledSplit(TimeSeriesSplit(3)).split(X, PARTLY):
        assert train.max() < test.min() and unlabelled & set(train)
    with config_context(enable_metadata_routing=True):
        model, cv = DistillationRegressor(allow_unlabelled=True), LabelledSplit(GroupKFold(3))
        params = {"privileged": Z, "groups": groups}
        assert (cross_val_score(model, X, PARTLY, cv=cv, scoring="r2", params=params) > 0).all()
    outcome = doctest.testmod(splitter)
    assert outcome.attempted > 0 == outcome.failed
