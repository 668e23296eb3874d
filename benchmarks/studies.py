"""The 17 studies of the first release, run with its code and with ours, on the same cells.

Each runs a sample of its cells, and the time is scaled to the whole grid. It needs the data.
"""

import argparse
import json
import tempfile
from pathlib import Path

import released

from lupi_book.contents import load_study

# Where seeds train in one stack, the sample keeps the stack large and drops other axes.
SAMPLES: dict[str, dict[str, list[int] | list[str] | int]] = {
    "synthetic": {"experiments": ["clean-labels"], "sizes": [500, 2000], "seeds": 15},
    "synthetic-original": {"experiments": ["clean-labels"], "seeds": 50},
    "mnist": {"sizes": [300], "seeds": 12},
    "mnist-sweep": {"seeds": 5},
    "sarcos": {"seeds": 2},
    "oracle-slacks": {"seeds": 6},
    "appendix-a": {"seeds": 10},
    "tram": {"seeds": 1, "curve_seeds": 2},
    "click-bots": {"tasks": ["bernoulli"], "seeds": 1, "curve_seeds": 2},
    "real-data": {"tasks": ["neo"], "seeds": 1},
    "svm-plus": {"sizes": [30, 70, 110], "seeds": 2},
    "svm-plus-grid": {"seeds": 4},
    "svm-equivalence": {"seeds": 3},
    "weighted-svm": {"sizes": [30, 70, 110], "seeds": 2},
    "spiral": {"seeds": 2},
    "gain-maps": {"seeds": 2},
    "audit-errors": {"seeds": 1},
}


def minutes(tree: Path, name: str) -> float:
    study, sample = load_study(name), SAMPLES[name]
    share = len(study.cells(study.settings.override(sample))) / len(study.cells(study.settings))
    changes = [
        f"{setting}={','.join(map(str, value)) if isinstance(value, list) else value}"
        for setting, value in sample.items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        options = ["--device", "cpu", "--out", folder, "--set", *changes]
        released.python(tree, "-m", "lupi", "run", name, *options)
        seconds = json.loads(Path(folder, f"{name}.json").read_bytes())["compute_seconds"]
    return float(seconds / share / 60)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(SAMPLES))
    totals = [0.0, 0.0]
    print(f"minutes             {released.COMMIT}     now  ratio")
    with released.checked_out() as old:
        for name in parser.parse_args().studies:
            before, now = minutes(old, name), minutes(released.CLONE, name)
            totals = [totals[0] + before, totals[1] + now]
            print(f"{name:20}{before:7.1f} {now:7.1f} {before / now:6.1f}", flush=True)
    print(f"{'all':20}{totals[0]:7.1f} {totals[1]:7.1f} {totals[0] / totals[1]:6.2f}")


if __name__ == "__main__":
    main()
