"""The audit as HTML. The template escapes every value, so a column's name stays text."""

import base64
import io
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from lupi.auditing.figure import draw
from lupi.auditing.names import GIVEN, label
from lupi.auditing.summary import basis, shown_table
from lupi.auditing.words import HEADLINES
from lupi.evaluation.gains import digits
from lupi.evaluation.placebos import PLACEBOS, Arm


def render(result: dict[str, Any], whole_page: bool) -> str:
    picture = io.BytesIO()
    draw(result, Figure()).savefig(picture, format="png", dpi=130, facecolor="white")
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
        headline=HEADLINES[result["verdict"]],
        digits=digits(result["setup"]["margin"]),
        basis=basis(result),
        methods=shown_table(result),
        scores=sorted(scores, key=lambda pair: -pair[1]),
        picture=base64.b64encode(picture.getvalue()).decode(),
    )
