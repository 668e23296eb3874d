"""How often the audit says "transfer": where z is useless, and where it helps."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, get_args

import pandas as pd
from pydantic import Field, PositiveInt

from lupi.arrays import Array
from lupi.auditing.deciding.method_table import method_arms
from lupi.auditing.deciding.verdict import overall
from lupi.auditing.fitting.folds import outer_folds
from lupi.auditing.fitting.plan import choose_plan
from lupi.auditing.fitting.scoring import FoldScorer
from lupi.auditing.preparing.problem import read_problem
from lupi.datasets.dataset import CLASSIFICATION, Dataset
from lupi.errors import LupiError
from lupi.evaluation.gains import MIN_TO_RULE_OUT, PairedScores
from lupi.evaluation.splits import cross_validation, overlap, tested_rows
from lupi.methods.registry import METHODS
from lupi.seeds import stream
from lupi_book.chapters.own_data import audit_cases
from lupi_book.runs.settings import Fraction, ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_by_cell, cell_name, grid
from lupi_book.shared.quality import with_quality

KEYS = ("case", "seed", "arm")
GAINS = ("effect", "low", "over_placebo_low")
Method = Literal["distillation-z", "distillation-xz", "tram", "svm-plus", "margin-transfer"]


class AuditErrorSettings(Settings):
    """Each seed of each case is another table.

    Without `rows`, each case has its own number of labelled rows. Without `methods` or `repeats`
    (of the five folds), the audit chooses them. A regression leaves out the SVMs.
    """

    cases: ListOf[audit_cases.Case] = get_args(audit_cases.Case)
    seeds: PositiveInt = 34  # the fewest that give 200 tables with a useless z
    rows: Annotated[int, Field(ge=50, le=audit_cases.CANCER_ROWS)] | None = None
    z_quality: Fraction = 1.0
    methods: ListOf[Method] | None = None
    repeats: PositiveInt | None = None


def _arms(settings: AuditErrorSettings, cell: Cell) -> Iterator[Row]:
    table, options = audit_cases.draw(cell["case"], stream(cell_name(cell), "data"), settings.rows)
    x, z, y = with_quality(table, settings.z_quality, cell)
    if settings.methods:
        options["methods"] = _suited(settings.methods, table, cell["case"])
    if settings.repeats:
        options["cv"] = list(cross_validation(table, None, settings.repeats, cell["seed"]))
    # With names, the columns keep their order.
    x, z = pd.DataFrame(x).add_prefix("x"), pd.DataFrame(z).add_prefix("z")
    paired = method_scores(x, y, z, cell["seed"], **options)
    for method, row in paired.table().set_index("method").iterrows():
        yield {"arm": method, "overall": overall(paired), **row[["verdict", "score", *GAINS]]}


def method_scores(
    x: Any, y: Array, z: Any, seed: int, methods: Any = None, model: Any = None, cv: Any = None
) -> PairedScores:
    """Fit the arms on which the audit's verdicts rest, and none of those for its other answers."""
    problem = read_problem(x, y, z, "auto", None, None, seed, None)
    plan, _ = choose_plan(problem, methods, model, metric=None, tune=False)
    folds, _ = outer_folds(problem, cv, seed)
    scores = FoldScorer(problem, plan, seed, 1, False).score(folds, method_arms(plan), "methods")
    can_rule_out = len(tested_rows(folds)) >= MIN_TO_RULE_OUT
    return PairedScores(scores, overlap(problem.data, folds), plan.metric.margin, can_rule_out)


def _suited(methods: Sequence[str], table: Dataset, case: str) -> list[str]:
    suited = [name for name in methods if table.task == CLASSIFICATION or METHODS[name].regressor]
    if not suited:
        raise LupiError(f"The case {case} is a regression, and needs a method that is no SVM.")
    return suited


STUDY = Study(
    name="audit-errors",
    settings=AuditErrorSettings(),
    cells=lambda settings: grid(case=settings.cases, seed=range(settings.seeds)),
    run=cell_by_cell(_arms),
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
    libraries=lambda settings: ["torch"] * (not settings.methods or "tram" in settings.methods),
)
