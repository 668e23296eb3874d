"""Compiled loops are kept on disk where they can be, and work where they cannot."""

import os
import subprocess
import sys

import pytest

LOOP = """
from lupi.compiled import compiled

@compiled
def inverse(x):
    return 1 / x

print(inverse(4.0), inverse(0.0), len(inverse.signatures))
"""


@pytest.mark.parametrize("writable", [True, False])
@pytest.mark.slow
def test_a_loop_is_compiled_with_or_without_a_cache(writable, tmp_path):
    (tmp_path / "loop.py").write_text(LOOP)
    cache = tmp_path / "cache"
    if not writable:
        cache.touch()  # not even root can make a folder under a file
    only_there = {
        "NUMBA_CACHE_DIR": str(cache / "numba"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    done = subprocess.run(
        [sys.executable, tmp_path / "loop.py"],
        env=os.environ | only_there,
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == ["0.25", "inf", "1"], done.stderr
    assert any(tmp_path.rglob("*.nbi")) == writable
