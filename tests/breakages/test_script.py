"""The breakage script counts a breakage as noticed only if a detector finds a wrong value."""

import subprocess
import sys

import pytest

from lupi_book.chapters.theory import slacks
from lupi_book.contents import STUDIES, load_study
from tests.breakages import __main__ as script
from tests.breakages.catalogue import BREAKAGES, NOTICED_BY
from tests.breakages.detectors import TESTS, Recheck, UnitTest
from tests.breakages.patching import function

QUICK = Recheck("oracle-slacks")
TRIED = {
    "real": BREAKAGES["ignore-the-slacks"],
    "harmless": lambda patch: None,
    "crashing": function(slacks.fit_hinge, lambda sound: sound()),
}
# pytest cannot run inside itself.
ON_A_TEST = """
from lupi_book.chapters.mnist.studies import mnist
from tests.breakages.__main__ import trial
from tests.breakages.detectors import UnitTest
from tests.breakages.patching import function

detector = UnitTest("test_the_plain_softmax_fails_when_a_whole_row_underflows")
ways = {"real": lambda *_: False, "harmless": lambda sound, *a: sound(*a), "crashing": lambda: 0}
tried = {name: function(mnist.plain_softmax_fails, way) for name, way in ways.items()}
for unit_test in (detector, UnitTest("test_that_is_gone")):
    print(*(outcome for _, outcome, _ in trial(unit_test, tried)), sep=",")
"""


def outcomes(detector):
    return [outcome for _, outcome, _ in script.trial(detector, TRIED)]


@pytest.mark.slow
def test_only_a_wrong_value_is_noticed():
    assert outcomes(QUICK) == ["noticed", "UNNOTICED", "CRASHED"]


def test_a_guard_that_fails_unbroken_notices_nothing(monkeypatch):
    BREAKAGES["lower-the-excess-error"](monkeypatch)
    assert outcomes(QUICK) == ["NOT TRIED"] * 3


@pytest.mark.slow
def test_the_same_holds_for_a_unit_test():
    command = [sys.executable, "-c", ON_A_TEST]
    done = subprocess.run(command, cwd=TESTS.parent, capture_output=True, text=True, check=True)
    assert done.stdout == "noticed,UNNOTICED,CRASHED\nNOT TRIED,NOT TRIED,NOT TRIED\n"


@pytest.mark.slow
def test_a_survivor_fails_the_script(monkeypatch, capsys):
    assert script.main(["ignore-the-slacks"]) == 0
    monkeypatch.setitem(BREAKAGES, "ignore-the-slacks", TRIED["harmless"])
    assert script.main(["oracle-slacks"]) == 1
    assert capsys.readouterr().out.endswith("2 of 3 noticed.\n")
    with pytest.raises(SystemExit, match="2"):
        script.main(["mistyped"])


def test_every_check_and_every_breakage_is_tried():
    checks = {
        Recheck(name, index) for name in STUDIES for index in range(len(load_study(name).checks))
    }
    assert {detector for detector in NOTICED_BY if isinstance(detector, Recheck)} == checks
    assert {name for names in NOTICED_BY.values() for name in names} == set(BREAKAGES)
    for detector in NOTICED_BY:
        if isinstance(detector, UnitTest):
            assert len(detector.files) == 1
