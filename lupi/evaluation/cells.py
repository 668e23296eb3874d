"""The work of a comparison: a cell is one draw of one data set, with all its arms."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from lupi.datasets.dataset import CLASSIFICATION
from lupi.encoding.encoder import FEW_LEVELS
from lupi.encoding.kinds import LABELS, kind_of
from lupi.errors import LupiError
from lupi.evaluation.calling import names_groups, receiver_of_z, takes_unlabelled
from lupi.evaluation.draws import Draws
from lupi.evaluation.evidence import Interval
from lupi.evaluation.fingerprint import fingerprint
from lupi.evaluation.fitting import ArmFitter, Scored
from lupi.evaluation.gains import MIN_TO_RULE_OUT, PairedScores, columns
from lupi.evaluation.placebos import NONE, PLACEBOS, REAL, Arm
from lupi.evaluation.plan import BEST_ORDINARY, Plan
from lupi.methods.registry import METHODS
from lupi.seeds import stream
from lupi.storage import read_json, write_json

ORDINARY = Arm(BEST_ORDINARY, NONE)
# Each arm's score, or the error that its fit raised.
Outcomes = dict[Arm, Scored | str]


@dataclass(frozen=True)
class DatasetRun:
    """All that is to be fitted to one data set."""

    name: str
    draws: Draws
    sizes: list[int]
    plan: Plan
    seed: int
    scoring: Any

    @cached_property
    def arms(self) -> list[Arm]:
        arms = [arm for method in self.plan.methods for arm in self.plan.arms_of(method)]
        return [*arms, ORDINARY] if self.plan.ordinary else arms

    @cached_property
    def data_fingerprint(self) -> str:
        return fingerprint([self.draws.identity, self.scoring])

    @cached_property
    def arm_fingerprints(self) -> dict[Arm, str]:
        plan, ours = self.plan, [placebo.make for placebo in PLACEBOS.values()]
        placebos = {p.name: p.label if p.make in ours else (p.label, p.make) for p in plan.placebos}

        def of(arm: Arm) -> str:
            models = list(plan.ordinary.values()) if arm == ORDINARY else plan.estimator(arm)
            given = placebos.get(arm.given, arm.given)
            return fingerprint([models, given, plan.encode, *self._revisions(arm)])

        return {arm: of(arm) for arm in self.arms}

    def _revisions(self, arm: Arm) -> list[Any]:
        """Name what format 1 first fitted otherwise, so that its scores do not pass for today's."""
        data, found = self.draws.data, ["many labels"] * self._has_many_labels
        if arm == ORDINARY:
            return found
        kind = self.plan.kind_of(arm, data.task == CLASSIFICATION)
        if revision := getattr(receiver_of_z(kind)[0], "revision", None):
            return [revision]
        return found + ["groups"] * (names_groups(kind) and data.groups is not None)

    @cached_property
    def _has_many_labels(self) -> bool:
        frames = [t for t in (self.draws.data.X, self.draws.data.Z) if isinstance(t, pd.DataFrame)]
        every = (column for frame in frames for _, column in frame.items())
        return any(kind_of(c) == LABELS and c.nunique() > FEW_LEVELS for c in every)

    def takes_unlabelled(self, method: str) -> bool:
        estimator = self.plan.methods[method]
        if isinstance(estimator, str):
            return METHODS[estimator].takes_unlabelled
        return takes_unlabelled(estimator)

    def table(self, fits: pd.DataFrame, size: int) -> pd.DataFrame:
        """Return a row for each method, from the `fits` of all data sets."""
        scores = fits.loc[(fits["dataset"] == self.name) & (fits["size"] == size), "score"]
        by_repeat = pd.DataFrame(
            scores.to_numpy().reshape(-1, len(self.arms)),
            columns=pd.MultiIndex.from_tuples(self.arms),
        )
        paired = PairedScores(
            by_repeat.set_axis(self.draws.test_sets),
            self.draws.overlap(size),
            self.plan.metric.margin,
            self.draws.tested_rows >= MIN_TO_RULE_OUT,
        )

        def more(method: str) -> dict[str, Any]:
            lead = Interval(math.nan, math.nan, math.nan)
            if self.plan.ordinary:
                lead = paired.contrast(Arm(method, REAL), ORDINARY, len(self.plan.methods)).gain
            return {
                **columns("over_ordinary", lead),
                "repeats": len(by_repeat[self.plan.arms_of(method)].dropna()),
                "unlabelled": self.draws.unlabelled_rows(size) * self.takes_unlabelled(method),
                "metric": self.plan.metric.name,
                "margin": paired.margin,
            }

        keys = pd.DataFrame({"dataset": self.name, "size": size} for _ in self.plan.methods)
        return pd.concat([keys, paired.table(), pd.DataFrame(map(more, self.plan.methods))], axis=1)


@dataclass
class Cell:
    run: DatasetRun
    size: int
    repeat: int
    outcomes: Outcomes = field(default_factory=dict)
    # What the folder holds for this draw, by arm's fingerprint. It may be other methods' too.
    stored: dict[str, Scored] = field(default_factory=dict)

    @property
    def missing(self) -> list[Arm]:
        return [arm for arm in self.run.arms if arm not in self.outcomes]

    def fitter(self) -> ArmFitter:
        train, test = self.run.draws.draw(self.size, self.repeat)
        seed = int(stream(self.run.seed, f"fit {self.repeat}").integers(2**31))
        return ArmFitter(train, self.run.plan, seed, test)

    def read(self, folder: Path) -> None:
        if (path := self._file(folder)).exists():
            try:
                self.stored = {key: Scored(*v) for key, v in read_json(path)["scores"].items()}
            except (KeyError, TypeError) as error:
                raise LupiError(f"{path} is damaged, or lupi did not write it.") from error
        keys = self.run.arm_fingerprints.items()
        self.outcomes = {arm: self.stored[key] for arm, key in keys if key in self.stored}

    def write(self, folder: Path) -> None:
        """A failed fit is not stored, so the next call tries it again."""
        keys = self.run.arm_fingerprints
        scored = {keys[arm]: s for arm, s in self.outcomes.items() if isinstance(s, Scored)}
        write_json(self._file(folder), {"scores": self.stored | scored})

    def rows(self) -> Iterator[dict[str, Any]]:
        cell = {"dataset": self.run.name, "size": self.size, "repeat": self.repeat}
        for arm in self.run.arms:
            outcome = self.outcomes[arm]
            scored, error = (
                (Scored(math.nan), outcome) if isinstance(outcome, str) else (outcome, "")
            )
            yield {**cell, **arm._asdict(), **scored._asdict(), "error": error}

    def _file(self, folder: Path) -> Path:
        """Files and scores are named by fingerprints, so runs of other settings can share it."""
        return folder / f"scores-{self.run.data_fingerprint}-{self.size}-{self.repeat}.json"


def score_arms(fitter: ArmFitter, arms: list[Arm]) -> Outcomes:
    outcomes: Outcomes = {}
    for arm in arms:
        try:
            outcomes[arm] = fitter.score(arm)
        except Exception as error:  # a caller's estimator may raise anything
            outcomes[arm] = f"{type(error).__name__}: {error}"
    return outcomes
