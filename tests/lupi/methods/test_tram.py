import doctest
import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import zscore
from sklearn import config_context
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state
from sklearn.utils.estimator_checks import parametrize_with_checks
from torch import nn

from lupi import TRAMClassifier, TRAMRegressor
from lupi.datasets import corrupted
from lupi.methods import tram
from lupi.nets import MLP, resolve_device
from lupi.nets.sharing import TRAM
from lupi.seeds import stream
from lupi_book.shared.sine import truth

SMALL = {"hidden": (8,), "head_width": 6, "epochs": 8, "learning_rate": 0.03, "random_state": 0}


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X, Z = rng.normal(3, 2, size=(90, 4)), rng.normal(-1, 5, size=(90, 2))
    return X, Z, np.digitize(X[:, 0] + Z[:, 0] / 3, [1.5, 3.5])


@pytest.mark.filterwarnings("ignore:fit got no")
@parametrize_with_checks(
    [kind(**{**SMALL, "epochs": 20}) for kind in (TRAMClassifier, TRAMRegressor)]
)
def test_common_checks(estimator, check):
    check(estimator)


def test_docstring_examples():
    result = doctest.testmod(tram)
    assert result.attempted > 0
    assert result.failed == 0


def linear(weight, bias):
    layer = nn.Linear(*weight.shape[::-1])
    layer.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias[:, 0])})
    return layer


def descend(modules, loss):
    optimizer = torch.optim.AdamW(nn.ModuleList(modules).parameters(), 0.03, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, total_iters=8)
    for _ in range(8):
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()
        schedule.step()


@pytest.mark.parametrize("two_step", [False, True])
def test_it_equals_the_literal_equations(two_step, data):
    X, Z, y = data
    model = TRAMClassifier(**SMALL, two_step=two_step, batch_size=None, weight_decay=0.1)
    model.fit(X, y, privileged=Z)

    seed = check_random_state(0).randint(2**31 - 1)
    initial = TRAM(MLP((8,)), 4, 6).initial(6, 3, stream(seed, "weights"))
    first, no_pi, inner, last = map(linear, initial[::2], initial[1::2])
    phi, pi = nn.Sequential(first, nn.Tanh()), nn.Sequential(inner, nn.Tanh(), last)
    x, z = (torch.tensor(zscore(table), dtype=torch.float32) for table in (X, Z))

    def equation_5():
        return nn.functional.cross_entropy(pi(torch.hstack([phi(x), z])), torch.tensor(y))

    def equation_6():
        return nn.functional.cross_entropy(no_pi(phi(x).detach()), torch.tensor(y))

    if two_step:
        no_pi = linear(*MLP().initial(8, 3, stream(seed, "weights")))
        descend([phi, pi], equation_5)
        descend([no_pi], equation_6)
    else:
        descend([phi, pi, no_pi], lambda: equation_5() + equation_6())
    with torch.no_grad():
        assert_allclose(model.predict_proba(X), no_pi(phi(x)).softmax(1), atol=1e-4)
        expected = pi(torch.hstack([phi(x), z])).softmax(1)
        assert_allclose(model.predict_proba_at(X, Z), expected, atol=1e-4)


@pytest.mark.parametrize("two_step", [False, True])
@pytest.mark.slow
def test_the_heads_find_the_conditional_mean_and_the_clean_function(two_step):
    x, z, y = corrupted.draw("regression", 3000, np.random.default_rng(0))
    model = TRAMRegressor(two_step=two_step, random_state=0).fit(x, y, privileged=z)
    floor = truth.error_floor("regression")
    for predictions, target in [
        (model.predict(x), truth.conditional_mean),
        (model.predict_at(x, 0), truth.clean),
    ]:
        assert np.mean((predictions - target("regression", x[:, 0])) ** 2) < floor / 20


def test_a_chosen_z_may_be_one_row_or_one_for_each_row(data):
    X, Z, y = data
    frame = pd.DataFrame(Z, columns=["a", "b"])
    model = TRAMRegressor(**SMALL).fit(X, y, privileged=frame)
    expected = model.predict_at(X, np.tile(Z[0], (90, 1)))
    for z in (Z[0], list(Z[0]), Z[:1], frame.iloc[0], frame.iloc[:1]):
        assert_allclose(model.predict_at(X, z), expected)
    assert not np.allclose(model.predict_at(X, frame), expected)
    for z, message in [
        (0, "z has 1 columns, but privileged had 2"),
        (Z[:5], "has 5 rows, but X has 90"),
        (frame[["b", "a"]], "same order"),
        ([np.nan, 1], "finite"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict_at(X, z)

    single = TRAMRegressor(**SMALL).fit(X, y, privileged=frame["a"])
    assert_allclose(single.predict_at(X, 2.0), single.predict_at(X, np.full(90, 2.0)))


def test_units_containers_and_pickling_change_nothing(data):
    X, Z, y = data
    copies = [array.copy() for array in data]
    expected = TRAMRegressor(**SMALL).fit(X, y, privileged=Z).predict(X)
    frame = pd.DataFrame(1e6 * X, columns=list("abcd"))
    with config_context(transform_output="pandas"):
        model = TRAMRegressor(**SMALL).fit(frame, 50 * y + 7, privileged=(Z / 1e6).tolist())
        predictions = pickle.loads(pickle.dumps(model)).predict(frame)
    assert_allclose((predictions - 7) / 50, expected, atol=1e-4)
    for array, copy in zip(data, copies, strict=True):
        assert_array_equal(array, copy)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("routing", [False, True])
def test_z_is_sliced_per_fold_in_a_pipeline(routing, data):
    X, Z, y = data
    pipeline = make_pipeline(StandardScaler(), TRAMClassifier(**SMALL))
    search = GridSearchCV(
        pipeline, {"tramclassifier__two_step": [False, True]}, scoring="neg_log_loss"
    )
    with config_context(enable_metadata_routing=routing):
        search.fit(X, y, **{"privileged" if routing else "tramclassifier__privileged": Z})
    fit, test = next(StratifiedKFold().split(X, y))
    by_hand = pipeline.fit(X[fit], y[fit], tramclassifier__privileged=Z[fit])
    expected = -log_loss(y[test], by_hand.predict_proba(X[test]))
    assert search.cv_results_["split0_test_score"][0] == pytest.approx(expected)


def test_without_z_it_warns_and_has_no_pi_head(data):
    X, Z, y = data
    model = TRAMClassifier(**SMALL).fit(X, y, privileged=Z)
    with pytest.warns(UserWarning, match="no `privileged`"):
        model.fit(X, y)
    with pytest.raises(ValueError, match="no PI head"):
        model.predict_at(X, Z)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"hidden": 64}, "hidden must list"),
        ({"hidden": (8, 0)}, "hidden == 0"),
        ({"epochs": 0}, "epochs == 0"),
        ({"batch_size": 0}, "batch_size == 0"),
        ({"learning_rate": 0}, "learning_rate must be .* above 0"),
        ({"device": "cuda:99"}, "Device 'cuda:99'"),
        ({"learning_rate": 1e30}, r"stopped being finite: learning_rate=1e\+30"),
        ({"weight_decay": 1e9}, "stopped being finite"),
    ],
)
def test_bad_parameters_are_named(parameters, message, data):
    X, Z, y = data
    with pytest.raises(ValueError, match=message):
        TRAMRegressor(**{**SMALL, **parameters}).fit(X, y, privileged=Z)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, Z, y: (X, Z[1:], y), "privileged has 89 rows"),
        (lambda X, Z, y: (X, np.where(Z > 5, np.nan, Z), y), "privileged must be .* NaN"),
        (lambda X, Z, y: (X, np.full(90, "bot"), y), "privileged must be .* string"),
        (lambda X, Z, y: (X, sparse.csr_matrix(Z), y), "privileged must be dense"),
        (lambda X, Z, y: (X, Z * 1e300, y), "privileged holds numbers too large"),
        (lambda X, Z, y: (X * 1e300, Z, y), "X holds numbers too large"),
        (lambda X, Z, y: (X, Z, y * 1e300), "y holds numbers too large"),
        (lambda X, Z, y: (X, Z, np.where(y, y, np.nan)), "y contains NaN"),
    ],
)
def test_bad_input_is_named(spoil, message, data):
    X, Z, y = spoil(*data)
    with pytest.raises(ValueError, match=message):
        TRAMRegressor(**SMALL).fit(X, y, privileged=Z)


@pytest.mark.skipif(resolve_device("auto").type != "cuda", reason="needs CUDA")
def test_a_gpu_gives_the_cpus_model(data):
    X, Z, y = data
    cpu, gpu = (TRAMRegressor(**SMALL, device=d).fit(X, y, privileged=Z) for d in ("cpu", "cuda"))
    assert_allclose(gpu.predict(X), cpu.predict(X), atol=1e-3)
