"""The process that `lupi` and `python -m lupi` start."""

import signal

from lupi.cli import main


def start() -> int:
    # Dying at once of `kill` would leave the workers running, and a draft on the disk.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return main()


if __name__ == "__main__":
    raise SystemExit(start())
