"""How often the audit's decision is right, judged on rows that it never saw.

An arm is the z that the table gets. Two are useless: shuffled z, and three random sums of x's
columns. The decision's own placebo is another shuffle, so either could win by luck.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal, get_args

import pandas as pd
from pydantic import Field, NonNegativeInt, PositiveInt

from lupi.auditing.deciding.decision import TWIN, WITH_Z, compared
from lupi.auditing.fitting.plan import choose_plan
from lupi.auditing.fitting.scoring import FoldScorer
from lupi.auditing.preparing.problem import read_problem
from lupi.auditing.run import audit
from lupi.datasets import registry
from lupi.datasets.dataset import Dataset
from lupi.encoding.encoder import Encoder
from lupi.errors import InputError
from lupi.evaluation.placebos import shuffled
from lupi.evaluation.splits import has_label
from lupi.seeds import stream
from lupi_book.chapters.own_data import decision_tasks
from lupi_book.runs.settings import ListOf, Settings
from lupi_book.runs.study import Cell, Check, Row, Study, cell_by_cell, cell_name, grid

Given = Literal["real-z", "shuffled-z", "z-from-x"]
REAL_Z, SHUFFLED_Z, Z_FROM_X = get_args(Given)
REFUSED = "refused"
# A draw may have hardly any rows of a rare class, or hardly any groups.
TOO_FEW = ("usable folds", "too few rows", "only one class", "cannot be split")
ADVICE = ("gain", "low", "high", "worth_in_labels", "labels_to_settle")
FEW_LABELS = 100


class DecisionSettings(Settings):
    """A seed is one table of about half the sorts, and two where gains are likeliest."""

    tasks: ListOf[decision_tasks.Task] = decision_tasks.TASKS
    labels: ListOf[Annotated[int, Field(ge=50, le=1500)]] = (50, 100, 300, 1000)
    unlabelled: ListOf[NonNegativeInt] = (0, 2000)
    arms: ListOf[Given] = get_args(Given)
    seeds: PositiveInt = 1


def _cells(settings: DecisionSettings) -> list[Cell]:
    kinds = grid(
        task=settings.tasks,
        labels=settings.labels,
        unlabelled=settings.unlabelled,
        arm=settings.arms,
    )
    counts = [settings.seeds * _tables(settings, kind) for kind in kinds]
    return [{**kind, "seed": s} for kind, n in zip(kinds, counts, strict=True) for s in range(n)]


def _tables(settings: DecisionSettings, kind: Cell) -> int:
    """Gains, true or false, mostly need unlabelled rows, so the tables are spent there.

    The other sorts take turns, like the squares of a chessboard of tasks and sizes.
    """
    task, is_few = kind["task"], kind["labels"] <= FEW_LABELS
    turn = (settings.tasks.index(task) + settings.labels.index(kind["labels"])) % 2
    is_late = task.endswith(decision_tasks.LATE)
    is_special = is_late or task.endswith(decision_tasks.RARE)
    if is_special and is_few:  # too few for any fold
        return 0
    if not kind["unlabelled"]:
        return int(kind["arm"] == REAL_Z and not turn and not is_late)
    if kind["arm"] == REAL_Z:
        return 2 if is_few or is_special else 1
    return int(turn == (kind["arm"] == Z_FROM_X))


def _judged(settings: DecisionSettings, cell: Cell) -> Iterator[Row]:
    rng = stream(cell_name(cell), "data")
    table, fresh = decision_tasks.draw(cell["task"], cell["labels"], cell["unlabelled"], rng)
    if cell["arm"] == SHUFFLED_Z:
        table = replace(table, Z=shuffled(table.X, table.Z, rng))
    elif cell["arm"] == Z_FROM_X:
        x = Encoder(table.X, "X").read(table.X).dense
        table = replace(
            table, Z=pd.DataFrame(x @ rng.standard_normal((x.shape[1], 3)), table.X.index)
        )
    how = {"task": table.task, "groups": table.groups, "time": table.time, "seed": cell["seed"]}
    try:
        result = audit(table.X, table.y, table.Z, quick=True, n_jobs=1, **how)
    except InputError as error:
        if not any(cause in str(error) for cause in TOO_FEW):
            raise
        yield {"decision": REFUSED}
        return
    assert result.advice and result.model_report
    trial = result.advice["gain_from_unlabelled"]
    figures = {name: result.advice[name] for name in ADVICE} | _truth(
        table, fresh, how, result.model
    )
    figures |= {f"score_{end}": result.model_report[end] for end in ("low", "high")}
    figures["gain_from_unlabelled"] = trial and trial["mean"]
    yield {
        "decision": result.decision,
        "unlabelled_rows": int((~has_label(table)).sum()),
        "judged": int(result.advice["judged_by_unlabelled"]),
        "fresh_rows": len(fresh.y),
        **{name: None if value is None else round(value, 6) for name, value in figures.items()},
    }


def _truth(table: Dataset, fresh: Dataset, how: dict[str, Any], model: Any) -> Row:
    """Fit every candidate as the audit fits the one it returns, and score it on the fresh rows."""
    problem = read_problem(table.X, table.y, table.Z, **how)
    plan, _ = choose_plan(problem, None, None, None, tune=False, quick=True)
    scorer = FoldScorer(problem, plan, how["seed"], jobs=1, progress=False)
    scores = {
        arm: plan.metric.score(scorer.deployed(arm, ""), fresh.X, fresh.y) for arm in compared(plan)
    }
    best, with_z = max(scores.values()), scores.pop(WITH_Z)
    return {
        "true_gain": with_z - max(scores.values()),
        "true_over_twin": with_z - scores[TWIN],
        "true_score": (score := plan.metric.score(model, fresh.X, fresh.y)),
        "regret": best - score,
    }


FIGURES = ("gain", "low", "high", "true_gain", "regret")
STUDY = Study(
    name="audit-decisions",
    settings=DecisionSettings(),
    cells=_cells,
    run=cell_by_cell(_judged),
    batch_cells=1,
    checks=[
        Check(
            overrides={"tasks": ["linear-time"], "labels": [300, 1000], "unlabelled": [2000]},
            keys=("task", "labels", "unlabelled", "arm", "seed"),
            columns=("decision", *FIGURES),
            scales=dict.fromkeys(FIGURES, 0.1),
        )
    ],
    files=lambda settings: registry.files(
        [table for task, table in decision_tasks.NATURAL.items() if task in settings.tasks]
    ),
)
