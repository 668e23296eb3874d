"""Scoring the audit's arms on its folds, and fitting the model that it returns."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from lupi.arrays import Array
from lupi.auditing.columns import as_frame
from lupi.auditing.fitting import judging
from lupi.auditing.fitting.calibrating import with_fair_probabilities
from lupi.auditing.fitting.judging import TEACHERS, Answers, Fits, Tested, scores_of
from lupi.auditing.fitting.plan import is_the_callers
from lupi.auditing.models import Deployed, Seen
from lupi.auditing.names import SPLIT_TARGET, label
from lupi.auditing.preparing.problem import Problem
from lupi.datasets.dataset import Dataset
from lupi.errors import InputError
from lupi.evaluation.calling import repeatable
from lupi.evaluation.fitting import ArmFitter
from lupi.evaluation.parallel import in_parallel
from lupi.evaluation.placebos import NONE, PLACEBOS, Arm
from lupi.evaluation.plan import Plan
from lupi.evaluation.splits import Fold
from lupi.seeds import stream

Change = Callable[[Problem], Problem]
AS_GIVEN = " To give it the columns as they are, set encode=False."


class FoldRows(NamedTuple):
    """One fold's rows. `asked` are its test rows and judges, and `kept` its other training rows."""

    train: Problem
    test: Problem | None = None
    asked: Problem | None = None
    kept: Array | None = None


@dataclass(frozen=True)
class FoldScorer:
    """It remembers its fits, and gathers `notes` on the arms that warned."""

    problem: Problem
    plan: Plan
    seed: int
    jobs: int
    progress: bool
    notes: list[str] = field(default_factory=list)
    _known: list[tuple[Sequence[Fold], Any, dict[Arm, list[Tested]]]] = field(default_factory=list)

    def score(self, folds: Sequence[Fold], arms: list[Arm], title: str) -> pd.DataFrame:
        """Return the scores on the labelled rows, by fold and arm."""
        return scores_of(self.fits(folds, arms, title))

    def judged(
        self, folds: Sequence[Fold], arms: list[Arm], more: Fits | None = None
    ) -> pd.DataFrame | None:
        """Return scores from the unlabelled rows too, if they can judge. `more` is a trial's."""
        if not (judges := self.judges(folds)):
            return None
        fits = {**self.fits(folds, arms + TEACHERS, "teachers"), **(more or {})}
        with warnings.catch_warnings(action="ignore"), repeatable(self.seed):
            return judging.judged(self.problem, self.plan.metric.score, folds, judges, fits)

    def judges(self, folds: Sequence[Fold]) -> Any:
        return self._memory(folds)[0]

    def fits(self, folds: Sequence[Fold], arms: list[Arm], title: str) -> Fits:
        """No arm is fitted twice to the same list of folds."""
        known = self._memory(folds)[1]
        new = self.trial(folds, [arm for arm in dict.fromkeys(arms) if arm not in known], title)
        for arm, fit in new.items():
            said = [each.scored.warning for each in fit if each.scored.warning]
            if said and arm.given not in PLACEBOS and arm not in TEACHERS:
                count = f"{len(said)} of {len(folds)} folds"
                self.notes.append(f"On {count}, {label(arm)} warned: {said[0]}")
        known |= new
        return {arm: known[arm] for arm in arms}

    def trial(
        self, folds: Sequence[Fold], arms: list[Arm], title: str, change: Change | None = None
    ) -> dict[Arm, list[Tested]]:
        """Fit the arms anew, after any change to each fold's training rows."""
        done = self.on_folds(folds, partial(_tested, arms), title, change) if arms else []
        return {arm: [fold[arm] for fold in done] for arm in arms}

    def on_folds(
        self,
        folds: Sequence[Fold],
        task: Callable[[FoldRows, Plan, int], Any],
        title: str,
        change: Change | None = None,
    ) -> list[Any]:
        """Return what the task makes of each fold's rows, the plan and the fold's seed."""
        whole, judges = self.problem, self.judges(folds)

        def rows(at: int, fold: Fold) -> FoldRows:
            train = (change or (lambda same: same))(whole.trained_on(fold))
            if not judges:
                return FoldRows(train, whole.take(fold.test))
            kept = np.flatnonzero(~np.isin(fold.train, judges[at]))
            asked = whole.take(np.r_[fold.test, judges[at]])
            return FoldRows(train, whole.take(fold.test), asked, kept)

        tasks = (
            delayed(task)(rows(at, f), self.plan, self._seed(at)) for at, f in enumerate(folds)
        )
        shown = title if self.progress else None
        return list(in_parallel(tasks, len(folds), self.jobs, "fold", shown))

    def deployed(self, arm: Arm, description: str) -> Deployed:
        """Fit to all rows in a worker, which has the memory for it already."""
        problem, target = self.problem, self.problem.target
        fitter = fitter_for(arm, FoldRows(problem), self.plan, self._seed("all"))
        [(estimator, encoder)] = Parallel(self.jobs)([delayed(final_fit)(fitter, arm)])
        x = as_frame(fitter.rows.X, "X")
        days = x.select_dtypes("number").columns.intersection(list(problem.dates))  # always new
        return Deployed(
            estimator,
            target.classes,
            encoder,
            x.iloc[:0].copy(),
            problem.width,
            problem.source,
            target.name,
            description,
            Seen.of(x.drop(columns=days)),
        )

    def _memory(self, folds: Sequence[Fold]) -> tuple[Any, dict[Arm, list[Tested]]]:
        if not any(seen is folds for seen, *_ in self._known):
            self._known.append((folds, judging.choose_judges(self.problem, folds, self.seed), {}))
        return next((judges, fits) for seen, judges, fits in self._known if seen is folds)

    def _seed(self, fold: object) -> int:
        return int(stream(self.seed, f"fold {fold}").integers(2**31))


def fitter_for(arm: Arm, rows: FoldRows, plan: Plan, seed: int) -> ArmFitter:
    """Our models get the columns in a fixed order. A caller's may know them by their positions."""
    train, test = _data(arm, rows.train, plan), _data(arm, rows.test, plan) if rows.test else None
    ordered = plan if is_the_callers(arm, plan) else replace(plan, order=rows.train.order)
    return ArmFitter(train, ordered, seed, test, rows.train.copies)


def final_fit(fitter: ArmFitter, arm: Arm) -> tuple[Any, Any]:
    """Return the model and its encoder. Its warnings on the folds are already in the notes."""
    with warnings.catch_warnings(action="ignore"):
        return with_fair_probabilities(fitter.fit(arm), fitter, arm), fitter.x_encoder(arm)


def _data(arm: Arm, rows: Problem, plan: Plan) -> Dataset:
    return rows.as_given if is_the_callers(arm, plan) and not plan.encode else rows.data


def _tested(arms: list[Arm], rows: FoldRows, plan: Plan, seed: int) -> dict[Arm, Tested]:
    fitters: dict[bool, ArmFitter] = {}  # whose arms share an encoding and a tuning
    found = {}
    for arm in arms:
        if (is_theirs := is_the_callers(arm, plan)) not in fitters:
            fitters[is_theirs] = fitter_for(arm, rows, plan, seed)
        fitter, is_decisive = fitters[is_theirs], arm.method == SPLIT_TARGET
        try:
            model, scored = fitter.tested(arm, rows.kept if is_decisive else None)
            answers = None
            if rows.asked and (is_decisive or (arm.method in plan.ordinary and arm.given == NONE)):
                with warnings.catch_warnings(action="ignore"), repeatable(seed):
                    answers = Answers.of(model, fitter.asked(arm, _data(arm, rows.asked, plan)))
        except (ValueError, TypeError, AttributeError, KeyError, IndexError) as error:
            hint = AS_GIVEN * (is_theirs and plan.encode and "column" in str(error).lower())
            raise InputError(f"The audit cannot use {label(arm)}. {error}{hint}") from error
        found[arm] = Tested(scored, answers)
    return found
