"""Install the last commit as a user would, in fresh environments outside the clone.

It needs the network, and builds the book once for each route, so `make test` leaves it out.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

CLONE = Path(__file__).resolve().parents[1]
TORCH = f"torch=={version('torch').partition('+')[0]}"
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
BOOK_TOOLS = {"jupyter-book", "jupytext", "papermill", "sphinx", "cvxpy", "distributed"}
# A notebook server's own libraries, older than our pins.
PREINSTALLED = ["numpy==2.0.2", "scikit-learn==1.6.1", "pandas==2.2.2", "matplotlib==3.10.0"]
# Git is told to read this address from the clone, so nothing is asked of GitHub.
PLACEHOLDER_URL = "https://github.com/OWNER/NAME"
TABLE = (
    "from sklearn.datasets import load_diabetes as d; "
    "d(as_frame=True).frame[:100].to_csv('rows.csv', index=False)"
)
# SVM+ also shows that the installed package can compile its loops.
COMPARISON = "import lupi; print(lupi.compare(lupi.SVMPlus(), 'wine', sizes=50, repeats=3))"


class Environment:
    """A fresh virtual environment, and an empty folder to work in."""

    def __init__(self, root, *packages):
        self.bin, self.folder = root / "venv" / SCRIPTS, root / "work"
        self.folder.mkdir(parents=True)
        subprocess.run([sys.executable, "-m", "venv", root / "venv"], check=True)
        self.run("pip", "install", *packages)

    def run(self, program, *arguments, succeeds=True):
        print(f"  {program}", *arguments, flush=True)
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        variables |= {
            "PATH": f"{self.bin}{os.pathsep}{os.environ['PATH']}",
            "PYTHONIOENCODING": "utf-8",
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{CLONE.as_uri()}.insteadOf",
            "GIT_CONFIG_VALUE_0": PLACEHOLDER_URL,
        }
        done = subprocess.run(
            [self.bin / program, *arguments],
            cwd=self.folder,
            env=variables,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout if succeeds else done.stderr

    def versions(self):
        listed = json.loads(self.run("pip", "list", "--format", "json"))
        return {package["name"].lower(): package["version"] for package in listed}


def built_wheel(root):
    subprocess.run(["git", "clone", "--quiet", CLONE, root / "clone"], check=True)
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--wheel-dir", root, root / "clone"], check=True)
    [wheel] = root.glob("*.whl")
    return wheel


def check_light_install(user):
    """Run the README's examples as they are written."""
    assert not {"torch", *BOOK_TOOLS} & set(user.versions())
    readme = (CLONE / "README.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", readme, re.DOTALL):
        user.run("python", "-c", example)
    [audit] = re.findall(r"```sh\n(python .*?)```", readme, re.DOTALL)
    said = [user.run(*shlex.split(line)) for line in audit.splitlines()]
    assert "Decision: use_z" in said[1]
    assert len((user.folder / "scored.csv").read_text(encoding="utf-8").splitlines()) == 570
    assert json.loads(user.run("lupi", "claims", "--json"))
    assert "wine" in user.run("python", "-c", COMPARISON)


def check_commands(root, url, book_options):
    """Return the folder of the book that the installed package builds."""
    user = Environment(root, f"lupi @ {url}")
    check_light_install(user)
    study = ["run", "synthetic", "--set", "seeds=2", "sizes=50", "epochs=10"]
    assert "pip install torch" in user.run("lupi", *study, succeeds=False)
    user.run("pip", "install", TORCH)
    user.run("lupi", *study)
    assert (user.folder / "lupi-results" / "synthetic.csv").is_file()
    user.run("python", "-c", TABLE)
    user.run(
        "lupi",
        *["audit", "rows.csv", "--target", "target", "--privileged", "bmi", "--report", "a.html"],
        *["--save", "model.joblib"],
    )
    assert "predicted target" in user.run("lupi", "predict", "model.joblib", "rows.csv")
    assert "<img" in (user.folder / "a.html").read_text(encoding="utf-8")
    assert "[book]" in user.run("lupi", "book", succeeds=False)
    user.run("pip", "install", f"lupi[book] @ {url}")
    user.run("lupi", "book", "--out", "book", *book_options)
    return user.folder / "book" / "html"


def check_chapter_alone(root, book, chapter):
    reader = Environment(root, TORCH, "ipykernel", "nbclient", *PREINSTALLED)
    before = reader.versions()
    shutil.copy(book / "_sources" / "notebooks" / f"{chapter}.ipynb", reader.folder)
    for wheel in book.glob("_downloads/*/*.whl"):
        said = reader.run("jupyter-execute", f"{chapter}.ipynb", succeeds=False)
        assert f"Put {wheel.name} in {reader.folder}" in said
        shutil.copy(wheel, reader.folder)
    reader.run("jupyter-execute", f"{chapter}.ipynb")
    after = reader.versions()
    assert "lupi" in after.keys() - before.keys()
    assert {name: after[name] for name in before} == before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--route", choices=("wheel", "git"), help="default: both")
    chosen = parser.parse_args().route
    for route in [chosen] if chosen else ["wheel", "git"]:
        print(f"From {route}:", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            root, from_git = Path(folder).resolve(), route == "git"
            # The pip that Python 3.11 comes with refuses a git URL without a host.
            clone = "git+" + CLONE.as_uri().replace("file://", "file://localhost")
            url = clone if from_git else built_wheel(root).as_uri()
            book = check_commands(root / "user", url, ["--repository", PLACEHOLDER_URL] * from_git)
            page = (book / "notebooks" / "introduction.html").read_text(encoding="utf-8")
            assert ("colab.research.google.com/github/OWNER/NAME" in page) == from_git
            check_chapter_alone(root / "reader", book, "introduction" if from_git else "svm_plus")
    print("The installation check passed.")


if __name__ == "__main__":
    main()
