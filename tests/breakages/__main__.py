"""Break each method, placebo and metric in turn, and show that a re-check or a test fails.

Run it from the clone, as `python -m tests.breakages`. It needs the book's data.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pytest import MonkeyPatch

from tests.breakages.catalogue import BREAKAGES, NOTICED_BY
from tests.breakages.detectors import Detector
from tests.breakages.patching import Breakage

NOTICED = "noticed"


def trial(detector: Detector, breakages: Mapping[str, Breakage]) -> Iterator[tuple[str, str, str]]:
    """Yield each breakage's name, its outcome, and what the detector said."""
    outcome, said = _attempt(detector, lambda patch: None)
    for name, breakage in breakages.items():
        if outcome == "UNNOTICED":
            yield name, *_attempt(detector, breakage)
        else:
            yield name, "NOT TRIED", f"The detector fails unbroken. {said}"


def _attempt(detector: Detector, breakage: Breakage) -> tuple[str, str]:
    try:
        with MonkeyPatch.context() as patch:
            breakage(patch)
            objection = detector.objection()
    except Exception as error:
        return "CRASHED", repr(error)
    return ("UNNOTICED", "") if objection is None else (NOTICED, objection)


def _names(detector: Detector, breakage: str) -> set[str]:
    return {breakage, str(detector), str(detector).partition("[")[0]}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m tests.breakages", description=__doc__)
    parser.add_argument("names", nargs="*", help="breakages, studies or tests; by default all")
    parser.add_argument("--list", action="store_true", help="print the table without running it")
    parser.add_argument("--verbose", action="store_true", help="print what each detector said")
    options = parser.parse_args(arguments)
    asked = set(options.names)
    known = [_names(detector, name) for detector, names in NOTICED_BY.items() for name in names]
    if unknown := asked.difference(*known):
        parser.error(f"there is no {min(unknown)!r}; --list prints the names")

    outcomes: Counter[str] = Counter()
    for detector, names in NOTICED_BY.items():
        chosen = {n: BREAKAGES[n] for n in names if not asked or asked & _names(detector, n)}
        if options.list or not chosen:
            print(*(f"{name:34}{detector}\n" for name in chosen), sep="", end="")
            continue
        for name, outcome, said in trial(detector, chosen):
            outcomes[outcome] += 1
            print(f"{outcome:11}{name:34}{detector}", flush=True)
            if said and (options.verbose or outcome != NOTICED):
                print(f"{'':11}{said}", flush=True)
    if outcomes:
        print(f"{outcomes[NOTICED]} of {outcomes.total()} noticed.")
    return int(outcomes[NOTICED] < outcomes.total())


if __name__ == "__main__":
    sys.exit(main())
