"""Which code is running, as far as git can say."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

CLONE = Path(__file__).parents[2]


@cache  # a later edit does not reach the modules that are loaded
def running_commit(clone: Path = CLONE) -> str | None:
    """Return the commit, with "+changes" if the packages' code differs. Without a clone, None."""
    commit = git(clone, "rev-parse", "--verify", "HEAD")
    changes = git(clone, "status", "--porcelain", "--", "lupi/*.py", "lupi_book/*.py")
    return commit and commit + "+changes" * bool(changes)


def git(clone: Path, *arguments: str) -> str | None:
    # Git would look in the parent folders, and find the project that lupi is installed in.
    if not ((clone / ".git").exists() and shutil.which("git")):
        return None
    done = subprocess.run(["git", *arguments], cwd=clone, capture_output=True)
    return None if done.returncode else done.stdout.decode(errors="replace").strip()
