"""`lupi audit`. How files are read is tested in test_reading.py."""

import io
import json
import sys
from dataclasses import fields
from inspect import signature

import numpy as np
import pandas as pd
import pytest

import lupi
from lupi.auditing.examine import Options
from lupi.cli import _parser, main

pytestmark = pytest.mark.usefixtures("few_trees")
ROLES = ["--target", "ill", "--privileged", "biopsy"]
QUICK = ["--methods", "distillation-z", "--folds", "3", "--jobs", "1", "--time", "day"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(120, 3)).round(2), columns=["dose", "größe", "biopsy"])
    ill = np.where(rows.sum(axis=1) + rng.normal(size=120) > 0, "yes", "no")
    days = pd.date_range("2024-01-01", periods=120)
    return rows.assign(ward=rng.choice(["east", "west"], 120), day=days, ill=ill)


@pytest.fixture
def clean(table, tmp_path):
    table.to_csv(tmp_path / "clean.csv", index=False)
    return tmp_path / "clean.csv"


def audited(capsys, path, *flags):
    assert main(["audit", str(path), *ROLES, *QUICK, "--json", *flags]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.slow
def test_the_command_gives_the_functions_result(table, clean, capsys):
    before, report = clean.read_bytes(), clean.with_suffix(".html")
    printed = audited(capsys, clean, "--seed", "3", "--report", str(report))
    result = lupi.audit(
        table[["dose", "größe", "ward"]],
        table["ill"],
        privileged=table[["biopsy"]],
        methods="distillation-z",
        cv=3,
        time=table["day"],
        seed=3,
        n_jobs=1,
    )
    assert printed == result.to_dict()
    assert f"Verdict: {printed['verdict']}" in report.read_text(encoding="utf-8")
    assert clean.read_bytes() == before


@pytest.mark.slow
def test_the_summary_and_the_progress_go_to_different_streams(clean, capsys):
    assert main(["audit", str(clean), *ROLES, *QUICK]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("Decision: ") and "\nVerdict: " in out and "3/3" in err


@pytest.mark.slow
def test_the_summary_prints_in_any_locale(clean, monkeypatch):
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["audit", str(clean), *ROLES, *QUICK]) == 0
    assert "größe" in sys.stdout.buffer.getvalue().decode()


@pytest.mark.slow
def test_a_messy_sheet_gives_the_clean_result(table, clean, capsys):
    messy = table.rename(columns=lambda name: f" {name.title()} ")
    messy.iloc[::3, [3, 5]] = messy.iloc[::3, [3, 5]].map(lambda text: f"{text.upper()} ")
    text = messy.to_csv(
        sep=";", decimal=",", index=False, date_format="%d.%m.%Y", lineterminator="\r\n"
    )
    path = clean.with_name("messy.csv")
    path.write_bytes(f"Ward survey;;;;;\r\n\r\n{text};;;;;\r\n".encode("cp1252"))
    messy.to_excel(path.with_suffix(".xlsx"), index=False, startrow=2)
    expected = audited(capsys, clean)["scores"]
    assert audited(capsys, path)["scores"] == expected
    assert audited(capsys, path.with_suffix(".xlsx"))["scores"] == expected


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target", "ill", "--privileged", "biopsi"], "'biopsy'"),
        (["--target", "ill", "--privileged", "ill"], "in both --target and --privileged"),
        ([*ROLES, "--ignore", "dose,größe,ward,day"], "No column is left"),
        ([*ROLES, "--report", "clean.csv"], "names the table itself"),
        ([*ROLES, "--save", "clean.csv"], "names the table itself"),
        ([*ROLES, "--save", "out", "--report", "./out"], "the same file as --report"),
        ([*ROLES, "--report", "nowhere/report.html"], "folder that exists"),
        (
            ["--target", "ward", "--privileged", "biopsy", "--task", "regression"],
            "Regression needs numbers",
        ),
        ([*ROLES, "--folds", "1"], "cannot be split"),
        ([*ROLES, "--time", "day", "--folds", "0"], "cannot be split"),
    ],
)
@pytest.mark.slow
def test_a_mistake_gets_a_message(flags, message, clean, capsys, monkeypatch):
    monkeypatch.chdir(clean.parent)
    assert main(["audit", "clean.csv", *flags]) != 0
    out, err = capsys.readouterr()
    assert out == "" and message in err


@pytest.mark.slow
def test_labels_that_differ_in_case_can_be_kept_apart(table, clean, capsys):
    table.assign(ward=np.where(table["ill"] == "yes", "AA", ["Aa", "AA"] * 60)).to_csv(clean)
    assert main(["audit", str(clean), *ROLES, *QUICK, "--json"]) == 0
    merged, notes = capsys.readouterr()
    assert "as one label" in notes
    apart = audited(capsys, clean, "--categorical", "ward")
    assert apart["scores"][0]["score"] > json.loads(merged)["scores"][0]["score"]


@pytest.mark.slow
def test_bands_are_labels_and_a_quoted_name_may_hold_a_comma(table, clean, capsys):
    pay = np.resize(["<=50K", ">50K"], 120)
    table.assign(**{"pay, gross": pay, "note": np.resize([40 * "Ab\\", "c"], 120)}).to_csv(clean)
    setup = audited(capsys, clean, "--privileged", '"pay, gross", dose')["setup"]
    assert setup["z"] == ["dose", "biopsy", "pay, gross"]
    assert setup["columns"]["pay, gross"] == "2 labels: <=50K, >50K"
    assert setup["columns"]["note"] == "2 labels: " + 9 * "Ab\\" + "Ab…, c"


def test_every_option_has_a_flag_and_an_argument_of_its_name():
    """Both ways in pass them on by name, so one that is spelt otherwise would be lost."""
    names = {field.name for field in fields(Options)}
    flags = _parser().parse_args(["audit", "t.csv", "--target", "y", "--privileged", "z"])
    assert names - set(vars(flags)) == {"model"}
    assert names <= set(signature(lupi.audit).parameters)
