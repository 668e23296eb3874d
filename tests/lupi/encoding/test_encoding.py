"""The one encoder of columns: what it takes each for, and that it reads new rows alike."""

import datetime
import io
import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder

import lupi
from lupi.encoding import summaries
from lupi.encoding.encoder import Encoder
from lupi.encoding.kinds import with_true_types
from lupi.encoding.summaries import summarised

pytestmark = pytest.mark.filterwarnings("error")
N = np.random.default_rng(0).permutation(200)[:60]
DAYS = pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(N, "D"))
HOURS = pd.Series(pd.to_timedelta(N, "h"))
CENTS = [Decimal(int(n)) / 4 for n in N]


def encoder_of(column):
    return Encoder(with_true_types(pd.DataFrame({"c": column}), "X"), "X")


def read(column, trained_on=None):
    encoder = encoder_of(column if trained_on is None else trained_on)
    return encoder.read(pd.DataFrame({"c": column})).dense


def through_a_file(column):
    return pd.read_csv(io.StringIO(pd.DataFrame({"c": column, "d": 0}).to_csv(index=False)))["c"]


def test_it_is_scikit_learns_imputer_scaler_and_one_hot_encoder():
    rng = np.random.default_rng(0)
    numbers = np.where(rng.random((50, 3)) < [0, 0.2, 0], np.nan, rng.normal(size=(50, 3)))
    frame = pd.DataFrame(numbers).assign(town=rng.choice(["Rye", "Ely", "Bath"], 50))
    scaled = StandardScaler().fit_transform(
        SimpleImputer(strategy="median", add_indicator=True).fit_transform(numbers)
    )
    labels = OneHotEncoder(sparse_output=False).fit_transform(frame[["town"]])
    assert_allclose(Encoder(frame, "X").read(frame).dense, np.hstack([scaled, labels]))


QUANTITIES = {
    "objects": pd.Series(N, dtype=object),
    "nullable": pd.array(N, "Int64"),
    "decimals": CENTS,
    "arrow decimals": pd.array(CENTS, pd.ArrowDtype(pa.decimal128(8, 2))),
    "dates": DAYS,
    "zoned": DAYS.dt.tz_localize("Asia/Tokyo"),
    "date objects": DAYS.dt.date,
    "arrow dates": DAYS.dt.date.astype(pd.ArrowDtype(pa.date32())),
    "periods": DAYS.dt.to_period("D"),
    "durations": HOURS,
    "duration objects": HOURS.astype(object),
    "arrow durations": HOURS.astype(pd.ArrowDtype(pa.duration("s"))),
    "times of day": [datetime.time(n // 60, n % 60) for n in N],
    "dollars": [f"${10.5 * n:,.2f}" for n in N],
    "euros": [f"{n / 4:.2f} €".replace(".", ",") for n in N],
    "written times": [f"{n // 60:02}:{n % 60:02}:00" for n in N],
    "written dates": DAYS.dt.strftime("%d/%m/%Y"),
}


@pytest.mark.parametrize("column", QUANTITIES.values(), ids=QUANTITIES)
def test_a_quantity_is_one_however_it_is_stored(column):
    assert_allclose(read(column), read(N), atol=1e-9)
    assert_allclose(read(pd.Series(column)[:1], column), read(N)[:1], atol=1e-9)


def test_bare_digits_are_both_a_number_and_a_label():
    encoder = encoder_of(N.astype(str))
    encoded = encoder.read(pd.DataFrame({"c": [str(N[0]), "4A"]}))
    assert encoded.dense[0, 0] == pytest.approx(read(N)[0, 0])
    assert encoded.codes[0][0] >= 0 > encoded.codes[0][1]


SURVIVING = {
    "codes": (["10", "20", "4A"], ["10", "20", None]),
    "leading zeros": (["007", "010", "X"], ["010", "007"]),
    "numbered": (pd.Categorical([1, 2, 3]), pd.Categorical([3, 1])),
    "flags as text": (["True", "False", "unsure"], ["False", "True"]),
    "dated labels": (pd.Categorical(DAYS[:3]), pd.Categorical(DAYS[:2])),
    "bands": (pd.cut(N, 3), pd.cut(N, 3)[:5]),
    "dates": (DAYS, DAYS[:3]),
    "zoned": (QUANTITIES["zoned"], QUANTITIES["zoned"][:3]),
    "months": (DAYS.dt.to_period("M"), DAYS.dt.to_period("M")[:3]),
    "quarters": (DAYS.dt.to_period("Q"), DAYS.dt.to_period("Q")[:3]),
    "weeks": (DAYS.dt.to_period("W"), DAYS.dt.to_period("W")[:3]),
    "far dates": ([datetime.date(9999, 12, 31), *DAYS.dt.date], [datetime.date(9999, 12, 31)]),
    "a label that means a gap": (["NA", "EU", "ASIA"], ["NA", "EU"]),
    "durations": (HOURS, HOURS[:3]),
    "flags": ([True, False, None], [True, None]),
    "only gaps": (DAYS, DAYS[:2].where([False, False])),
}


@pytest.mark.parametrize(("trained_on", "new"), SURVIVING.values(), ids=SURVIVING)
def test_new_rows_are_read_alike_after_a_file_has_changed_their_type(trained_on, new):
    assert_allclose(read(through_a_file(new), trained_on), read(new, trained_on))


@pytest.mark.parametrize(
    ("trained_on", "new"),
    [
        (["13/01/2024", "14/02/2024"], ["2024-01-13", "2024-02-14"]),
        (pd.Categorical(["2024-01-13T10:00:00Z", "x"]), [pd.Timestamp("2024-01-13 10:00"), "x"]),
        (pd.Categorical(months := pd.period_range("2024", periods=3, freq="M")), months),
        (["$1.50", "$1,000"], [1.5, 1000]),
        (pd.Categorical([0.1, 0.2]), np.float32([0.1, 0.2])),
        (["a", None], ["a", ""]),
        (
            pd.Categorical([10**17 + 1, 10**17 + 2]),
            pd.Series([10**17 + 1, 10**17 + 2], dtype=object),
        ),
        ((100 * N).astype(str), [f"{100 * n:,}" for n in N]),
    ],
)
def test_another_spelling_of_the_same_values_is_read_alike(trained_on, new):
    assert_allclose(read(new, trained_on), read(trained_on))


def test_labels_that_are_all_new_are_named():
    with pytest.warns(UserWarning, match="'c' holds only labels that training did not"):
        read(["E", "W"] * 20, ["east", "west"])


def test_codes_that_were_numbers_match_their_texts():
    codes = pd.Categorical([10, 20, 30])
    assert_array_equal(read(["30", "10"], codes), np.eye(3)[[2, 0]])


@pytest.mark.parametrize(
    ("trained_on", "new"),
    [
        (DAYS, DAYS.astype("int64")),
        (DAYS, DAYS.astype("int64").astype(str)),
        (DAYS, ["01/02/2020"]),
        (DAYS, HOURS),
        (HOURS, N),
        (HOURS, N.astype(str)),
        (N, DAYS),
        (N, ["old"]),
        (N, ["1,234"]),
        (N, [np.inf]),
        (QUANTITIES["dollars"], ["€3.50"]),
        (N.astype(str), [f"{n} kg" for n in N]),
        ([str(10**17 + 1), "x"], [1e17]),
        (["east", "west"], [0, 1]),
        (["east", "west"], DAYS),
        (["1.1", "1.10", "x"], [1.1]),
        (["east", "west"], [["east"], []]),
    ],
)
def test_what_cannot_be_read_as_in_training_names_the_column(trained_on, new):
    with pytest.raises(ValueError, match="Column 'c'"):
        read(new, trained_on)


def test_an_unseen_label_is_none_of_the_known_ones():
    assert_array_equal(
        read(["Bath", "rye ", None], ["Ely", "Rye", None]), [[0, 0, 0], [0, 1, 0], [0, 0, 1]]
    )


@pytest.mark.parametrize("empty", [pd.Series([None] * 9, dtype=t) for t in (object, "str", float)])
@pytest.mark.parametrize("later", [["allergy"], [3.5], DAYS[:1]])
def test_a_column_that_was_empty_counts_for_nothing(empty, later):
    assert not read(later, empty).any()


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        ([f"{n} kg" for n in N], "looks like numbers"),
        ([f"{n / 3:.1f}%" for n in N], "looks like numbers"),
        ([f"id-{n}" for n in N], "another value in almost every row"),
    ],
)
def test_a_column_that_would_be_lost_is_named(column, cause):
    with pytest.warns(UserWarning, match=f"Column 'c' of X .*{cause}"):
        encoder_of(column)
    assert encoder_of(pd.Categorical(column)).labels


def shops(rows=3000, count=300):
    rng = np.random.default_rng(0)
    shop = rng.integers(count, size=rows)
    return pd.DataFrame({"shop": pd.Categorical(shop)}), rng.normal(size=count)[shop] + rng.normal(
        size=rows
    )


def test_many_labels_get_the_means_of_scikit_learns_target_encoder(monkeypatch):
    monkeypatch.setattr(summaries, "SHARED", (0.25, 0.25))
    frame, y = shops()
    encoded = Encoder(frame, "X").read(frame)
    found, _ = summarised(encoded, y[:, None], np.ones(len(y)), np.arange(len(y)), 0)
    theirs = TargetEncoder(smooth=3).fit(frame, y).transform(frame)[:, 0]
    assert_allclose(found.numbers(encoded)[:, -1] * found.scales + y.mean(), theirs)


def test_a_label_that_is_its_own_group_teaches_nothing():
    frame, y = shops()
    encoded, codes = Encoder(frame, "X").read(frame), frame["shop"].cat.codes.to_numpy()
    found, held_out = summarised(encoded, y[:, None], np.ones(len(y)), codes, 0)
    assert not held_out[:, -1].any() and not found.numbers(encoded)[:, -1].any()


def reviews(rows=900):
    rng = np.random.default_rng(0)
    words = rng.integers(60, size=(rows, 8))
    texts = [" ".join(f"word{w}" for w in row) for row in words]
    return pd.DataFrame({"review": texts}), (words < 20).sum(axis=1) + rng.normal(size=rows) / 2


@pytest.mark.parametrize(("table", "least"), [(shops, 0.35), (reviews, 0.7)])
@pytest.mark.slow
def test_the_estimator_compare_and_the_audit_all_learn_from_them(table, least, few_trees):
    x, y = table()
    z, cut = y + np.random.default_rng(1).normal(size=len(y)), 2 * len(y) // 3
    model = lupi.PrivilegedRegressor(random_state=0).fit(x[:cut], y[:cut], z[:cut])
    assert model.score(x[cut:], y[cut:]) > least
    with warnings.catch_warnings(action="ignore"):
        compared = lupi.compare("distillation-z", lupi.datasets.Dataset(x, z, y), repeats=1)
    assert compared.scores.query("given == 'none'")["score"].min() > least - 0.1
    audited = lupi.audit(x[:cut], y[:cut], z[:cut], quick=True, cv=lupi.LabelledSplit(3), n_jobs=1)
    assert audited.scores["score"].min() > least - 0.2
    assert audited.model.score(x[cut:], y[cut:]) > least
