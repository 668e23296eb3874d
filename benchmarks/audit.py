"""`lupi audit` with its defaults, beside plain cross-validation of gradient boosting on x.

The audit's time is that of the whole command, from a CSV file to the report. Its memory is the
peak sum over its processes, with shared pages counted once (PSS, on Linux) and once for each (RSS).
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from lupi.datasets import large_tables
from lupi.datasets.files import fetch


def generated() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(1000, 20))).add_prefix("c")
    return rows.assign(y=rows.sum(axis=1) + 2 * rng.normal(size=1000) > 0)


def gigabytes(process: psutil.Process) -> list[float]:
    with suppress(psutil.NoSuchProcess):
        # Only Linux has PSS, and macOS refuses to say more than RSS of another process.
        memory_of = psutil.Process.memory_full_info if psutil.LINUX else psutil.Process.memory_info
        used = [memory_of(member) for member in [process, *process.children(recursive=True)]]
        return [
            sum(getattr(usage, kind, np.nan) for usage in used) / 1e9 for kind in ("pss", "rss")
        ]
    return [0, 0]


def measure(name: str, rows: pd.DataFrame, target: str, privileged: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        table, report = Path(folder, "table.csv"), Path(folder, "report.html")
        rows.to_csv(table, index=False)
        command = [sys.executable, "-m", "lupi", "audit", table, "--report", report]
        command += ["--json", "--target", target, "--privileged", ",".join(privileged)]
        start, peak = time.perf_counter(), np.zeros(2)
        printed = Path(folder, "result.json")  # an unread pipe would fill, at 4 kB on Windows
        with printed.open("wb") as stdout:
            process = psutil.Popen(command, stdout=stdout, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            peak = np.maximum(peak, gigabytes(process))
            time.sleep(0.1)
        ours, result = time.perf_counter() - start, json.loads(printed.read_bytes())

    folds, start = result["setup"]["folds"], time.perf_counter()
    cv = RepeatedStratifiedKFold(n_splits=5, n_repeats=folds // 5, random_state=0)
    x = rows.drop(columns=[target, *privileged])
    cross_val_score(HistGradientBoostingClassifier(), x, rows[target], cv=cv, scoring="roc_auc")
    plain = time.perf_counter() - start
    print(
        f"{name:10}{result['setup']['labelled_rows']:8,}{folds:6}{len(result['scores']):7}"
        f"{ours:6.0f} s{plain:7.1f} s{ours / plain:6.0f}"
        f"{peak[0]:6.2f} GB{peak[1]:6.2f} GB  {result['verdict']}",
        flush=True,
    )


def main() -> None:
    print("table         rows folds models   audit boosting ratio      PSS      RSS")
    measure("generated", generated(), "y", [f"c{column}" for column in range(15, 20)])
    heart, layout = pd.read_csv(fetch(large_tables.HEART)), large_tables.LAYOUTS["heart"]
    for share in (4, 2, 1):
        measure("Heart", heart[::share], layout.y, list(layout.z.names))


if __name__ == "__main__":
    main()
