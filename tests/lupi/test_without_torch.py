"""The light install: a Python that has all our libraries but PyTorch."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.paths import CLONE, STORED

pytestmark = pytest.mark.slow

LINE = "pip install torch"
TABLE = """
import lupi
X, Z, y = lupi.datasets.load("breast-cancer")
X.join(Z.iloc[:, :2]).assign(y=y)[:80].to_csv("rows.csv", index=False)
"""
AUDIT = ["-m", "lupi", "audit", "rows.csv", "--target", "y", "--privileged", "worst radius"]


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    libraries, work = tmp_path_factory.mktemp("libraries"), tmp_path_factory.mktemp("work")
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if not path.name.startswith("torch"):
            (libraries / path.name).symlink_to(path)
    variables = os.environ | {"PYTHONPATH": f"{CLONE}{os.pathsep}{libraries}"}

    def run(*arguments):
        command = [sys.executable, "-S", *arguments]
        return subprocess.run(command, cwd=work, env=variables, capture_output=True, text=True)

    assert "No module named 'torch'" in run("-c", "import torch").stderr
    assert run("-c", TABLE).returncode == 0
    return run


def test_the_other_estimators_and_compare_work(python):
    done = python(
        "-c",
        "from lupi import *; import lupi, inspect; inspect.getmembers(lupi); "
        "from lupi.methods.registry import METHODS; "
        "light = [name for name, method in METHODS.items() if not method.needs_torch]; "
        "result = compare(light, 'wine', sizes=30, repeats=1, baselines=[]); "
        "print(len(result.table), len(result.failures))",
    )
    assert done.stdout.split() == ["7", "0"], done.stderr


def test_the_quick_audit_and_predict_work(python):
    done = python(*AUDIT, "--quick", "--jobs", "1", "--save", "m.joblib", "--report", "a.html")
    assert "Decision:" in done.stdout, done.stderr
    assert "predicted y" in python("-m", "lupi", "predict", "m.joblib", "rows.csv").stdout


def test_a_study_with_no_network_runs(python):
    settings = ["--set", "tasks=wine", "seeds=1", "sizes=10", "kernels=rbf"]
    done = python("-m", "lupi", "run", "svm-plus", *settings)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "command",
    [
        [*AUDIT, "--jobs", "1"],
        *(["-m", "lupi", "run", name] for name in ("synthetic", "natural-tables", "audit-errors")),
    ],
)
def test_a_command_that_needs_it_gives_the_line_before_any_work(python, command):
    done = python(*command)
    assert done.returncode == 1 and not done.stdout
    assert done.stderr.splitlines()[0] == f"lupi: This needs torch. To install it: {LINE}"
    assert ("--quick" in done.stderr) == ("audit" in command)


@pytest.mark.parametrize(
    "code",
    [
        "lupi.TRAMClassifier",
        "lupi.compare(['svm-plus', 'auxiliary-task'], 'wine')",
        f"import joblib; joblib.load({str(STORED / 'models.joblib')!r})",
    ],
)
def test_so_does_python(python, code):
    said = python("-c", f"import lupi; {code}").stderr
    assert said.splitlines()[-1].endswith(LINE) and "draw/s" not in said
