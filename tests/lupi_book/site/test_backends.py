"""A chapter's figures reach its notebook, whatever backend the environment names."""

import subprocess
import sys

import jupytext
import pytest

from lupi_book.site.execute import execute

pytestmark = pytest.mark.slow

CHAPTER = """
# %% tags=["parameters"]
mode = "check"
device = "auto"

# %%
import IPython.display
import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from lupi_book.site import plots

plots.use_style()
print(plt.get_backend(), plt.rcParams["figure.dpi"])

# %%
plt.plot([1, 2]);

# %%
Figure().subplots().figure
"""


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    path = tmp_path / "chapter.py"
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    chapter = jupytext.reads(CHAPTER, "py:percent")
    chapter.metadata = {"kernelspec": kernel}
    jupytext.write(chapter, path, fmt="py:percent")
    return path


def outputs_of(script, first_cell=""):
    notebook = script.with_suffix(".ipynb")
    execute(script, notebook, "check", "cpu", first_cell)
    return [cell.outputs for cell in jupytext.read(notebook).cells[-3:]]


@pytest.mark.parametrize("backend", ["Agg", "pdf"])
def test_a_backend_for_files_gives_way_in_a_notebook(backend, script, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", backend)
    [printed], *figures = outputs_of(script)
    assert printed.text.split()[-1] == "150.0"
    assert all("image/png" in figure.data for [figure] in figures)


def test_a_readers_interactive_backend_stays(script):
    """nbagg is the notebook widget that comes with matplotlib."""
    [printed], *_ = outputs_of(script, "%matplotlib nbagg")
    assert printed.text.split() == ["nbagg", "150.0"]


def test_a_plain_script_keeps_its_backend(script, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    printed = subprocess.check_output([sys.executable, script], text=True)
    assert printed.lower().split() == ["agg", "150.0"]
