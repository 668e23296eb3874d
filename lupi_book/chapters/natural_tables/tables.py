"""The benchmark's tables, and their draws of training and test rows."""

from dataclasses import replace
from functools import cache, cached_property
from typing import Literal, get_args

from lupi.datasets import registry
from lupi.datasets.dataset import REGRESSION
from lupi.evaluation.draws import TableDraws, prepared
from lupi.evaluation.splits import Fold

# The split target was designed on the first thirteen, and met the others only once it was frozen.
Seen = Literal[
    "bank", "shoppers", "student", "dropout", "star", "myocardial", "diabetes130", "support2",
    "actg175", "cleveland", "thyroid", "nhanes", "pbcseq",
]  # fmt: skip
HeldOut = Literal["turbine", "hotels", "nwtco", "maize", "ames"]
TableName = Literal[Seen, HeldOut]
SEEN, HELD_OUT, TABLES = map(get_args, (Seen, HeldOut, TableName))
QUANTITIES = ("student", "star", "actg175", "turbine", "maize", "ames")
REPEATS = 20
MOST_LABELS = 2000
SMALL = {"student": 519, "myocardial": 1360, "actg175": 1073, "cleveland": 736, "pbcseq": 232}


class BenchmarkDraws(TableDraws):
    """Those of `compare`, but folds of groups are not stratified: 70,000 groups take minutes."""

    @cached_property
    def folds(self) -> list[Fold]:
        data = self.data if self.data.groups is None else replace(self.data, task=REGRESSION)
        return TableDraws(data, self.repeats, None, self.seed).folds


def most_labels(table: str) -> int:
    """Return how many labels every fold can train on, without needing the table's file."""
    return SMALL.get(table, MOST_LABELS)


def draws(table: str, unlabelled: int, repeats: int = REPEATS, seed: int = 0) -> TableDraws:
    """Draw i has the same labelled and test rows whatever `unlabelled` and `repeats` are."""
    return _draws(table, unlabelled, max(repeats, REPEATS), seed)


@cache
def _draws(table: str, unlabelled: int, repeats: int, seed: int) -> TableDraws:
    if unlabelled:
        labelled = _draws(table, 0, repeats, seed)
        more = replace(labelled, unlabelled=unlabelled)
        vars(more)["folds"] = labelled.folds
        return more
    return BenchmarkDraws(prepared(registry.load(table)), repeats, 0, seed)
