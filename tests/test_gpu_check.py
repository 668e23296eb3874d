"""`make check-gpu` fails when it should, and has a study to time."""

from subprocess import CompletedProcess

import pytest

from lupi_book.runs.recheck import DisagreementError
from tests import gpu_check


def test_it_stops_at_once_without_a_gpu():
    with pytest.raises(SystemExit, match=r"needs a CUDA GPU.*'cuda:99' cannot be used"):
        gpu_check.main(["--device", "cuda:99"])


def test_it_goes_on_after_a_failure_and_names_each(monkeypatch):
    def recheck(study, record, device):
        if study.name == "spiral":
            raise DisagreementError("It differs.")
        return 1, 0.0

    monkeypatch.setattr(gpu_check.subprocess, "run", lambda *a, **k: CompletedProcess(a, 1))
    monkeypatch.setattr(gpu_check, "recheck", recheck)
    monkeypatch.setattr(gpu_check, "compute", lambda *_: [{"seconds": 1}])
    with pytest.raises(SystemExit, match=r"Failed on the cpu: the tests, spiral\."):
        gpu_check.main(["--device", "cpu"])
