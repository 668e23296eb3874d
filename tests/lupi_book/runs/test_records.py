"""The records are current, and the regression run notices a broken method.

That the sound code passes it is shown by the chapters, in test_book.py.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lupi import read_result
from lupi.evaluation.placebos import PLACEBOS
from lupi_book.contents import STUDIES, load_study
from lupi_book.runs.recheck import DisagreementError, recheck, require_current
from lupi_book.runs.results import Result
from lupi_book.runs.study import Check
from tests.breakages.catalogue import BREAKAGES, NOTICED_BY
from tests.breakages.detectors import Recheck


@pytest.fixture(params=STUDIES)
def study(request):
    return load_study(request.param)


def test_the_record_is_current_and_whole(study):
    record = read_result(study.name)
    require_current(study, record)
    cells = study.cells(study.settings)
    rows_per_cell = record.table.groupby(list(cells[0])).size()
    assert len(rows_per_cell) == len(cells)
    setting = [axis for axis in cells[0] if axis != "seed"]
    sizes = rows_per_cell.groupby(setting).nunique() if setting else rows_per_cell.nunique()
    assert np.all(sizes == 1)
    assert not any(record.table.duplicated(list(check.keys)).any() for check in study.checks)


def test_the_record_names_unedited_commits(study):
    """One each, but for a run that was resumed after a mend; the speed page says which cells."""
    commits = {where["commit"] for where in read_result(study.name).provenance["environments"]}
    assert len(commits) <= (2 if study.name == "natural-tables" else 1) and commits
    assert all(re.fullmatch("[0-9a-f]{40}", commit) for commit in commits)


def test_each_stored_arm_is_one_method_and_what_it_is_given(study):
    record = read_result(study.name)
    assert set(record.arms.index) == set(record.table["arm"])
    assert set(record.arms["given"]) <= {"z", "none", *PLACEBOS}
    assert not record.arms.duplicated().any()


def test_changed_settings_make_it_stale(study):
    changed = replace(study, settings=study.settings.override({"seeds": 7}))
    with pytest.raises(DisagreementError, match="stale: seeds changed"):
        require_current(changed, read_result(study.name))


@pytest.mark.parametrize(
    ("name", "breakage"),
    [
        (first.study, broken)
        for first, names in NOTICED_BY.items()
        if isinstance(first, Recheck) and first.check == 0
        for broken in names[: 1 if first.slow else 2]
    ],
)
@pytest.mark.slow
def test_a_broken_method_fails_the_regression_run(name, breakage, needs, monkeypatch):
    study = load_study(name)
    needs(study.files(study.settings))
    BREAKAGES[breakage](monkeypatch)
    with pytest.raises(DisagreementError, match="differ from the record"):
        recheck(study, read_result(name), "cpu")


def recheck_rows(fresh, recorded, **options):
    """Re-check a made-up study that has one check for each list of rows in `fresh`."""
    study = load_study("oracle-slacks")
    checks = [
        Check(
            {"sizes": [50], "signals": [1], "seeds": 1, "dimension": 2 + index},
            ("arm",),
            ("a", "b"),
            **options,
        )
        for index in range(len(fresh))
    ]
    made = replace(
        study,
        checks=checks,
        run=lambda settings, *_: table(fresh[settings.dimension - 2]).to_dict("records"),
    )
    return recheck(made, Result(table(recorded), read_result(study.name).provenance), "cpu")


def table(rows):
    return pd.DataFrame(rows, columns=["arm", "a", "b"])


def test_the_checks_must_meet_every_arm_between_them():
    one, two, three = ("one", 1, 1), ("two", 2, 2), ("three", 3, 3)
    with pytest.raises(DisagreementError, match="arms that no check repeats: three, two"):
        recheck_rows([[one]], [one, two, three])
    agreement = recheck_rows([[one, two], [one, ("three", 3.003, 3)]], [one, two, three])
    assert agreement == (3, pytest.approx(0.001))


@pytest.mark.parametrize(
    ("fresh", "recorded", "worst"),
    [
        (("one", 1, 1.003), ("one", 1, 1), "0.003 in b: arm=one"),
        (("one", 1, np.nan), ("one", 1, 1), "inf in b"),
        (("one", 1, 1), ("one", 1, np.nan), "inf in b"),
        (("one", np.nan, np.nan), ("one", np.nan, np.nan), "inf in a"),
        (("one", 1, "harm"), ("one", 1, "transfer"), "inf in b"),
        (("new", 1, 1), ("one", 1, 1), "inf in a: arm=new"),
    ],
)
def test_what_is_no_agreement(fresh, recorded, worst):
    with pytest.raises(DisagreementError, match=f"1 of 1 .* by {worst}"):
        recheck_rows([[fresh]], [recorded])


@pytest.mark.parametrize("b", [np.nan, "transfer"])
def test_an_arm_may_lack_a_column_or_hold_text(b):
    assert recheck_rows([[("one", 1, b)]], [("one", 1, b)]) == (1, 0)


def test_a_value_near_zero_is_compared_on_its_columns_scale():
    recorded = [("one", 1, 0.001)]
    assert recheck_rows([[("one", 1, 0.002)]], recorded, scales={"b": 1}) == (1, 0.001)
    with pytest.raises(DisagreementError, match="by 1 in b"):
        recheck_rows([[("one", 1, 0.002)]], recorded, scales={"a": 1})
