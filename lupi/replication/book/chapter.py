"""A chapter's link to its studies: getting a table, and saying on the page where it came from."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from IPython.display import Markdown, display

from lupi.errors import DataUnavailableError, LupiError
from lupi.replication.book.text import plain
from lupi.replication.claims import scoreboard
from lupi.replication.runs.batches import check_device
from lupi.replication.runs.recheck import recheck
from lupi.replication.runs.results import USER_RESULTS, read_result, result_paths
from lupi.replication.runs.runner import run_study
from lupi.replication.studies import load_study


@dataclass(frozen=True)
class Chapter:
    """The chapter called `name`, with its two papermill parameters."""

    name: str
    mode: str
    device: str

    def __post_init__(self) -> None:
        if self.mode not in ("check", "full"):
            raise LupiError(f"mode must be 'check' or 'full', got {self.mode!r}.")
        check_device(self.device)

    @property
    def folder(self) -> Path | None:
        return USER_RESULTS if self.mode == "full" else None

    def load(self, name: str) -> pd.DataFrame:
        """Return a study's table: its record after a re-check, or in full mode the reader's own."""
        study = load_study(name)
        if self.folder:
            # A finished study is kept, so that an interrupted chapter or book resumes.
            kept = all(path.exists() for path in result_paths(name, self.folder))
            result = run_study(study, study.settings, self.folder, device=self.device)
            status, rows = "computed", f"All {len(result.table):,} rows of `{name}`"
            note = f"**Computed afresh.** {rows} are your own."
            if kept:
                status = "kept"
                note = (
                    f"**From your earlier run.** {rows} were in `{self.folder}`, finished on "
                    f"{result.provenance['finished']}. Delete them there to compute them again."
                )
        else:
            result = read_result(name)
            record = f"The record of `{name}` has {len(result.table):,} rows."
            try:
                runs, difference = recheck(study, result, self.device)
            except DataUnavailableError as error:
                status = "unchecked"
                note = f"**Not re-checked.** {record} They are shown as stored, because "
                note += plain(error.reason) + ". `lupi data` says where to put the file."
            else:
                status = "rechecked"
                tolerance = max(check.tolerance for check in study.checks)
                note = (
                    f"**Re-checked.** {record} {runs} of them, from every arm, were computed again "
                    f"for this page. They differ from the stored ones by {difference:.0e} at most "
                    f"(relative; more than {tolerance:g} would fail the chapter)."
                )
        # The build reads the metadata, to report what was checked.
        display(Markdown(f"> {note}"), metadata={"lupi": {"study": name, "status": status}})
        return result.table

    def verdicts(self) -> Markdown:
        """Return this chapter's claims, each with its verdict and the rule behind it."""
        blocks = [
            f"**{entry['verdict'].capitalize()}.** {entry['statement']} "
            f"({entry['source']}; `{entry['id']}`)\n\n"
            f"- In the source's words: “{plain(entry['quote'])}”\n"
            f"- Published: {entry['published']}.\n"
            f"- Measured: {entry['measured']}.\n"
            f"- Rule: {entry['rule']}"
            + (entry["departure"] and f"\n- Not the authors' setting: {entry['departure']}")
            for entry in scoreboard(self.folder, self.name)
        ]
        return Markdown("\n\n".join(blocks))
