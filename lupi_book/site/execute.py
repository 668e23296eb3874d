"""Running one chapter: from its jupytext script, through papermill, to an executed notebook."""

import re
import textwrap
from pathlib import Path
from typing import Any

import jupytext
import papermill
from nbclient.exceptions import DeadKernelError
from nbformat.v4 import new_code_cell
from papermill.exceptions import PapermillExecutionError

from lupi.errors import LupiError


def execute(
    script: Path, notebook: Path, mode: str, device: str, first_cell: str
) -> dict[str, str]:
    """Write the executed `notebook`, and return what became of each study that it loaded."""
    chapter = jupytext.read(script)
    chapter.cells.insert(0, new_code_cell(first_cell, metadata={"tags": ["remove-cell"]}))
    try:
        executed = papermill.execute_notebook(
            chapter,
            notebook,
            parameters={"mode": mode, "device": device},
            progress_bar=mode == "full" and {"desc": f"  {script.stem}", "leave": False},
            request_save_on_cell_execute=False,
            # Jupyter interrupts a kernel to close it, and the kernel may log that as an error.
            extra_arguments=["--log-level=CRITICAL"],
        )
    except PapermillExecutionError as error:
        raise LupiError(_failure(script, notebook, error)) from error
    except DeadKernelError as error:
        raise LupiError(f"Chapter {script.name} failed: its Python process died.") from error
    _make_portable(executed, mode, device)
    jupytext.write(executed, notebook)
    return statuses(executed)


def _make_portable(notebook: Any, mode: str, device: str) -> None:
    """Leave one cell of parameters, since papermill's second would undo a reader's change."""
    notebook.cells = [
        cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.tags
    ]
    [parameters] = (cell for cell in notebook.cells if "parameters" in cell.metadata.tags)
    for name, value in {"mode": mode, "device": device}.items():
        parameters.source = re.sub(
            rf'^{name} = "\w+"', f'{name} = "{value}"', parameters.source, flags=re.MULTILINE
        )
    del notebook.metadata["papermill"]  # it names this machine's folders
    notebook.metadata["accelerator"] = "GPU"  # what Colab then starts


def statuses(notebook: Any) -> dict[str, str]:
    """Return what became of each study in a notebook, such as "rechecked"."""
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", ()))
    notes = (output.get("metadata", {}).get("lupi") for output in outputs)
    return {note["study"]: note["status"] for note in notes if note}


def _failure(script: Path, notebook: Path, error: PapermillExecutionError) -> str:
    text, first_line = script.read_text(encoding="utf-8"), "?"
    if (position := text.find(error.source)) >= 0:
        first_line = str(text.count("\n", 0, position) + 1)
    traceback = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(error.traceback))
    return (
        f"Chapter {script.name} failed in the cell at line {first_line}:\n\n"
        f"{textwrap.indent(error.source, '    ')}\n\n{traceback}\n\n"
        f"The notebook up to that cell is {notebook}."
    )
