"""Sending joblib's tasks to a Dask cluster."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from joblib import ParallelBackendBase, parallel_config

from lupi.errors import LupiError, needing

PATIENCE_SECONDS = 30


class _DaskBackend(ParallelBackendBase):
    """In place of joblib's own, which computes on this machine if the cluster has one thread,
    hangs when Dask gives a task up, and loses large arguments with the worker that holds them."""

    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__(nesting_level=0)
        self.client = client

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, int(sum(self.client.nthreads().values())))  # 1 would mean "here"

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Any:
        future = self.client.submit(func, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        return future.result()


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Within this, joblib uses the scheduler at `address`; without one, this machine as usual."""
    if address is None:
        yield
        return
    with needing("distributed"):
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
    try:
        client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LupiError(f"No Dask scheduler answers at {address!r}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError as error:
            raise LupiError(f"The cluster at {address} has no worker.") from error
        try:
            with parallel_config(backend=_DaskBackend(client)):
                yield
        except KilledWorker as error:
            raise LupiError(
                "Several workers died on one task, which may need more memory than they have."
            ) from error
        except FutureCancelledError as error:
            raise LupiError(f"The connection to the cluster at {address} was lost.") from error
