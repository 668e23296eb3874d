"""The decision in the user's own words and units, with the step that follows from it."""

from dataclasses import asdict
from typing import Any

import numpy as np

from lupi.auditing.decision import Decision
from lupi.auditing.names import GIVEN, label
from lupi.auditing.outlook import MAX_WORTH, Outlook, lacks_unlabelled
from lupi.auditing.problem import Problem
from lupi.auditing.rule import SKIP, UNDECIDED, USE
from lupi.evaluation.evidence import typeset
from lupi.evaluation.gains import digits
from lupi.evaluation.placebos import NONE

MAX_NAMED = 3


def advice(problem: Problem, metric: str, decision: Decision, outlook: Outlook) -> dict[str, Any]:
    gain, unlabelled = decision.gain, outlook.gain_from_unlabelled
    reason = [_gain(problem, metric, decision), *_weight(decision), *_worth(problem, outlook)]
    return {
        "reason": " ".join(reason),
        "next_step": " ".join(
            [_step(problem, decision, outlook), *_more_rows(problem, decision, outlook)]
        ),
        "rival": label(decision.rival),
        "without_z": decision.paired.mean(decision.rival),
        "gain": gain.mean,
        "low": gain.low,
        "high": gain.high,
        **outlook._asdict(),
        "gain_from_unlabelled": unlabelled and asdict(unlabelled),
    }


def headline(decision: str, z: list[str]) -> str:
    names = [*z[:MAX_NAMED], *[f"{len(z) - MAX_NAMED} more columns"] * (len(z) > MAX_NAMED + 1)]
    *first, last = z if len(z) <= MAX_NAMED + 1 else names
    listed = f"{', '.join(first)} and {last}" if first else last
    return {
        USE: f"Train with {listed}.",
        SKIP: f"Train without {listed}.",
        UNDECIDED: f"These rows cannot tell whether to train with {listed}.",
    }[decision]


def _gain(problem: Problem, metric: str, decision: Decision) -> str:
    spec, gain, target = digits(decision.rule.margin), decision.gain, problem.target.name
    before = decision.paired.mean(decision.rival)
    after, meaning = before + gain.mean, ""
    if metric == "AUC":
        pairs = f"of 100 pairs of cases that differ in {target}"
        meaning = f" That is {100 * after:.1f} in place of {100 * before:.1f} {pairs} put in the right order."
    elif metric == "R²":
        old, new = np.sqrt(
            np.nanvar(problem.data.y) * np.clip(1 - np.array([before, after]), 0, None)
        )
        shown = f",.{max(0, 2 - int(np.log10(old or 1) // 1))}f"
        meaning = (
            f" That is a typical error in {target} of {new:{shown}} in place of {old:{shown}}."
        )
    low, high = (typeset(end, f"+{spec}") for end in (gain.low, gain.high))
    return (
        f"Trained with these columns (z), a model should score {typeset(after, spec)} in {metric}, "
        f"against {typeset(before, spec)} for the best one without them: a gain of "
        f"{typeset(gain.mean, f'+{spec}')} (95% interval {low} to {high})."
        f"{meaning * (decision.choice != SKIP)}"
    )


def _weight(decision: Decision) -> list[str]:
    """Say how far the evidence goes."""
    margin, closest = f"{decision.rule.margin:g}", decision.closest.rival
    if decision.choice == USE:
        is_proven = decision.gain.low > 0
        return [] if is_proven else ["The gain is not proven, but using z is the better bet."]
    if closest.given != NONE:
        return [f"But a placebo, {GIVEN[closest.given]} in place of z, does nearly as well."]
    if decision.choice == UNDECIDED:
        return [f"It may well be above or below {margin}, the least that is worth having."]
    if decision.ignored_z:
        return [f"On every fold, z told too little about the target to be used at all."]
    return [f"It is unlikely to be much above {margin}, the least that is worth having."]


def _worth(problem: Problem, outlook: Outlook) -> list[str]:
    if (worth := outlook.worth_in_labels) is None:
        return []
    if worth >= 0.95 * MAX_WORTH * len(problem.labelled):
        return ["More labels alone would hardly buy as much."]
    return [f"Without z, it would take roughly {worth:,} more labelled rows to gain as much."]


def _step(problem: Problem, decision: Decision, outlook: Outlook) -> str:
    if decision.choice == USE:
        return "Keep recording z for the training rows, and use the audit's model, which predicts without it."
    if decision.choice == SKIP:
        return "Use the audit's model. With rows like these, z is not worth collecting for it."
    if outlook.labels_to_settle is None:
        return "Use the audit's model. No likely number of labels would settle it."
    new = ", from new groups" if problem.data.groups is not None else ""
    return (
        f"About {outlook.labels_to_settle:,} more labelled rows with z{new} should settle it, if the "
        "gain stays as it is. Until then, use the audit's model, which is the best guess."
    )


def _more_rows(problem: Problem, decision: Decision, outlook: Outlook) -> list[str]:
    if not lacks_unlabelled(problem) or decision.is_first_look:
        return []
    rows = "Rows that have z and no label"
    if (trial := outlook.gain_from_unlabelled) is None:
        return [f"{rows} would not change that."] if decision.choice == SKIP else []
    spec, more = digits(decision.rule.margin), 3 * len(problem.labelled)
    seen = f"with three in four of your labels hidden, z gained {trial:+{spec}}"
    if trial.mean <= decision.rule.margin:
        return [f"{rows} would probably bring little: {seen}."]
    return [
        f"{rows} could help: {seen}. Collecting some {more:,} such rows should bring a part of that."
    ]
