"""A file lock, so that two processes do not run one study or build in the same folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lupi.errors import LupiError


@contextmanager
def exclusive_lock(folder: Path, name: str) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / f".{name}.lock", timeout=0):
            yield
    except Timeout as error:
        raise LupiError(f"Another process is running {name} in {folder}.") from error
