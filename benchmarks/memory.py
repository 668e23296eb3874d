"""The peak memory of this process, which each system reports in its own way."""

import sys

import psutil


def peak() -> str:
    if sys.platform == "win32":
        size = psutil.Process().memory_info().peak_wset
    else:
        import resource

        unit = 1 if sys.platform == "darwin" else 1024
        size = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return f"{size / 2**30:.2f} GiB"
