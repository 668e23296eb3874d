"""The decision in the user's own words and units, with the step that follows from it."""

from dataclasses import asdict
from typing import Any

import numpy as np

from lupi.auditing.decision import Decision
from lupi.auditing.names import GIVEN, label
from lupi.auditing.outlook import KEPT, MAX_WORTH, Outlook, lacks_unlabelled
from lupi.auditing.problem import Problem
from lupi.auditing.rule import SKIP, UNDECIDED, USE
from lupi.evaluation.evidence import typeset
from lupi.evaluation.gains import digits
from lupi.evaluation.placebos import NONE, Arm

HEADLINE_LETTERS = 60  # for the names of z's columns


def advice(
    problem: Problem, metric: str, decision: Decision, outlook: Outlook, model: Arm
) -> dict[str, Any]:
    gain, unlabelled = decision.gain, outlook.gain_from_unlabelled
    reason = [
        _gain(metric, decision),
        _in_units(problem, metric, decision),
        _weight(decision),
        _worth(problem, decision, outlook),
    ]
    steps = [_step(problem, decision, outlook, model), _more_rows(problem, decision, outlook)]
    return {
        "reason": " ".join(filter(None, reason)),
        "next_step": " ".join(filter(None, steps)),
        "rival": label(decision.rival),
        "without_z": decision.paired.mean(decision.rival),
        "gain": gain.mean,
        "low": gain.low,
        "high": gain.high,
        **outlook._asdict(),
        "gain_from_unlabelled": unlabelled and asdict(unlabelled),
    }


def headline(result: dict[str, Any]) -> str:
    z = result["setup"]["z"]
    named = max(1, sum(np.cumsum([len(name) + 2 for name in z]) <= HEADLINE_LETTERS))
    *first, last = z if len(z) <= named + 1 else [*z[:named], f"{len(z) - named} more columns"]
    listed = f"{', '.join(first)} and {last}" if first else last
    is_open = result["advice"]["low"] <= result["setup"]["margin"] < result["advice"]["high"]
    return {
        USE: f"{'Probably worth' if is_open else 'Worth'} it: train with {listed}.",
        SKIP: f"{'Probably not' if is_open else 'Not'} worth it: train without {listed}.",
        UNDECIDED: f"These rows cannot tell whether to train with {listed}.",
    }[result["decision"]]


def _gain(metric: str, decision: Decision) -> str:
    spec, gain = digits(decision.rule.margin), decision.gain
    before = decision.paired.mean(decision.rival)
    mean, low, high = (typeset(value, f"+{spec}") for value in (gain.mean, gain.low, gain.high))
    return (
        f"With these columns (z) in training, expect {metric} {typeset(before + gain.mean, spec)}, "
        f"against {typeset(before, spec)} for the best model without them: a gain of {mean} "
        f"(95% interval {low} to {high})."
    )


def _in_units(problem: Problem, metric: str, decision: Decision) -> str:
    if decision.choice == SKIP or metric not in ("AUC", "R²"):
        return ""
    scores = decision.paired.mean(decision.rival) + np.array([0, decision.gain.mean])
    if metric == "AUC":
        return (
            f"Of 1,000 pairs of cases that differ in {problem.target.name}, the model then ranks "
            f"{1000 * scores[1]:.0f} correctly, in place of {1000 * scores[0]:.0f}."
        )
    before, after = np.sqrt(np.nanvar(problem.data.y) * (1 - scores).clip(0))
    spec = f",.{max(0, 2 - int(np.log10(before or 1) // 1))}f"
    return (
        f"The typical error in {problem.target.name} is then {after:{spec}}, in place of "
        f"{before:{spec}}."
    )


def _weight(decision: Decision) -> str:
    """Say how far the evidence goes."""
    least = f"{decision.rule.margin:g}, the least that is worth having"
    if decision.choice == USE:
        return "" if decision.gain.low > 0 else "The gain is not proven, but z is the better bet."
    if (given := decision.closest.rival.given) != NONE:
        return f"But a placebo in place of z, {GIVEN[given]}, brings much or all of that."
    if decision.ignored_z:
        return "On every fold, z told too little about the target to be used at all."
    if decision.choice == UNDECIDED:
        return f"These rows leave open whether it is above {least}."
    if decision.gain.high > decision.rule.margin:
        return f"It could still be above {least}, but skipping z is the better bet."
    return f"The interval ends below {least}."


def _worth(problem: Problem, decision: Decision, outlook: Outlook) -> str:
    if decision.choice == SKIP or decision.gain.mean <= 0:
        return ""
    worth = outlook.worth_in_labels
    if worth is None or worth >= 0.95 * MAX_WORTH * len(problem.labelled):
        return "Labels added too little in a trial to say how many would gain as much without z."
    return f"To gain as much without z would take roughly {worth:,} more labelled rows."


def _step(problem: Problem, decision: Decision, outlook: Outlook, model: Arm) -> str:
    if decision.choice == USE:
        return "Use the audit's model, and keep recording these columns for training only."
    if decision.choice == SKIP and model.given != NONE:
        return (
            "Read the verdict before you drop these columns. The decision speaks of the Privileged "
            f"estimator alone, but {label(model)} does gain from them, and is the audit's model."
        )
    if decision.choice == SKIP:
        return "Use the audit's model. On rows like these, the columns are unlikely to pay."
    if outlook.labels_to_settle is None:
        return "Use the audit's model. No likely number of labels would settle it."
    new = " from new groups" if problem.data.groups is not None else ""
    return (
        f"Collect about {outlook.labels_to_settle:,} more labelled rows{new}, with these columns, "
        "and audit again. Until then, the audit's model is the best guess."
    )


def _more_rows(problem: Problem, decision: Decision, outlook: Outlook) -> str:
    if not lacks_unlabelled(problem) or decision.is_first_look:
        return ""
    rows = "Rows that have these columns and no label"
    if (trial := outlook.gain_from_unlabelled) is None:
        return f"{rows} are unlikely to change that."
    spec, more = digits(decision.rule.margin), round((1 / KEPT - 1) * len(problem.labelled))
    seen = f"With {1 - KEPT:.0%} of your labels hidden, the gain was {trial:+{spec}}."
    if trial.mean <= decision.rule.margin:
        return f"{rows} would probably bring little. {seen}"
    effect = "add to the gain" if decision.choice == USE else "make them pay"
    return f"{rows} could {effect}. {seen} Some {more:,} such rows should bring a part of that."
