"""A comparison's finished scores on disk: a file for each draw, and in it a score for each arm.

Both are named by fingerprints, so runs with other settings can share a folder.
"""

from collections.abc import Mapping
from pathlib import Path

from lupi.errors import LupiError
from lupi.evaluation.fitting import Scored
from lupi.storage import read_json, write_json


def read_scores(folder: Path, key: str) -> dict[str, Scored]:
    """Return the finished scores under `key`, by their arms' fingerprints."""
    if not (path := _path(folder, key)).exists():
        return {}
    try:
        return {arm: Scored(*values) for arm, values in read_json(path)["scores"].items()}
    except (KeyError, TypeError) as error:
        raise LupiError(f"{path} is damaged, or lupi did not write it.") from error


def write_scores(folder: Path, key: str, scores: Mapping[str, Scored]) -> None:
    write_json(_path(folder, key), {"scores": scores})


def _path(folder: Path, key: str) -> Path:
    return folder / f"scores-{key}.json"
