"""`check_privileged_estimator` passes ours, and names each fault."""

import doctest
from typing import ClassVar

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lupi
from lupi.evaluation import checks

OURS = [getattr(lupi, name) for name in lupi.__all__ if hasattr(getattr(lupi, name), "fit")]


@pytest.mark.parametrize("kind", OURS)
@pytest.mark.slow
def test_ours_pass(kind):
    lupi.check_privileged_estimator(kind())


def test_the_examples_run():
    outcome = doctest.testmod(checks, optionflags=doctest.NORMALIZE_WHITESPACE)
    assert outcome.attempted > 0 == outcome.failed


class Unrouted(RegressorMixin, BaseEstimator):
    def fit(self, X, y, privileged=None):
        privileged = X if privileged is None else privileged
        self.teacher_ = Ridge().fit(privileged, y)
        self.student_ = Ridge().fit(X, self.teacher_.predict(privileged))
        return self

    def predict(self, X):
        return self.student_.predict(X)


class Sound(Unrouted):
    __metadata_request__fit: ClassVar = {"privileged": True}


class RenamesItsParameter(Sound):
    def __init__(self, alpha=1):
        self.penalty = alpha


class Centres(Sound):
    def __init__(self, which=0):
        self.which = which

    def fit(self, X, y, privileged=None):
        part = (X, y, privileged)[self.which]
        part -= part.mean(axis=0)
        return super().fit(X, y, privileged)


class CentresToPredict(Sound):
    def predict(self, X):
        X -= 1
        return super().predict(X)


class AsksForZ(Sound):
    def predict(self, X, privileged):
        return self.teacher_.predict(privileged)


class KeepsZ(Sound):
    def fit(self, X, y, privileged=None):
        self.z_ = privileged
        return super().fit(X, y, privileged)

    def predict(self, X):
        return self.teacher_.predict(self.z_)


class Ignores(Sound):
    def fit(self, X, y, privileged=None):
        return super().fit(X, y, X)


class Unseeded(Sound):
    def fit(self, X, y, privileged=None):
        return super().fit(X, y + np.random.default_rng().normal(size=len(y)), privileged)


class HasNoTwin(Sound):
    def fit(self, X, y, privileged=None):
        return super().fit(X, y, privileged[:, :1])


class TakesZWhenBuilt(Sound):
    def fit(self, X, y):
        return self


class OfNoKind(BaseEstimator):
    fit = Sound.fit


@pytest.mark.parametrize(
    "sound",
    [
        Sound(),
        make_pipeline(StandardScaler(), Sound()),
        lupi.DistillationRegressor(teacher_sees="xz", allow_unlabelled=True),
    ],
)
def test_a_sound_estimator_passes(sound):
    assert lupi.check_privileged_estimator(sound) is None


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (RenamesItsParameter(), "does not clone"),
        (Sound, "does not clone.*instance"),
        (Centres(0), "changes the caller's array X"),
        (Centres(1), "changes the caller's array y"),
        (Centres(2), "changes the caller's array Z"),
        (CentresToPredict(), "X when it predicts"),
        (AsksForZ(), "needs z to predict"),
        (KeepsZ(), "needs z to predict.*90 predictions for 23 rows"),
        (HasNoTwin(), "cannot be fitted without `privileged`"),
        (Ignores(), "ignores z"),
        (Unseeded(), "another model each time"),
        (TakesZWhenBuilt(), "sliced per fold: its `fit` takes no `privileged`"),
        (Unrouted(), "sliced per fold with metadata routing on.*__metadata_request__fit"),
        (OfNoKind(), "ClassifierMixin or RegressorMixin"),
    ],
)
def test_a_fault_is_named(faulty, cause):
    with pytest.raises(AssertionError, match=cause):
        lupi.check_privileged_estimator(faulty)
