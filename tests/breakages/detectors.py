"""What can notice a breakage. Only a wrong value counts: any other error is raised."""

import contextlib
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from lupi import read_result
from lupi_book.contents import load_study
from lupi_book.runs.recheck import DisagreementError, compare

TESTS = Path(__file__).parents[1]


@dataclass(frozen=True)
class Recheck:
    """One of a study's checks, by its position.

    `make test` tries the first two breakages of a study's first check, or one if it is `slow`.
    """

    study: str
    check: int = 0
    slow: bool = field(default=False, compare=False)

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
    """A test function, with all its parameters."""

    name: str

    def __str__(self) -> str:
        return self.name

    @property
    def files(self) -> list[Path]:
        every = TESTS.rglob("test_*.py")
        return [path for path in every if f"\ndef {self.name}(" in path.read_text(encoding="utf-8")]

    def objection(self) -> str | None:
        errors: list[BaseException] = []

        class Listener:
            def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> None:
                if call.excinfo:
                    errors.append(call.excinfo.value)

        [node] = (f"{path}::{self.name}" for path in self.files)
        with contextlib.redirect_stdout(io.StringIO()):
            code = pytest.main([node, "--tb=no", "-p", "no:cacheprovider"], [Listener()])
        if crashes := [error for error in errors if not isinstance(error, AssertionError)]:
            raise RuntimeError(f"The test skipped or crashed: {crashes[0]!r}")
        if errors:
            return " ".join(str(errors[0]).split())
        if code != pytest.ExitCode.OK:
            raise RuntimeError(f"pytest could not run {self}: {code!r}")
        return None


Detector = Recheck | UnitTest
