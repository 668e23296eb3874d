import json
import subprocess
import sys
from dataclasses import replace

import pytest

from lupi import read_result
from lupi.cli import main
from lupi_book.claims.claim import Judgement
from lupi_book.claims.scoreboard import claims_of
from lupi_book.claims.verdicts import Verdict
from lupi_book.contents import CHAPTERS

BY_ID = {claim.id: claim for chapter in CHAPTERS for claim in claims_of(chapter)}


@pytest.mark.slow
def test_the_scoreboard_prints_as_json_and_as_text(capsys):
    assert main(["claims", "--json"]) == 0
    entries = json.loads(capsys.readouterr().out)
    assert [entry["id"] for entry in entries] == list(BY_ID)
    assert main(["claims"]) == 0
    text = capsys.readouterr().out
    for entry in entries:
        assert all(entry[key] for key in ("source", "quote", "statement", "published", "measured"))
        assert f"{Verdict(entry['verdict']).upper():14}{entry['id']} " in text


def test_only_the_authors_setting_can_refute():
    claim = replace(BY_ID["table1"], judge=lambda table: Judgement(Verdict.REFUTED, "far off"))
    assert claim.judged(None) == ("refuted", "far off")
    verdict, measured = replace(claim, departure="Our data.").judged(None)
    assert verdict == "inconclusive" and measured.startswith("far off. The rule is not met")
    met = replace(
        claim, judge=lambda table: Judgement(Verdict.REPRODUCED, "close"), departure="Ours."
    )
    assert met.judged(None) == ("reproduced", "close")


def test_only_an_effect_that_is_the_authors_can_be_explained():
    claim = replace(BY_ID["table1"], judge=lambda table: Judgement(Verdict.EXPLAINED, "a placebo"))
    elsewhere = replace(claim, departure="Our data.")
    assert claim.judged(None).verdict == "explained"
    assert elsewhere.judged(None).verdict == "inconclusive"
    assert replace(elsewhere, gives_their_figures=True).judged(None).verdict == "explained"


def test_repeat_buyers_is_not_judged_before_it_has_been_run():
    claim = BY_ID["table2-repeat-buyers"]
    assert claim.judged(read_result(claim.study).table).verdict == "not run"


@pytest.mark.parametrize(
    "code",
    [
        "import lupi; lupi.DistillationClassifier",
        "import lupi; lupi.SVMPlus().fit([[0], [1]], [0, 1], [0, 1]); lupi.MarginTransferSVM",
        "from lupi.cli import _parser; _parser().format_help()",
        "from lupi.cli import main; main(['claims'])",
    ],
)
@pytest.mark.slow
def test_torch_and_cvxpy_are_loaded_only_when_needed(code):
    check = f"{code}; import sys; sys.exit('torch' in sys.modules or 'cvxpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True).returncode == 0
