"""Noticing rows that are of one case, such as a patient's visits, by the columns they share."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lupi.arrays import Array
from lupi.auditing.names import Caution
from lupi.auditing.preparing.target import Target
from lupi.errors import listed, quoted
from lupi.grouping import sums_by
from lupi.seeds import stream

# Some rows are each compared with all others. That takes at most this many comparisons of cells.
PROBES, MAX_COMPARISONS, MAX_COLUMNS = (20, 200), 2e8, 20
# Columns name a case if at least this share of the rows repeats another in all of them, and
# shuffling each column leaves at most this share of those repeats.
MIN_REPEATED, MAX_BY_CHANCE = 0.1, 0.25
MIN_CASES, MAX_ROWS_OF_ID, USUALLY = 20, 20, 0.9
# The squared steps of a smooth column, over those that it would take in a random order.
MAX_ROUGHNESS = 0.1
# The correlation of two rows' targets within a case. A lone column of numbers needs more of it.
MIN_LIKENESS, MIN_LIKENESS_BY_NUMBER = 0.15, 0.5


class Cases(NamedTuple):
    """`codes` has one for each row. `is_named` says that one of the `columns` is the cases' id."""

    codes: Array
    columns: list[str]
    is_named: bool


def find_cases(x: pd.DataFrame, target: Target, copies: Array | None, seed: int) -> Cases | None:
    """Return them if rows share values far beyond chance, and then share their target too."""
    is_first = True if copies is None else ~pd.Series(copies).duplicated().to_numpy()
    rows, rng = np.flatnonzero(~np.isnan(target.values) & is_first), stream(seed, "cases")
    ranks = pd.DataFrame({name: pd.factorize(c, sort=True)[0] + 1 for name, c in x.items()})
    known = ranks.iloc[rows].loc[:, lambda table: table.nunique().between(2, len(rows) - 2)]
    shared = _shared(known, rng) if known.shape[1] else []
    if not shared:
        return None
    y, lead = target.columns(rows), shared[0]
    shared = [lead, *(name for name in shared[1:] if not _follows(known[name], known[lead]))]
    enough = _enough(known[shared], rng)
    # Numbers that others go with may be a height, and alone they may be a record's number.
    may_be_id = x[lead].dtype == "category" or not enough
    if may_be_id and len(rows) <= MAX_ROWS_OF_ID * known[lead].nunique():
        least = MIN_LIKENESS if x[lead].dtype == "category" else MIN_LIKENESS_BY_NUMBER
        if _are_alike(known[[lead]], y, least):
            return Cases(_codes(ranks[[lead]]), [lead], is_named=True)
    if enough and _are_alike(known[enough], y, MIN_LIKENESS):
        return Cases(_codes(ranks[enough]), shared, is_named=False)
    return None


def caution(cases: Cases, target: Target, are_kept_apart: bool) -> Caution:
    found = (
        f"Rows that share {listed(cases.columns)} have much the same {quoted(target.name)}, as "
        "one patient's visits would."
    )
    give = "as the groups, with --groups, or `groups` in Python"
    if are_kept_apart:
        return Caution(
            f"{found} So the audit tests only on rows that share them with none it trained on. "
            f"That may split a case, so if a column names the cases, give it {give}."
        )
    column = quoted(cases.columns[0]) if cases.is_named else "the column that names them"
    return Caution(f"{found} For new cases the scores are then too high: give {column} {give}.")


def _shared(ranks: pd.DataFrame, rng: np.random.Generator) -> list[str]:
    """Return the columns in which rows usually equal their closest match, the most telling first.

    A match in a rare value counts for more. Rows that match poorly may be alone in their case.
    """
    codes = np.ascontiguousarray(ranks.to_numpy(np.int32).T)
    rarity = np.array([-np.log(np.bincount(c)[c] / len(c)) for c in codes], np.float32)
    count, matches = int(np.clip(MAX_COMPARISONS / codes.size, *PROBES)), []
    for row in rng.permutation(len(ranks))[:count]:
        is_equal = codes == codes[:, [row]]
        is_equal[:, row] = False
        surprise = rarity[:, row] @ is_equal
        matches.append((surprise.max(), is_equal[:, surprise.argmax()].copy()))
    best = sorted(matches, key=lambda match: -match[0])[: len(matches) // 3]
    is_shared = np.mean([is_equal for _, is_equal in best], axis=0) >= USUALLY
    order = np.argsort(-rarity.mean(axis=1), kind="stable")
    return [ranks.columns[at] for at in order if is_shared[at]][:MAX_COLUMNS]


def _enough(ranks: pd.DataFrame, rng: np.random.Generator) -> list[str]:
    """Return the first columns that tell the cases apart. A later one might split a case."""
    shuffled = ranks.apply(rng.permutation)
    for count in range(2, ranks.shape[1] + 1):
        found, by_chance = (_pairs(table.iloc[:, :count]) for table in (ranks, shuffled))
        if by_chance <= MAX_BY_CHANCE * found:
            return list(ranks.columns[:count])
    return []


def _follows(column: pd.Series, lead: pd.Series) -> bool:
    """Whether it changes smoothly with the lead, as a year of birth does with an age."""
    by_lead = column.groupby(lead).first().to_numpy(float)
    return bool(np.mean(np.diff(by_lead) ** 2) < MAX_ROUGHNESS * 2 * by_lead.var())


def _are_alike(ranks: pd.DataFrame, y: Array, least: float) -> bool:
    """Whether y differs less within a case than from the next one, once a trend is taken out."""
    codes = np.unique(ranks.to_numpy(), axis=0, return_inverse=True)[1].ravel()
    sizes = np.bincount(codes)
    if len(sizes) < MIN_CASES or len(sizes) > (1 - MIN_REPEATED) * len(codes):
        return False
    design = np.column_stack([np.ones(len(y)), ranks])
    left = y - design @ np.linalg.lstsq(design, y)[0]
    means = sums_by(codes, left) / sizes[:, None]
    squares = np.bincount(codes, ((left - means[codes]) ** 2).sum(axis=1))
    within, spreads = 2 * squares.sum() / (len(y) - len(sizes)), squares / sizes
    between = np.mean((np.diff(means, axis=0) ** 2).sum(axis=1) + spreads[1:] + spreads[:-1])
    by_chance = 4 / np.sqrt(len(y) - len(sizes))
    return bool(within < (1 - max(least, by_chance)) * between)


def _pairs(ranks: pd.DataFrame) -> int:
    sizes = np.bincount(_codes(ranks))
    return int(sizes @ (sizes - 1) // 2)


def _codes(ranks: pd.DataFrame) -> Array:
    return pd.factorize(pd.util.hash_pandas_object(ranks, index=False))[0]
