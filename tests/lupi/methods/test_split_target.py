"""The split target as a whole, on tables as users have them."""

import doctest
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, PoissonRegressor, QuantileRegressor, Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import lupi
from lupi import PrivilegedClassifier, PrivilegedRegressor
from lupi.evaluation.metrics import auc
from lupi.methods import split_target
from lupi.methods.split import learners

pytestmark = pytest.mark.filterwarnings("ignore::lupi.errors.MissingPrivilegedWarning")
BOTH = [PrivilegedClassifier(random_state=0), PrivilegedRegressor(random_state=0)]
ON_LOGARITHMS = TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp)
WEIGHTS = np.linspace(-1, 1, 20) / 2.5


def generated(rows, seed=0):
    """x moves z, and z moves y. Half of y's variance is z's own."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, len(WEIGHTS)))
    z = x @ WEIGHTS + 1.2 * rng.normal(size=rows)
    return x, z, z + 0.3 * rng.normal(size=rows)


def first(y, labels):
    return np.where(np.arange(len(y)) < labels, y, np.nan)


def error(model):
    x = generated(500, seed=99)[0]
    return np.mean((model.predict(x) - x @ WEIGHTS) ** 2)


def fitted(x, y, z=None, weights=None, groups=None, **parameters):
    return PrivilegedRegressor(random_state=0, **parameters).fit(x, y, z, weights, groups)


def clinic(rows=240):
    rng = np.random.default_rng(0)
    ward, days = rng.integers(1, 4, rows), rng.integers(0, 900, rows)
    x = pd.DataFrame(
        {
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(60, 9, rows)),
            "ward": pd.Categorical(ward),
            "town": rng.choice(np.array(["Ely", "Rye", None]), rows),
            "admitted": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
        }
    )
    level = 2 * (ward == 2) + days / 300 + rng.normal(size=rows)
    z = pd.DataFrame({"level": level, "doctor": rng.choice(["A", "B"], rows)})
    return x, z, pd.Series(pd.qcut(level, 3, ["mild", "poor", "severe"]).astype(object))


@parametrize_with_checks(BOTH)
def test_scikit_learns_conventions(estimator, check, monkeypatch):
    monkeypatch.setattr(learners, "TREES", 6)
    check(estimator)


@pytest.mark.parametrize("estimator", BOTH)
def test_it_uses_z_properly(estimator):
    lupi.check_privileged_estimator(estimator)


def test_the_example_runs():
    outcome = doctest.testmod(split_target)
    assert outcome.attempted > 0 == outcome.failed


@pytest.mark.parametrize("lasting", [1, 0, -1])
def test_it_beats_its_twin_whether_the_luck_in_z_lasts_fades_or_is_reversed(lasting):
    gains = []
    for seed in range(3):
        x, z, y = generated(1100, seed)
        y = y + (lasting - 1) * (z - x @ WEIGHTS)
        gains.append(error(fitted(x[:100], y[:100])) - error(fitted(x, first(y, 100), z)))
    assert min(gains) > 0


@pytest.mark.slow
def test_a_rare_class_gains_from_a_quantity_that_nearly_gives_it():
    (new_x, _, new_y), gains = generated(20_000, seed=9), []
    for x, z, y in (generated(800, seed) for seed in range(3)):
        with_z, twin = (clone(BOTH[0]).fit(x, y > 3.2, given) for given in (z, None))
        gains.append(auc(with_z, new_x, new_y > 3.2) - auc(twin, new_x, new_y > 3.2))
    assert np.mean(new_y > 3.2) < 0.03 and min(gains) > 0 and np.mean(gains) > 0.01


@pytest.mark.slow
def test_on_many_rows_it_is_level_with_boosting():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(16_000, 6))
    z = x[:, 0] * x[:, 1] + np.sin(3 * x[:, 2]) + rng.normal(size=len(x))
    y = z + rng.normal(size=len(x)) / 2
    theirs = HistGradientBoostingRegressor(random_state=0).fit(x[:11_000], y[:11_000])
    ours = pickle.loads(pickle.dumps(fitted(x[:11_000], y[:11_000], z[:11_000])))
    assert ours.score(x[11_000:], y[11_000:]) > theirs.score(x[11_000:], y[11_000:]) - 0.01


def test_far_values_are_followed():
    x, z, y = generated(400)
    amount = np.exp(1.2 * x[:, 0])
    model = fitted(np.c_[amount, x], y + amount, z + amount)
    far = np.c_[[1, 2 * amount.max()], np.zeros((2, 20))]
    assert np.diff(model.predict(far))[0] == pytest.approx(np.diff(far[:, 0])[0], rel=0.25)


@pytest.mark.parametrize("rows", [[0], [299], range(0, 300, 20)], ids=["label", "none", "many"])
@pytest.mark.parametrize("code", [-999, 1e9])
@pytest.mark.parametrize("where", ["x", "z"])
def test_a_wild_value_costs_little(where, code, rows):
    x, z, y = generated(300)
    y = first(y, 200)
    clean = error(fitted(x, y, z))
    (x[:, -1] if where == "x" else z)[rows] = code
    assert error(fitted(x, y, z)) < clean + 0.1


def test_if_no_label_is_negative_no_prediction_is():
    x, z, y = generated(200)
    assert (
        fitted(x, np.maximum(y, 0), z).predict(3 * x).min() == 0 > fitted(x, y, z).predict(x).min()
    )


def visits(patients, times, jitter, seed=0):
    rng = np.random.default_rng(seed)
    x, z, y = (part.repeat(times, axis=0) for part in generated(patients, seed))
    return x + jitter * rng.normal(size=x.shape), z + jitter * rng.normal(size=z.shape), y > 0


def slope(model):
    x, _, y = visits(4000, 1, 0, seed=9)
    return LogisticRegression(C=1e6).fit(model.decision_function(x)[:, None], y).coef_[0, 0]


def test_with_groups_the_probabilities_hold_on_new_patients():
    x, z, y = visits(200, 4, 0.1)
    grouped, blind = (clone(BOTH[0]).fit(x, y, z, groups=g) for g in (np.arange(800) // 4, None))
    assert slope(blind) < 0.6 and 0.8 < slope(grouped) < 1.25


def test_copies_and_the_order_of_the_rows_change_nothing():
    x, z, y = visits(100, 5, 0)
    order = np.random.default_rng(0).permutation(500)
    once, often = (clone(BOTH[0]).fit(x[r], y[r], z[r]) for r in (slice(None, None, 5), order))
    assert once.privileged_share_ > 0
    assert_allclose(often.predict_proba(x), once.predict_proba(x))


def test_a_weight_is_the_row_that_often_also_with_z_and_unlabelled_rows():
    x, z, y = generated(300)
    y, times = first(y, 100), np.random.default_rng(0).integers(4, size=300)
    weighted = clone(BOTH[1]).fit(x, y, z, sample_weight=times)
    assert weighted.n_unlabelled_ == np.count_nonzero(times[100:])
    repeated = fitted(x.repeat(times, 0), y.repeat(times), z.repeat(times))
    assert_allclose(weighted.predict(x), repeated.predict(x))


@pytest.mark.parametrize("estimator", [None, Ridge(), KNeighborsRegressor(25)])
def test_weights_decide_between_two_populations(estimator):
    x = np.random.default_rng(0).normal(size=(600, 2))
    is_heavy = np.arange(600) % 2 == 0
    y = np.where(is_heavy, 1, -1) * x[:, 0]
    model = PrivilegedRegressor(estimator, random_state=0)
    assert model.fit(x, y, sample_weight=0.05 + is_heavy).score(x, x[:, 0]) > 0.9


def test_a_table_of_counts_gives_its_own_shares():
    x, y = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], 2, axis=0), np.tile([0, 1], 4)
    counts = np.array([180, 20, 100, 100, 60, 140, 160, 40])
    model = clone(BOTH[0]).fit(x, y, sample_weight=counts)
    assert_allclose(model.predict_proba(x[::2])[:, 1], [0.1, 0.5, 0.7, 0.2], atol=0.05)


@pytest.mark.parametrize("is_routed", [False, True])
def test_weights_and_groups_are_sliced_with_the_folds(is_routed):
    x, z, y = generated(120)
    more = {"privileged": z, "sample_weight": 1 + np.arange(120) % 3, "groups": np.arange(120) // 4}
    train, test = np.arange(80), np.arange(80, 120)
    with config_context(enable_metadata_routing=is_routed):
        [model] = cross_validate(
            BOTH[1],
            x,
            y,
            cv=[(train, test)],
            params=more,
            scoring=lambda *_: 0,
            return_estimator=True,
        )["estimator"]
    by_hand = clone(BOTH[1]).fit(x[train], y[train], **{k: v[train] for k, v in more.items()})
    assert_allclose(model.predict(x), by_hand.predict(x))


@pytest.mark.slow
def test_compare_and_the_audit_pass_their_groups_on(monkeypatch, few_trees):
    x, z, y = visits(40, 3, 0.1)
    groups, seen, sound = np.arange(120) // 3, [], split_target._as_groups
    monkeypatch.setattr(
        split_target, "_as_groups", lambda g, rows: seen.append(g) or sound(g, rows)
    )
    data = lupi.datasets.Dataset(x, z, y, groups=groups)
    methods = {"named": "split-target", "piped": make_pipeline(StandardScaler(), BOTH[0])}
    lupi.compare(methods, data, repeats=1, baselines=[])
    assert len(seen) == 10
    lupi.audit(x, y, z, groups=groups, quick=True, cv=GroupKFold(3), n_jobs=1)
    assert len(seen) > 15 and all(2 * len(set(each)) < len(each) for each in seen)


def test_unlabelled_rows_with_a_good_z_cut_the_error():
    x, z, y = generated(1500)
    model = fitted(x, first(y, 60), z)
    assert model.n_unlabelled_ == 1440 and error(model) < error(fitted(x[:60], y[:60])) / 4


def test_a_direct_effect_of_x_is_kept():
    x, _, y = generated(1500)
    noise = y - x @ WEIGHTS  # a z that predicts y well, and holds none of x's effect
    assert error(fitted(x, first(y, 100), noise)) < error(fitted(x[:100], y[:100])) / 2


def test_with_a_useless_z_it_is_exactly_its_twin_as_a_rule():
    x, z, y = generated(200)
    twin, rng = fitted(x[:60], y[:60]).predict(x), np.random.default_rng(0)
    models = [fitted(x, first(y, 60), rng.permutation(z)) for _ in range(10)]
    ignored = [model for model in models if model.privileged_share_ == 0]
    assert len(ignored) >= 8 and all(model.n_unlabelled_ == 0 for model in ignored)
    assert all(np.array_equal(model.predict(x), twin) for model in ignored)


def test_a_row_with_neither_label_nor_z_changes_nothing():
    x, z, y = generated(400)
    more, fewer = (
        fitted(x, first(y, 60), first(z, 200)),
        fitted(x[:200], first(y, 60)[:200], z[:200]),
    )
    assert_array_equal(more.predict(x), fewer.predict(x))


def test_an_empty_text_is_no_z_and_a_masked_label_is_no_label():
    x, z, y = generated(200)
    texts = [f"{value:.2f}" if at < 150 else "" for at, value in enumerate(z)]
    assert fitted(x, np.ma.array(y, mask=np.arange(200) >= 100), texts).n_unlabelled_ == 50


def test_a_fit_that_fails_leaves_no_model():
    x, z, y = generated(40)
    model = fitted(x, y, z)
    with pytest.raises(ValueError, match="infinite"):
        model.fit(x * np.inf, 1000 * y, z)
    with pytest.raises(NotFittedError):
        model.predict(x)


def test_the_score_takes_bands_and_refuses_other_rows():
    x, z, y = generated(60)
    x, bands = pd.DataFrame(x), pd.Series(pd.cut(y, 2))
    model = clone(BOTH[0]).fit(x, bands, z)
    assert model.score(x, bands) == np.mean(model.predict(x) == bands.to_numpy()) > 0.5
    for other, message in [(bands[1:], "y has 59 rows"), (bands[::-1], "another order")]:
        with pytest.raises(ValueError, match=message):
            model.score(x, other)


def test_labelled_rows_without_z_do_not_count_the_effect_twice():
    x, z, y = generated(1500)
    z[50:400] = np.nan
    assert error(fitted(x, first(y, 400), z)) < error(fitted(x[:400], y[:400]))


def test_it_warns_if_z_has_other_units_in_the_unlabelled_rows():
    x, z, y = generated(400)
    with warnings.catch_warnings(action="error"):
        fitted(x, first(y, 100), z)
    with pytest.warns(UserWarning, match="unlike those for the labelled") as caught:
        fitted(x, first(y, 100), np.r_[z[:100], 32 + 1.8 * z[100:]])
    assert caught[0].filename == __file__


def test_it_warns_if_hardly_a_labelled_row_has_z():
    x, z, y = generated(100)
    with pytest.warns(UserWarning, match="Under 10 labelled rows have `privileged`"):
        assert fitted(x, y, first(z, 5)).privileged_share_ == 0


def test_the_units_of_y_do_not_matter():
    x, z, y = generated(100)
    plain, tiny = (fitted(x, unit * y, z).predict(x) / unit for unit in (1, 2.0**-40))
    assert_allclose(plain, tiny)


@pytest.mark.parametrize("cuts", [[1.5], [-1, 0, 2]])
def test_the_probabilities_are_nearly_as_good_as_those_of_logistic_regression(cuts):
    (x, z, y), (new_x, _, new_y) = generated(600), generated(3000, seed=1)
    y, new_y = np.digitize(y, cuts), np.digitize(new_y, cuts)
    ours = PrivilegedClassifier(random_state=0).fit(x, y, privileged=z).predict_proba(new_x)
    theirs = LogisticRegression().fit(x, y).predict_proba(new_x)
    assert log_loss(new_y, ours) < 1.03 * log_loss(new_y, theirs)


@pytest.fixture(scope="module")
def doctor():
    x, z, y = clinic()
    return PrivilegedClassifier(random_state=0).fit(x, y.where(y.index < 90), privileged=z)


def test_a_frame_with_categories_dates_gaps_and_three_classes(doctor):
    x, _, y = clinic()
    assert list(doctor.classes_) == ["mild", "poor", "severe"] and doctor.n_unlabelled_ == 150
    assert doctor.score(x, y.where(y.index >= 90)) > 0.5
    assert_array_equal(pickle.loads(pickle.dumps(doctor)).predict(x), doctor.predict(x))


def test_one_row_from_a_file_is_scored_as_it_is_among_many(doctor, tmp_path):
    x = clinic()[0]
    together = doctor.predict_proba(x)
    for at in (0, x["town"].isna().argmax(), x["age"].isna().argmax()):
        x.iloc[[at]].to_csv(tmp_path / "row.csv", index=False)
        assert_allclose(doctor.predict_proba(pd.read_csv(tmp_path / "row.csv"))[0], together[at])
    assert np.isfinite(doctor.predict_proba(x.assign(town="Bath"))).all()


def test_columns_that_have_changed_are_named(doctor):
    x = clinic()[0]
    with pytest.raises(ValueError, match="'age' held numbers in training"):
        doctor.predict(x.assign(age="old"))
    with pytest.raises(ValueError, match="same order"):
        doctor.predict(x.iloc[:, ::-1])


def test_a_polars_frame_gives_the_same_model():
    polars = pytest.importorskip("polars")
    x, z, y = clinic()
    x = x.drop(columns="ward")
    theirs = clone(BOTH[0]).fit(*map(polars.from_pandas, (x, y)), privileged=polars.from_pandas(z))
    ours = clone(BOTH[0]).fit(x, y, privileged=z)
    assert_allclose(theirs.predict_proba(polars.from_pandas(x)), ours.predict_proba(x))


def test_own_models_are_blended_and_cross_validated_with_unlabelled_rows():
    x, z, y = clinic()
    model = PrivilegedClassifier([Ridge(), KNeighborsRegressor()], Ridge(), random_state=0)
    scores = cross_val_score(
        model, x, y.where(y.index < 120), cv=lupi.LabelledSplit(2), params={"privileged": z}
    )
    assert scores.min() > 0.5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"estimator": LogisticRegression()}, "estimator must be a scikit-learn regressor"),
        ({"teacher": Ridge}, "teacher must be"),
        ({"teacher": FrozenEstimator(Ridge().fit([[0], [1]], [0, 1]))}, "that can be fitted"),
        ({"estimator": PoissonRegressor()}, "cannot have a poisson loss. It is given centred"),
        ({"teacher": make_pipeline(QuantileRegressor())}, "teacher cannot have a quantile loss"),
        ({"estimator": [HistGradientBoostingRegressor(loss="gamma")]}, "a gamma loss"),
        ({"estimator": ON_LOGARITHMS}, "(?s)failed.* residuals, of either sign"),
        (
            {"estimator": GridSearchCV(HistGradientBoostingRegressor(), {"loss": ["poisson"]})},
            "a poi",
        ),
        ({"y": np.arange(40).astype("m8[D]")}, "y holds times or durations"),
        ({"groups": "patient"}, "a column of values"),
        ({"weights": -np.ones(40)}, "Negative values"),
        ({"weights": np.ones(39)}, "sample_weight has 39 rows"),
        ({"groups": np.zeros(40)}, "one value of groups"),
        ({"groups": [None, *range(39)]}, "groups column is empty in 1 of"),
        ({"groups": pd.Series(range(40))[::-1]}, "groups has the index of X in another order"),
        ({"y": np.full(40, np.nan)}, "needs two labels or more"),
        ({"y": np.zeros(39)}, "y has 39 rows, but X has 40"),
        ({"z": np.zeros(39)}, "privileged has 39 rows"),
        ({"z": np.full(40, np.inf)}, "of privileged holds an infinite number"),
        ({"z": pd.Series(range(40))[::-1]}, "privileged has the index of X in another order"),
    ],
)
def test_bad_input_is_named(change, message):
    x, z, y = generated(40)
    with pytest.raises(ValueError, match=message):
        fitted(**{"x": pd.DataFrame(x), "y": y, "z": z} | change)
