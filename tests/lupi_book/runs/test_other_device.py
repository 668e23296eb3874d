"""Whatever takes a `device` gives the CPU's results on another, and leaves no tensor behind."""

from dataclasses import replace
from symtable import symtable

import jupytext
import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from sklearn.base import is_classifier

import lupi
from lupi.methods import base_network
from lupi.nets import training
from lupi_book.contents import CHAPTER_OF, STUDIES, load_study, scripts
from lupi_book.runs.recheck import compare
from lupi_book.runs.results import Result
from lupi_book.site import plots
from lupi_book.site.chapter import Chapter, own_runs
from tests.lupi_book.runs.other_device import DEVICE, WrongDeviceError, other_device

pytestmark = pytest.mark.slow

EPOCHS = 2
NETWORK_STUDIES = [name for name in STUDIES if load_study(name).on_device]
ESTIMATORS = [
    kind
    for kind in (getattr(lupi, name) for name in lupi.__all__)
    if isinstance(kind, type) and issubclass(kind, base_network.BaseNetwork)
]


@pytest.fixture(autouse=True)
def brief_training(monkeypatch):
    """Later epochs repeat the operations of the first, so their checkpoints are not trained for."""
    sound = training._train_chunk

    def briefly(recipe, runs, first, epochs, device):
        models = list(sound(recipe, runs, first, {min(e, EPOCHS) for e in epochs}, device))
        for epoch in sorted(set(epochs)):
            yield from (replace(m, epoch=epoch) for m in models if m.epoch == min(epoch, EPOCHS))

    monkeypatch.setattr(training, "_train_chunk", briefly)


def made_small(name):
    """Return the study's first cell, at the sizes of its first check and of its small version.

    Between them the checks run every arm, so the first one's lists take in the others' values.
    """
    study, small = load_study(name), own_runs(CHAPTER_OF[name])[name].small
    changes = {setting: value for setting, value in small.items() if isinstance(value, int)}
    for setting, value in study.checks[0].overrides.items():
        if isinstance(value, list):
            every = (each for check in study.checks for each in check.overrides.get(setting, ()))
            value = list(dict.fromkeys(every))
        changes[setting] = value
    settings = study.settings.override(changes)
    return replace(study, settings=settings, cells=lambda _: study.cells(settings)[:1])


def repeat_elsewhere(study):
    rows = study.run(study.settings, study.cells(study.settings), "cpu")
    check = replace(study.checks[0], overrides={}, tolerance=1e-3)
    with other_device() as device:
        compare(study, check, Result(pd.DataFrame(rows), {}), DEVICE)
    assert device.operations > 100, "The study does not train on the device that it is given."


@pytest.mark.parametrize("name", NETWORK_STUDIES)
def test_a_study_gives_the_cpus_rows(name, needs):
    study = made_small(name)
    needs(study.files(study.settings))
    repeat_elsewhere(study)


def globals_read(scope):
    read = {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return read.union(*map(globals_read, scope.get_children()))


def cells_for_the_device(script):
    """Return the cells that use `device`, and the earlier ones that set what they read."""
    cells = [cell.source for cell in jupytext.read(script).cells if cell.cell_type == "code"]
    chosen, wanted = [], set()
    for source in reversed(cells):
        scope = symtable(source, script.name, "exec")
        read = globals_read(scope)
        made = {s.get_name() for s in scope.get_symbols() if s.is_assigned() or s.is_imported()}
        if made & wanted or ("device" in read and "Chapter" not in read):
            chosen.insert(0, source)
            wanted = (wanted - made) | read
    return chosen


NOTEBOOKS = {script.stem: cells for script in scripts() if (cells := cells_for_the_device(script))}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebooks_cells_run_on_the_device(name, needs, monkeypatch):
    for study in map(load_study, own_runs(name)):
        needs(study.files(study.settings))
    monkeypatch.setattr(Chapter, "show_own_runs", lambda chapter: None)
    monkeypatch.setattr(plots, "use_style", lambda: None)
    parameters, *cells = NOTEBOOKS[name]
    names = {}
    exec(parameters, names)
    names |= {"mode": "quick", "device": DEVICE}
    with other_device() as device:
        for source in cells:
            exec(source, names)
    assert device.operations > 100


def predictions(kind, device):
    X, Z = np.random.default_rng(0).normal(size=(2, 40, 3))
    model = kind(hidden=(4,), epochs=EPOCHS, batch_size=16, random_state=0, device=device)
    if is_classifier(model):
        return model.fit(X, X[:, 0] > Z[:, 0], privileged=Z).predict_proba(X)
    return model.fit(X, X[:, 0] - Z[:, 0], privileged=Z).predict(X)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_an_estimator_gives_the_cpus_predictions(kind):
    with other_device() as device:
        elsewhere = predictions(kind, DEVICE)
    assert device.operations > 100
    assert_allclose(elsewhere, predictions(kind, "cpu"), atol=1e-6)


def made_without_a_device(patch):
    patch.setattr(training, "send", lambda values, like, dtype=None: torch.as_tensor(values))


def read_without_cpu(patch):
    patch.setattr(torch.Tensor, "cpu", lambda tensor: tensor)


def rows_left_behind(patch):
    patch.setattr(
        training.Checkpoint, "_stack_of_one", lambda _, rows: torch.as_tensor(rows).float().T[None]
    )


@pytest.mark.parametrize("plant", [made_without_a_device, read_without_cpu, rows_left_behind])
def test_a_fault_that_the_cpu_hides_is_caught(plant, monkeypatch):
    plant(monkeypatch)
    predictions(lupi.TRAMRegressor, "cpu")
    with pytest.raises(WrongDeviceError), other_device():
        predictions(lupi.TRAMRegressor, DEVICE)
    with pytest.raises(WrongDeviceError):
        repeat_elsewhere(made_small("tram"))


def test_a_study_that_ignores_its_device_is_caught(monkeypatch):
    monkeypatch.setattr(training, "resolve_device", lambda name: torch.device("cpu"))
    with pytest.raises(AssertionError, match="does not train on the device"):
        repeat_elsewhere(made_small("tram-penalty"))


def test_the_device_mixes_with_the_cpu_as_cuda_does():
    with other_device():
        there, here = torch.tensor([1.0, 2.0], device=DEVICE), torch.ones(2)
        assert (there * torch.tensor(2.0)).tolist() == [2, 4]
        assert there[torch.tensor([1])].item() == 2
        assert here.copy_(there).numpy().tolist() == [1, 2]
        for refused in (
            lambda: there + here,
            lambda: torch.stack([there.sum(), here.sum()]),
            lambda: here.sum().add_(there.sum()),
            lambda: here[there.long() - 1],
            lambda: np.asarray(there),
        ):
            with pytest.raises(WrongDeviceError):
                refused()
