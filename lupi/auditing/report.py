"""The audit as HTML. The template escapes every value, so a column's name stays text."""

import base64
import io
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from lupi.auditing.advice import headline
from lupi.auditing.names import GIVEN, label
from lupi.auditing.summary import basis, shown_table, shown_z_columns
from lupi.auditing.words import ABOUT_THE_METHODS, HEADLINES
from lupi.evaluation.evidence import typeset
from lupi.evaluation.gains import digits
from lupi.evaluation.placebos import PLACEBOS, Arm


def render(result: dict[str, Any], whole_page: bool) -> str:
    given = {spelling: name for name, spelling in GIVEN.items()}
    scores = [
        (label(Arm(row["model"], given[row["given"]])), row["score"])
        for row in result["scores"]
        if given[row["given"]] not in PLACEBOS
    ]
    templates = Environment(
        loader=PackageLoader("lupi.auditing", "."), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        result=result,
        whole_page=whole_page,
        headline=result["decision"] and headline(result),
        scale=result["decision"] and _scale(result["advice"], result["setup"]["margin"]),
        z_columns=result["z_columns"] and shown_z_columns(result),
        about_the_methods=ABOUT_THE_METHODS,
        verdicts=HEADLINES,
        digits=digits(result["setup"]["margin"]),
        basis=basis(result),
        methods=shown_table(result),
        scores=sorted(scores, key=lambda pair: -pair[1]),
        picture=result["methods"] and _picture(result),
    )


def _scale(advice: dict[str, Any], margin: float) -> dict[str, Any]:
    """Return where the first picture has its marks, in hundredths of its width."""
    marks = {name: advice[name] for name in ("gain", "low", "high")} | {"zero": 0, "margin": margin}
    least, span = min(marks.values()), max(marks.values()) - min(marks.values()) or 1
    places = {name: round(12 + 76 * (mark - least) / span, 1) for name, mark in marks.items()}
    return places | {"label": typeset(advice["gain"], f"+{digits(margin)}")}


def _picture(result: dict[str, Any]) -> str:
    # A quick audit has no use for matplotlib, which takes a second to load.
    from matplotlib.figure import Figure

    from lupi.auditing.figure import draw

    picture = io.BytesIO()
    draw(result, Figure()).savefig(picture, format="png", dpi=130, facecolor="white")
    return base64.b64encode(picture.getvalue()).decode()
