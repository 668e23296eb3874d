"""Running a study into a folder, so that a killed run resumes with nothing lost or doubled.

Until the result is written, STUDY.partial holds the settings and one file for each finished batch.
"""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import pandas as pd
from tqdm import tqdm

from lupi.errors import LupiError, MissingLibraryError
from lupi.storage import read_json, write_json
from lupi_book.contents import records_of
from lupi_book.runs.batches import Batch, compute
from lupi_book.runs.data import require_data, sha256
from lupi_book.runs.lock import exclusive_lock
from lupi_book.runs.results import (
    Result,
    read_result,
    refuse_foreign_files,
    result_paths,
    write_result,
)
from lupi_book.runs.study import Cell, S, Study, by_name, cell_name


def run_study(
    study: Study[S],
    settings: S,
    folder: Path,
    *,
    device: str = "auto",
    jobs: int = 1,
    replace: bool = False,
) -> Result:
    """Compute the cells that `folder` lacks, and write and return the result.

    A finished result with these settings is returned as it is, and work with other settings is
    refused. With `replace`, both are discarded; unfinished work with these settings still resumes.
    """
    if lacking := [name for name in study.libraries(settings) if not find_spec(name)]:
        raise MissingLibraryError(" ".join(lacking))
    require_data(study.files(settings))
    partial = folder / f"{study.name}.partial"
    manifest = partial / "settings.json"
    with exclusive_lock(folder, study.name):
        if not manifest.exists():
            refuse_foreign_files(study.name, folder)
        if manifest.exists():
            if changes := _changes(settings, read_json(manifest)["settings"]):
                if not replace:
                    raise _conflict(f"an unfinished run of {study.name}", folder, changes)
                manifest.unlink()
        elif not replace and any(path.exists() for path in result_paths(study.name, folder)):
            result = read_result(study.name, folder)
            if changes := _changes(settings, result.provenance["settings"]):
                raise _conflict(f"a result of {study.name}", folder, changes)
            return result
        if not manifest.exists():
            _discard(partial)
            partial.mkdir(exist_ok=True)
            write_json(manifest, {"study": study.name, "settings": settings.model_dump()})

        cells = study.cells(settings)
        batches = _complete(study, settings, cells, partial, device, jobs)
        provenance = _provenance(
            study, settings, batches, is_record=folder == records_of(study.name)
        )
        write_result(study.name, folder, Result(_table(cells, batches), provenance))
        manifest.unlink()  # first, so that a kill during the clean-up leaves a finished run
        _discard(partial)
    return read_result(study.name, folder)


def _discard(partial: Path) -> None:
    """Remove the batches, and then the folder unless somebody has put more in it."""
    for path in [*partial.glob("batch-*.json"), *partial.glob(".*.draft")]:
        path.unlink()
    with suppress(OSError):
        partial.rmdir()


def _changes(settings: S, stored: dict[str, Any]) -> list[str]:
    # A setting that is newer than the stored run takes its default.
    return type(settings)().override(stored).changes_from(settings)


def _conflict(what: str, folder: Path, changes: list[str]) -> LupiError:
    return LupiError(
        f"{folder} holds {what} with other settings ({' '.join(changes)}). "
        "Use another folder, or discard it with `lupi run` and --replace."
    )


def _complete(
    study: Study[S], settings: S, cells: list[Cell], partial: Path, device: str, jobs: int
) -> list[Batch]:
    batches = [cast(Batch, read_json(path)) for path in sorted(partial.glob("batch-*.json"))]
    done = {cell_name(cell) for batch in batches for cell in batch["cells"]}
    missing = [cell for cell in cells if cell_name(cell) not in done]
    with tqdm(desc=study.name, total=len(cells), initial=len(done), unit="cell") as progress:
        for batch in compute(study, settings, missing, device, jobs):
            name = hashlib.sha256(cell_name(batch["cells"][0]).encode()).hexdigest()[:16]
            write_json(partial / f"batch-{name}.json", dict(batch))
            batches.append(batch)
            progress.update(len(batch["cells"]))
    return batches


def _table(cells: list[Cell], batches: Sequence[Batch]) -> pd.DataFrame:
    """Order the rows by the grid, however the batches were cut and whenever they finished."""
    position = {tuple(cell.values()): index for index, cell in enumerate(cells)}
    rows = [row for batch in batches for row in batch["rows"]]
    rows.sort(key=lambda row: position[tuple(row[axis] for axis in cells[0])])
    return pd.DataFrame(rows)


def _provenance(
    study: Study[S], settings: S, batches: Sequence[Batch], is_record: bool
) -> dict[str, Any]:
    options = [f"--set {change}" for change in settings.changes_from(study.settings)]
    environments = {repr(batch["environment"]): batch["environment"] for batch in batches}
    return {
        "study": study.name,
        "command": " ".join(["lupi run", study.name, *(["--record"] if is_record else options)]),
        "finished": datetime.now(UTC).date().isoformat(),
        "compute_seconds": round(sum(batch["seconds"] for batch in batches), 1),
        "settings": settings.model_dump(),
        "data": {name: sha256(file) for name, file in by_name(study.files(settings)).items()},
        "environments": list(environments.values()),
    }
