"""Each chapter's time in quick mode, beside its time in check mode. Arguments name chapters."""

import sys
import tempfile
import time
from pathlib import Path

from lupi_book.contents import scripts
from lupi_book.site.execute import execute


def seconds(script: Path, mode: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        execute(script, Path(folder, "chapter.ipynb"), mode, "cpu", first_cell="")
        return time.perf_counter() - start


if __name__ == "__main__":
    print(f"{'chapter':20}{'quick':>8}{'check':>8}{'ratio':>7}")
    for script in scripts():
        if script.stem in sys.argv[1:] or not sys.argv[1:]:
            quick, check = seconds(script, "quick"), seconds(script, "check")
            print(f"{script.stem:20}{quick:6.0f} s{check:6.0f} s{quick / check:7.1f}", flush=True)
