"""Check the networks on a GPU, within ten minutes and with no data files: `make check-gpu`."""

import argparse
import subprocess
import sys
import time

import torch

from lupi import read_result
from lupi.errors import LupiError
from lupi.nets import resolve_device
from lupi_book.contents import STUDIES, load_study
from lupi_book.runs.batches import compute
from lupi_book.runs.recheck import recheck
from tests.paths import CLONE

# A third of the ten minutes, so that they hold on a GPU that is no faster than a core.
LONGEST_TIMED_SECONDS = 200
TESTS = [
    "tests/lupi/nets/test_devices.py",
    "tests/lupi/methods/test_tram.py::test_a_gpu_gives_the_cpus_model",
    # `repeats_its_record` does this, and says how closely.
    "--deselect=tests/lupi/nets/test_devices.py::test_a_gpu_repeats_the_record",
]


def studies_to_recheck():
    return [
        study
        for study in map(load_study, STUDIES)
        if study.on_device
        and not any(study.files(study.settings.override(c.overrides)) for c in study.checks)
    ]


def recorded_seconds(study):
    return read_result(study.name).provenance["compute_seconds"]


def study_to_time(studies):
    fitting = (study for study in studies if recorded_seconds(study) <= LONGEST_TIMED_SECONDS)
    return max((s for s in fitting if not s.files(s.settings)), key=recorded_seconds)


def repeats_its_record(study, device):
    start = time.perf_counter()
    try:
        runs, difference = recheck(study, read_result(study.name), device)
    except LupiError as error:
        print(f"  {study.name:20} FAILED. {error}", flush=True)
        return False
    seconds = time.perf_counter() - start
    print(f"  {study.name:20} {runs} runs within {difference:.1e}, {seconds:.0f} s", flush=True)
    return True


def time_in_full(study, device, hardware):
    print(f"Timing {study.name} in full", flush=True)
    batches = compute(study, study.settings, study.cells(study.settings), device)
    seconds = sum(batch["seconds"] for batch in batches)  # as a record counts them
    where = read_result(study.name).provenance["environments"][0]
    print(
        f"  {seconds:.0f} s on {hardware}. Its record took {recorded_seconds(study):.0f} s "
        f"({where['hardware']} {where['device'].upper()}, threads: {where['threads']})."
    )


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="cuda (the default), or cpu to try this")
    name, start = parser.parse_args(arguments).device, time.perf_counter()
    try:
        device = resolve_device(name)
    except LupiError as error:
        sys.exit(f"This check needs a CUDA GPU that torch {torch.__version__} can use. {error}")
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else f"the {device}"
    print(f"Checking on {hardware}, with torch {torch.__version__}", flush=True)

    tests = subprocess.run([sys.executable, "-m", "pytest", "-q", *TESTS], cwd=CLONE)
    failed = ["the tests"] if tests.returncode else []
    print("Re-checking the records", flush=True)
    studies = studies_to_recheck()
    failed += [study.name for study in studies if not repeats_its_record(study, name)]
    time_in_full(study_to_time(studies), name, hardware)
    if failed:
        sys.exit(f"Failed on {hardware}: {', '.join(failed)}.")
    print(f"Passed on {hardware} in {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
