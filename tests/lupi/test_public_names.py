"""The public names, and what loads torch. import-linter checks the direction of the imports."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import lupi
from lupi.errors import MissingPrivilegedWarning
from tests.paths import CLONE

ESTIMATORS = [name for name in lupi.__all__ if hasattr(getattr(lupi, name), "fit")]
RELEASED = """AuditResult DistillationClassifier DistillationRegressor MarginTransferSVM SVMPlus
TRAMClassifier TRAMRegressor audit read_result"""


def test_every_public_name_is_typed_and_in_the_reference():
    book = CLONE / "book"
    pages = "".join(page.read_text(encoding="utf-8") for page in book.glob("*.md"))
    documented = re.findall(r":: lupi\.(\w+)", pages)
    typed = re.findall(r"(\w+) as \1\b", Path(lupi.__file__).read_text(encoding="utf-8"))
    assert (
        set(RELEASED.split()) <= set(lupi.__all__) == set(typed) == set(documented) - {"evaluation"}
    )


@pytest.mark.parametrize("name", ESTIMATORS)
def test_without_z_every_estimator_gives_the_one_warning(name):
    x, _, y = lupi.datasets.load("outliers", rows=20)
    with pytest.warns(MissingPrivilegedWarning, match="^fit got no `privileged`") as caught:
        getattr(lupi, name)().fit(x, y)
    assert caught[0].filename == __file__


@pytest.mark.slow
def test_what_trains_no_network_loads_no_torch(tmp_path):
    script = f"""
import sys
import lupi
from lupi.cli import main
from lupi_book.contents import STUDIES, load_study

lupi.compare(["svm-plus", "distillation-z", "knowledge-transfer"], "wine", sizes=20, repeats=1)
settings = ["--set", "tasks=wine", "seeds=1", "sizes=10", "kernels=rbf"]
assert main(["run", "svm-plus", "--out", {str(tmp_path)!r}, *settings]) == 0
for name in STUDIES:
    if "svm" in name or name in ("learnt-weights", "knowledge-transfer", "gain-controls"):
        assert not load_study(name).on_device
sys.exit("torch" in sys.modules or "cvxpy" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_no_two_classes_have_one_name():
    texts = (path.read_text("utf-8") for path in CLONE.glob("lupi*/**/*.py"))
    names = Counter(name for text in texts for name in re.findall(r"^class (\w+)", text, re.M))
    assert len(names) > 100 and [name for name in names if names[name] > 1] == []
