"""Every rule is met by a made-up record in which its claim is true, and fails where it is false.

A rule that can say `explained` gets a third record, in which the effect has another cause.
"""

from functools import cache

import pytest

from lupi import read_result
from lupi_book.claims.scoreboard import claims_of
from lupi_book.contents import CHAPTERS
from tests.lupi_book.declared import from_every_chapter
from tests.lupi_book.made_up_records import is_possible

BY_ID = {claim.id: claim for chapter in CHAPTERS for claim in claims_of(chapter)}


MADE_UP = from_every_chapter("MADE_UP")
VERDICTS = ("reproduced", "refuted", "explained")


@cache
def record(study):
    return read_result(study).table


@pytest.mark.parametrize("name", BY_ID)
def test_a_rule_has_a_made_up_record_for_each_verdict_that_it_names(name):
    assert len(MADE_UP[name]) == 2 + ("Explained" in BY_ID[name].rule)


@pytest.mark.parametrize(
    ("name", "verdict"),
    [(name, verdict) for name, records in MADE_UP.items() for verdict in VERDICTS[: len(records)]],
)
@pytest.mark.slow
def test_a_made_up_record_gets_its_verdict(name, verdict):
    claim = BY_ID[name]
    table = record(claim.study).copy()
    for change in MADE_UP[name][VERDICTS.index(verdict)]:
        change(table)
    assert is_possible(table, record(claim.study))
    finding = claim.judge(table)
    assert finding.verdict == verdict, finding.measured
