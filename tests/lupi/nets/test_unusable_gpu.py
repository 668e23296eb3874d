"""A GPU that torch sees and cannot use, such as a card that is older than torch's kernels."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_array_equal
from torch.overrides import TorchFunctionMode

from lupi import TRAMRegressor
from lupi.errors import InputError
from lupi.nets import devices, resolve_device
from lupi_book.contents import load_study
from lupi_book.runs.batches import check_device, compute
from lupi_book.shared.devices import placed

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


class Card(TorchFunctionMode):
    """Memory on "cuda" can be had, filled and read. A sum in it raises `error`, if there is one."""

    def __init__(self):
        super().__init__()
        self.error = torch.AcceleratorError(f"{NO_KERNEL}\nFor debugging, consider ...")

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if str(kwargs.get("device")) == "cuda":
            tensor = function(*args, **kwargs | {"device": "cpu"})
            tensor.on_card = True
            return tensor
        if self.error and function.__name__ == "add" and hasattr(args[0], "on_card"):
            raise self.error
        return function(*args, **kwargs)


@pytest.fixture
def card(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    devices._automatic.cache_clear()
    with Card() as mode:
        yield mode
    devices._automatic.cache_clear()


@pytest.mark.filterwarnings("error")
def test_auto_takes_a_gpu_that_works(card):
    card.error = None
    assert resolve_device("auto").type == "cuda"


@pytest.mark.filterwarnings("error")
def test_auto_is_silent_without_a_gpu(card, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert resolve_device("auto").type == "cpu"


@pytest.mark.parametrize(
    "error",
    [
        torch.AcceleratorError(NO_KERNEL),
        torch.OutOfMemoryError("CUDA out of memory"),
        torch.cuda.DeferredCudaCallError("CUDA call failed lazily at initialization"),
    ],
    ids=lambda error: type(error).__name__,
)
def test_auto_warns_once_with_the_cause_and_takes_the_cpu(card, error):
    card.error = error
    with pytest.warns(UserWarning, match=f"Using the CPU.*{error}") as caught:
        assert resolve_device("auto").type == "cpu"
        assert placed(np.ones((2, 2)), "auto").is_cpu
    assert len(caught) == 1


@pytest.mark.parametrize("ask", [resolve_device, check_device])
def test_cuda_by_name_fails(card, ask):
    with pytest.raises(InputError, match=rf"'cuda' cannot be used here \({NO_KERNEL}\). Try 'cpu'"):
        ask("cuda")


def test_an_estimator_gives_the_cpus_model(card):
    X = np.random.default_rng(0).normal(size=(20, 2))
    with pytest.warns(UserWarning, match=NO_KERNEL):
        auto, cpu = (
            TRAMRegressor((4,), epochs=2, random_state=0, device=device).fit(X, X[:, 0], X[:, 1])
            for device in ("auto", "cpu")
        )
    assert_array_equal(auto.predict(X), cpu.predict(X))


def test_a_study_has_the_cpus_batches_rows_and_provenance(card):
    study = load_study("spiral")
    small = {"seeds": study.batch_cells + 1, "steps": [1], "teacher_steps": 1, "test_per_class": 3}
    settings = study.settings.override(small)
    assert study.gpu_batch_cells > study.batch_cells
    with pytest.warns(UserWarning, match=NO_KERNEL):
        auto, cpu = (
            [batch | {"seconds": 0} for batch in compute(study, settings, study.cells(settings), d)]
            for d in ("auto", "cpu")
        )
    np.testing.assert_equal(auto, cpu)
    assert [batch["environment"]["device"] for batch in auto] == ["cpu", "cpu"]
