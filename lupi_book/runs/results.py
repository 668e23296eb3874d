"""A study's result on disk: STUDY.csv with its provenance in STUDY.json."""

import hashlib
import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from lupi.errors import LupiError, listed
from lupi.storage import read_json, replace_file, write_json
from lupi_book.contents import CHAPTER_OF, declared, records_of

USER_RESULTS = Path("lupi-results")


@dataclass(frozen=True)
class Result:
    """A study's table, one row a run, and how it was made."""

    table: pd.DataFrame
    provenance: dict[str, Any]

    @property
    def arms(self) -> pd.DataFrame:
        """The `method` and what it was `given`, indexed by the names in the table's `arm`."""
        study, names = self.provenance["study"], self.table["arm"].unique()
        known = declared(CHAPTER_OF[study], "arms", "ARMS").get(study, {})
        if unknown := [name for name in names if name not in known]:
            raise LupiError(f"The ARMS of {study} lack {listed(unknown)}.")
        return pd.DataFrame([known[name] for name in names], pd.Index(names, name="arm"))


def read_result(study: str, folder: str | os.PathLike[str] | None = None) -> Result:
    """Read what `lupi run STUDY --out FOLDER` wrote; without a folder, the package's record.

    The result has the study's `table`, its `provenance`, and `arms`, which says of each name in the
    table's column `arm` which method it is and what that was given.

    Examples
    --------
    >>> import lupi
    >>> record = lupi.read_result("synthetic")
    >>> record.provenance["settings"]["seeds"]
    100
    >>> lupi.read_result("svm-plus").arms.loc["plus_shuffled"].tolist()
    ['SVM+', 'shuffled']
    """
    table_path, provenance_path = result_paths(
        study, records_of(study) if folder is None else Path(folder)
    )
    if _is_half_replaced(table_path, provenance_path):
        provenance_path = _pending(provenance_path)
    for path in (table_path, provenance_path):
        if not path.is_file():
            raise LupiError(f"There is no finished result of {study!r}: {path} is missing.")
    provenance = read_json(provenance_path)
    content = table_path.read_bytes()
    if _digest(content) != provenance["table_sha256"]:
        raise LupiError(
            f"{table_path} has changed since lupi wrote it: its hash is not the one in "
            f"{provenance_path.name}. Run the study again, or read the file with pandas."
        )
    return Result(pd.read_csv(io.BytesIO(content)), provenance)


def write_result(study: str, folder: Path, result: Result) -> None:
    """Write the table to six significant digits, and the provenance, which holds its hash.

    Two files cannot be renamed at once, so the provenance first goes to a pending file, which
    `read_result` also looks for. A failure at any step leaves the last result or the new one.
    """
    table_path, provenance_path = result_paths(study, folder)
    content = result.table.to_csv(index=False, float_format="%.6g", lineterminator="\n").encode()
    pending = _pending(provenance_path)
    if _is_half_replaced(table_path, provenance_path):
        pending.replace(provenance_path)
    write_json(pending, {**result.provenance, "table_sha256": _digest(content)}, indent=2)
    replace_file(table_path, content)
    pending.replace(provenance_path)


def refuse_foreign_files(study: str, folder: Path) -> None:
    """Raise if a file has the name of the study's result, and lupi did not write it."""
    table_path, provenance_path = result_paths(study, folder)
    # Not parsed, since a damaged result is still ours to replace.
    if provenance_path.exists():
        if b'"table_sha256"' not in provenance_path.read_bytes():
            raise _foreign(provenance_path)
    elif table_path.exists() and not _is_half_replaced(table_path, provenance_path):
        raise _foreign(table_path)


def result_paths(study: str, folder: Path) -> tuple[Path, Path]:
    return folder / f"{study}.csv", folder / f"{study}.json"


def _foreign(path: Path) -> LupiError:
    return LupiError(f"{path} is not part of a result of lupi's. Move it, or use another folder.")


def _pending(provenance_path: Path) -> Path:
    return provenance_path.with_name(f".{provenance_path.name}.pending")


def _is_half_replaced(table_path: Path, provenance_path: Path) -> bool:
    pending = _pending(provenance_path)
    if not (pending.is_file() and table_path.is_file()):
        return False
    return bool(read_json(pending)["table_sha256"] == _digest(table_path.read_bytes()))


def _digest(content: bytes) -> str:
    # Git on Windows may rewrite line ends.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
