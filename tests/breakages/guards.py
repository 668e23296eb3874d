"""What can notice a breakage. Only a wrong value counts: any other error is raised."""

import contextlib
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from lupi import read_result
from lupi.replication.runs.recheck import DisagreementError, compare
from lupi.replication.studies import load_study

TESTS = Path(__file__).parents[1]


@dataclass(frozen=True)
class Recheck:
    """One of a study's checks, by its position."""

    study: str
    check: int = 0

    def __str__(self) -> str:
        return f"{self.study}[{self.check}]"

    def objection(self) -> str | None:
        study = load_study(self.study)
        try:
            compare(study, study.checks[self.check], read_result(self.study), "cpu")
        except DisagreementError as error:
            return str(error)
        return None


@dataclass(frozen=True)
class UnitTest:
    """A test function, with all its parameters. `file` is relative to the folder of tests."""

    file: str
    name: str

    def __str__(self) -> str:
        return f"{self.file}::{self.name}"

    def objection(self) -> str | None:
        errors: list[BaseException] = []

        class Listener:
            def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> None:
                if call.excinfo:
                    errors.append(call.excinfo.value)

        node = f"{TESTS / self.file}::{self.name}"
        with contextlib.redirect_stdout(io.StringIO()):
            code = pytest.main([node, "--tb=no", "-p", "no:cacheprovider"], [Listener()])
        if crashes := [error for error in errors if not isinstance(error, AssertionError)]:
            raise RuntimeError(f"The test skipped or crashed: {crashes[0]!r}")
        if errors:
            return " ".join(str(errors[0]).split())
        if code != pytest.ExitCode.OK:
            raise RuntimeError(f"pytest could not run {self}: {code!r}")
        return None


Guard = Recheck | UnitTest
