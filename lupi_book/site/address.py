"""The project's address on GitHub, if it has one. Colab can open a notebook from nowhere else."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from lupi.errors import LupiError
from lupi_book.runs.commit import git

# An address for HTTPS or SSH. What comes before the @ may be a token, and is never kept.
GITHUB = re.compile(
    r"(?:(?:https?|ssh|git)://)?(?:[^@/]+@)?(?:www\.)?github\.com[:/]([\w-]+/[\w.-]+?)(?:\.git)?/?",
    re.IGNORECASE | re.ASCII,
)


class Address(NamedTuple):
    """A repository, and the commit that the book was built from, where that is known."""

    url: str
    commit: str | None

    @property
    def site(self) -> str:
        """Where GitHub Pages serves the repository's book."""
        owner, name = self.url.split("/")[-2:]
        host = f"{owner.lower()}.github.io"
        return f"https://{host}" if name.lower() == host else f"https://{host}/{name}"

    @property
    def for_pip(self) -> str:
        return f"git+{self.url}" + (f"@{self.commit}" if self.commit else "")


def find_address(option: str | None, clone: Path) -> Address | None:
    """Take the address from the option, from GitHub Actions, or from the clone's remote."""
    commit = git(clone, "rev-parse", "--verify", "HEAD")
    if option:
        if not (url := _on_github(option.strip())):
            raise LupiError("--repository needs the form https://github.com/OWNER/NAME.")
        return Address(url, commit)
    if name := os.environ.get("GITHUB_REPOSITORY"):
        url = _on_github(f"{os.environ.get('GITHUB_SERVER_URL', 'https://github.com')}/{name}")
    else:
        url = _on_github(git(clone, "remote", "get-url", "origin") or "")
    # Without a clone, the workflow is somebody else's, and its repository does not hold lupi.
    return Address(url, commit) if url and (clone / ".git").exists() else None


def _on_github(text: str) -> str | None:
    match = GITHUB.fullmatch(text)
    return f"https://github.com/{match[1]}" if match else None
