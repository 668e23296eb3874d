"""How often the audit says "transfer": where z is useless, and where it helps."""

from collections.abc import Sequence
from typing import get_args

from pydantic import PositiveInt

from lupi.auditing.run import audit
from lupi.replication.data import audit_cases
from lupi.replication.runs.settings import ListOf, Settings
from lupi.replication.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi.seeds import stream

KEYS = ("case", "seed", "arm")
GAINS = ("effect", "low", "over_placebo_low")


class AuditErrorSettings(Settings):
    """Each seed of each case is another table."""

    cases: ListOf[audit_cases.Case] = get_args(audit_cases.Case)
    seeds: PositiveInt = 34  # the fewest that give 200 tables with a useless z


def run(settings: AuditErrorSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    rows = []
    for cell in batch:
        (x, z, y), options = audit_cases.draw(cell["case"], stream(cell_name(cell), "data"))
        result = audit(x, y, z, seed=cell["seed"], n_jobs=1, **options)
        for method, row in result.table.iterrows():
            kept = row[["verdict", "score", *GAINS]]
            rows.append({**cell, "arm": method, "overall": result.verdict, **kept})
    return rows


STUDY = Study(
    name="audit-errors",
    settings=AuditErrorSettings(),
    cells=lambda settings: grid(case=settings.cases, seed=range(settings.seeds)),
    run=run,
    batch_cells=1,
    checks=[
        Check(
            overrides={"cases": ["method-alone"], "seeds": 1},
            keys=KEYS,
            columns=("overall", "verdict", "score", *GAINS),
        ),
        # Only classes bring in the SVMs, and only a real z tells a method from its placebos.
        Check(
            overrides={"cases": ["clean-labels"], "seeds": 1},
            keys=KEYS,
            columns=("overall", "score", *GAINS),
            # An AUC moves in steps, which are large beside a gain near 0.
            scales=dict.fromkeys(GAINS, 1),
        ),
    ],
)
