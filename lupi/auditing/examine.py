"""The course of an audit, from a table that has been read to the result."""

import sys
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from lupi.auditing import method_table, verdict, workers
from lupi.auditing.advice import advice
from lupi.auditing.decision import WITH_Z, Decision, compared, decide, takes_a_first_look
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
from lupi.evaluation.splits import Fold, mean_labels, tested_rows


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
    seed, jobs = int(options.seed), workers.count(options.n_jobs)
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
    scores, table = decision.paired.scores, method_table.NO_METHODS
    candidates, looked = [WITH_Z] * (decision.choice != SKIP), "The decision's"
    if arms:
        used, paired = _tried(scorer, arms, folds, decision, options)
        table = method_table.judged(scorer, used, paired, options.learning_curve)
        candidates += verdict.earned(paired)
        others = scores.drop(columns=arms, errors="ignore")
        # Scores from fewer labels cannot stand beside the others.
        scores = paired.scores.join(others) if used is decision.folds else paired.scores
        looked = "The" if used is decision.folds else looked
    if decision.is_first_look:
        notes.append(_first_look(looked, problem, round(mean_labels(problem.data, decision.folds))))
    chosen = verdict.to_deploy(scores, candidates)
    return AuditResult(
        decision=decision.choice,
        advice=advice(problem, plan.metric.name, decision, outlook(scorer, decision), chosen),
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


def _tried(
    scorer: FoldScorer, arms: list[Arm], folds: list[Fold], decision: Decision, options: Options
) -> tuple[list[Fold], PairedScores]:
    """Return the methods' folds and scores. Our own choice of them may stop at a first look too."""

    def on(folds: list[Fold]) -> PairedScores:
        scores = scorer.score(folds, arms, "methods")
        return replace(decision.paired, scores=scores, can_rule_out=decision.rule.can_skip)

    is_plain = all(given is None for given in (options.methods, options.model, options.cv))
    may_stop = decision.is_first_look and is_plain and not options.learning_curve
    if may_stop and verdict.overall(first := on(decision.folds)) == "no_gain":
        return decision.folds, first
    return folds, on(folds)


def _limits(problem: Problem, tested: int) -> list[str]:
    few = f"Only {tested} rows are tested, and ruling out a gain takes {MIN_TO_RULE_OUT}."
    drift = "In time order, a strong drift can leave the intervals too short."
    return [few] * (tested < MIN_TO_RULE_OUT) + [drift] * (problem.data.time is not None)


def _first_look(whose: str, problem: Problem, labels: int) -> str:
    return (
        f"{whose} folds trained on {labels:,} of the {len(problem.labelled):,} labelled "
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
