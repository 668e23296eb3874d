"""Scoring the audit's arms on its folds, and fitting the model that it returns."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from joblib import Parallel, delayed

from lupi.auditing.models import Deployed
from lupi.auditing.names import label
from lupi.auditing.problem import Problem
from lupi.datasets.dataset import Dataset
from lupi.errors import InputError
from lupi.evaluation.fitting import Scored, Training
from lupi.evaluation.parallel import in_parallel
from lupi.evaluation.placebos import PLACEBOS, Arm
from lupi.evaluation.plan import Plan
from lupi.evaluation.splits import Fold
from lupi.seeds import stream


@dataclass(frozen=True)
class FoldScorer:
    problem: Problem
    plan: Plan
    seed: int
    jobs: int
    progress: bool

    def score(
        self, folds: Sequence[Fold], arms: list[Arm], title: str
    ) -> tuple[pd.DataFrame, list[str]]:
        """Return the scores by fold and arm, and a note on each arm that warned."""
        whole = self.problem
        tasks = (
            delayed(_score_fold)(self._training(whole.take(train), at, whole.data.take(test)), arms)
            for at, (train, test) in enumerate(folds)
        )
        done = list(
            in_parallel(tasks, len(folds), self.jobs, "fold", title if self.progress else None)
        )
        notes = [
            f"On {len(said)} of {len(folds)} folds, {label(arm)} warned: {said[0]}"
            for arm in arms
            if arm.given not in PLACEBOS
            and (said := [fold[arm].warning for fold in done if fold[arm].warning])
        ]
        scores = [[fold[arm].score for arm in arms] for fold in done]
        return pd.DataFrame(scores, columns=pd.MultiIndex.from_tuples(arms)), notes

    def deployed(self, arm: Arm) -> Deployed:
        """Fit to all rows in a worker, which has the memory for it already."""
        problem = self.problem
        task = delayed(_fit_quietly)(self._training(problem, "all"), arm)
        [(estimator, encoder)] = Parallel(self.jobs)([task])
        template, classes = problem.data.X.iloc[:0].copy(), problem.target.classes
        return Deployed(estimator, classes, encoder, template, problem.width, problem.source)

    def _training(self, rows: Problem, fold: object, test: Dataset | None = None) -> Training:
        seed = int(stream(self.seed, f"fold {fold}").integers(2**31))
        return Training(rows.data, self.plan, seed, test, rows.copies)


def _score_fold(training: Training, arms: list[Arm]) -> dict[Arm, Scored]:
    scored = {}
    for arm in arms:
        try:
            scored[arm] = training.score(arm)
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"The audit cannot use {label(arm)}. {error}") from error
    return scored


def _fit_quietly(training: Training, arm: Arm) -> tuple[object, object]:
    """Return the model and its encoder. Its warnings on the folds are already in the notes."""
    with warnings.catch_warnings(action="ignore"):
        return training.fit(arm), training.x_encoder
