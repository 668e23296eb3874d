"""The audit as HTML. The templates escape every value, so a column's name stays text."""

import base64
import io
from collections.abc import Callable, Collection
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from lupi.auditing.deciding.answers import ABOUT_THE_METHODS, HEADLINES
from lupi.auditing.names import GIVEN, label
from lupi.auditing.report import write_up
from lupi.auditing.report.advice import headline
from lupi.auditing.report.summary import basis, shown_table, shown_z_columns
from lupi.encoding.cells import for_shell
from lupi.errors import quoted
from lupi.evaluation.evidence import typeset
from lupi.evaluation.gains import digits
from lupi.evaluation.placebos import PLACEBOS, Arm


def render(result: dict[str, Any], whole_page: bool, table: Any = None, saved: Any = None) -> str:
    given = {spelling: name for name, spelling in GIVEN.items()}
    scores = [
        (label(Arm(row["model"], given[row["given"]])), row["score"])
        for row in result["scores"]
        if given[row["given"]] not in PLACEBOS
    ]
    templates = Environment(
        loader=PackageLoader("lupi.auditing.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
    )
    templates.filters |= {"typeset": typeset, "quoted": quoted, "figure": _figure, "share": _share}
    return templates.get_template("report.html").render(
        result=result,
        whole_page=whole_page,
        table=table,
        saved=saved,
        command=saved and f"lupi predict {for_shell(saved)} new.csv --out scored.csv",
        headline=result["decision"] and headline(result),
        z_columns=result["z_columns"] and shown_z_columns(result),
        about_the_methods=ABOUT_THE_METHODS,
        verdicts=HEADLINES,
        digits=digits(result["setup"]["margin"]),
        basis=basis(result),
        methods=shown_table(result),
        scores=sorted(scores, key=lambda pair: -pair[1]),
        picture=result["methods"] and _picture(result),
        write_up=write_up,
        axis=_axis,
    )


def _axis(values: Collection[float], start: float, end: float) -> Callable[[float], float]:
    """Return what places a value, so that the least of these is at `start`."""
    least, span = min(values), max(values) - min(values) or 1
    return lambda value: round(start + (end - start) * (value - least) / span, 1)


def _figure(value: float) -> str:
    return typeset(value, ",.0f" if abs(value) >= 100 else ".3g")


def _share(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:.1%}" if 0.995 <= value < 1 else f"{float(f'{100 * value:.2g}'):g}%"


def _picture(result: dict[str, Any]) -> str:
    # A quick audit has no use for matplotlib, which takes a second to load.
    from matplotlib.figure import Figure

    from lupi.auditing.report.figure import draw

    picture = io.BytesIO()
    draw(result, Figure()).savefig(picture, format="png", dpi=130, facecolor="white")
    return base64.b64encode(picture.getvalue()).decode()
