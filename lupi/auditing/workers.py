"""The audit's processes."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from joblib import Parallel, cpu_count, delayed

# Each process holds its own copy of a fold, and of PyTorch.
MAX_DEFAULT_JOBS = 4


def count(n_jobs: int | None) -> int:
    return n_jobs or min(cpu_count(), MAX_DEFAULT_JOBS)


@contextmanager
def starting(n_jobs: int | None, with_torch: bool) -> Iterator[None]:
    """Let them load their libraries meanwhile, which is a quarter of a quick audit's time.

    A worker that loaded both torch and numba later would grow so much that joblib replaces it.
    """
    pool = Parallel(count(n_jobs), return_as="generator", batch_size=1)
    loading = pool(delayed(_load)(with_torch) for _ in range(pool.n_jobs))
    try:
        _load(with_torch=False)
        yield
    finally:
        list(loading)


def _load(with_torch: bool) -> None:
    """Searching the libraries for garbage takes half a second as they load, and again at exit."""
    for name in ("lupi.auditing.fitting.scoring", *["lupi.nets"] * with_torch):
        if name not in sys.modules:
            gc.disable()
            import_module(name)
            gc.freeze()
            gc.enable()
