"""The course of an audit, from a table that has been read to the result."""

import sys
from dataclasses import dataclass
from typing import Any

import pandas as pd
from joblib import cpu_count

from lupi.auditing import method_table, verdict
from lupi.auditing.advice import advice
from lupi.auditing.decision import WITH_Z, compared, decide, takes_a_first_look
from lupi.auditing.folds import outer_folds
from lupi.auditing.names import GIVEN, cautions, label, spelled
from lupi.auditing.outlook import outlook
from lupi.auditing.plan import choose_plan
from lupi.auditing.problem import Problem
from lupi.auditing.result import AuditResult
from lupi.auditing.rule import SKIP, Rule
from lupi.auditing.scoring import FoldScorer
from lupi.auditing.z_columns import z_columns
from lupi.errors import InputError
from lupi.evaluation.gains import MIN_TO_RULE_OUT, PairedScores, check_margin
from lupi.evaluation.parallel import check_seed_and_jobs
from lupi.evaluation.placebos import NONE, Arm
from lupi.evaluation.splits import mean_labels, overlap, tested_rows

# Each process holds its own copy of a fold, and of PyTorch.
MAX_DEFAULT_JOBS = 4


@dataclass(frozen=True, kw_only=True)
class Options:
    """Those arguments of `lupi.audit` that do not say how to read the table."""

    methods: Any = None
    model: Any = None
    metric: Any = None
    margin: float | None = None
    cv: Any = None
    tune: bool = False
    learning_curve: bool = False
    quick: bool = False
    z_columns: bool = False
    seed: int = 0
    n_jobs: int | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        check_margin(self.margin)
        check_seed_and_jobs(self.seed, self.n_jobs)
        if self.quick and (self.methods is not None or self.learning_curve):
            raise InputError(
                "A quick audit makes the decision alone, with no methods and no learning curve. "
                "Ask for one or the other."
            )


def examine(problem: Problem, options: Options) -> AuditResult:
    seed, jobs = int(options.seed), options.n_jobs or min(cpu_count(), MAX_DEFAULT_JOBS)
    plan, left_out = choose_plan(
        problem, options.methods, options.model, options.metric, options.tune, options.quick
    )
    folds, dropped = outer_folds(problem, options.cv, seed)
    tested = len(tested_rows(folds))
    notes = [*problem.notes, *left_out, *dropped, *_limits(problem, tested)]
    if options.progress:
        print(*(f"Note: {note}\n" for note in notes), sep="", end="", file=sys.stderr)

    scorer = FoldScorer(problem, plan, seed, jobs, options.progress)
    margin = plan.metric.margin if options.margin is None else float(options.margin)
    rule = Rule(margin, margin or plan.metric.margin, tested >= MIN_TO_RULE_OUT)
    arms = [] if options.quick else method_table.arms(plan)
    if not takes_a_first_look(scorer, folds):  # in one pass, the arms share a fold's tuning
        scorer.score(folds, list(dict.fromkeys(compared(plan) + arms)), "folds")
    decision = decide(scorer, folds, rule)
    if decision.is_first_look:
        notes.append(_first_look(problem, round(mean_labels(problem.data, decision.folds))))
    scores, table = decision.paired.scores, method_table.NO_METHODS
    candidates = [WITH_Z] * (decision.choice != SKIP)
    if arms:
        tried = scorer.score(folds, arms, "methods")
        paired = PairedScores(tried, overlap(problem.data, folds), margin, rule.can_skip)
        table = method_table.judged(scorer, folds, paired, options.learning_curve)
        candidates += verdict.earned(paired)
        # Scores from fewer labels cannot stand beside the others.
        scores = (
            tried
            if decision.is_first_look
            else tried.join(scores.drop(columns=arms, errors="ignore"))
        )
    ordinary = [Arm(*arm) for arm in scores.columns if arm[1] == NONE]
    chosen = max(ordinary + candidates, key=lambda arm: scores[arm].mean())
    return AuditResult(
        decision=decision.choice,
        advice=advice(problem, plan.metric.name, decision, outlook(scorer, decision)),
        z_columns=z_columns(scorer, decision) if options.z_columns else None,
        **table._asdict(),
        scores=_by_fold(scores),
        model=scorer.deployed(chosen, _what_it_is(chosen, problem)),
        notes=[*map(str, notes), *scorer.notes],
        warnings=cautions(notes),
        setup={
            **_described(problem),
            "folds": len(folds),
            "metric": plan.metric.name,
            "margin": margin,
            "seed": seed,
            "model": label(chosen),
        },
    )


def _limits(problem: Problem, tested: int) -> list[str]:
    few = f"Only {tested} rows are tested, and ruling out a gain takes {MIN_TO_RULE_OUT}."
    drift = "In time order, a strong drift can leave the intervals too short."
    return [few] * (tested < MIN_TO_RULE_OUT) + [drift] * (problem.data.time is not None)


def _first_look(problem: Problem, labels: int) -> str:
    return (
        f"The decision's folds trained on {labels:,} of the {len(problem.labelled):,} labelled "
        "rows. They showed no gain worth having, and gains from z usually fade with more labels."
    )


def _by_fold(scores: pd.DataFrame) -> pd.DataFrame:
    named = scores.rename(columns=GIVEN, level=1).rename_axis(
        index="fold", columns=["model", "given"]
    )
    return named.melt(value_name="score", ignore_index=False).reset_index()


def _what_it_is(chosen: Arm, problem: Problem) -> str:
    return (
        f"The model of {problem.target.name!r} is {label(chosen)}, trained "
        f"{'without' if chosen.given == NONE else 'with'} z on {len(problem.labelled):,} labels."
    )


def _described(problem: Problem) -> dict[str, Any]:
    classes = problem.target.classes
    return {
        "task": problem.data.task,
        "target": problem.target.name,
        "classes": None if classes is None else list(map(spelled, classes)),
        "x": list(problem.data.X),
        "z": list(problem.data.Z),
        "columns": problem.read_as,
        "labelled_rows": len(problem.labelled),
        "unlabelled_rows": len(problem.data.y) - len(problem.labelled),
    }
