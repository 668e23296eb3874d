"""Folding the exercises' solutions. One starts at `#### Solution`, and ends at the next heading."""

from copy import deepcopy
from typing import Any

from nbformat.v4 import new_markdown_cell

HEADING = "#### Solution"


def starts_solution(cell: Any) -> bool:
    return bool(cell.cell_type == "markdown" and cell.source.partition("\n")[0] == HEADING)


def fold_for_the_page(notebook: Any) -> Any:
    """Return a copy with each solution's cells inside a <details>."""
    notebook, cells, is_open = deepcopy(notebook), [], False
    for cell in notebook.cells:
        if is_open and cell.cell_type == "markdown" and cell.source.startswith("#"):
            cells.append(new_markdown_cell("</details>"))
            is_open = False
        if starts_solution(cell):
            opening = '<details class="solution"><summary>Solution</summary>\n'
            cell.source, is_open = cell.source.replace(HEADING, opening, 1), True
        cells.append(cell)
    notebook.cells = [*cells, *[new_markdown_cell("</details>")] * is_open]
    return notebook


def fold_for_notebooks(notebook: Any) -> None:
    """Give each solution's heading a cell of its own, which JupyterLab and Colab show collapsed."""
    cells, headings = [], []
    for cell in notebook.cells:
        if starts_solution(cell):
            heading = new_markdown_cell(HEADING)
            heading.metadata.update({"jp-MarkdownHeadingCollapsed": True, "id": heading.id})
            headings.append(heading.id)
            cells.append(heading)
            cell.source = cell.source.removeprefix(HEADING).strip()
        if cell.source:
            cells.append(cell)
    notebook.cells = cells
    notebook.metadata["colab"] = {"collapsed_sections": headings}
