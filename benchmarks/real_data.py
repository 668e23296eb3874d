"""The real-data networks at the size of Smoker or Drinker, beside the first release.

The rows are generated, with that table's columns, and everything runs on one thread. Two more times
show what limits a step: batches of 8 rows, and its products at the rate of a large one. With --log,
this streams a generated log of the size of Tmall's instead, beside one plain pass over it.
"""

import argparse
import io
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import released
import torch
from memory import peak
from torch.utils.flop_counter import FlopCounterMode

from lupi.datasets import large_tables, repeat_buyers
from lupi.nets import Run, train
from lupi_book.chapters.real_data.networks import Networks
from lupi_book.chapters.real_data.studies.real_data import RealDataSettings, networks
from lupi_book.shared import real_tables

SETTINGS = RealDataSettings()
SMOKER_ROWS = 991_346
LEVELS = {"age": 14, "sex": 2, "weight": 24, "SMK_stat_type_cd": 3, "height": 13}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def patients(n: int) -> real_tables.Prepared:
    rng, layout = np.random.default_rng(0), large_tables.COLUMNS["smoker"]
    rows = pd.DataFrame({name: rng.normal(size=n) for name in layout.x})
    rows = rows.assign(**{name: rng.integers(count, size=n) for name, count in LEVELS.items()})
    rows[layout.y] = rows["DBP"] + rows["sex"] + rng.normal(size=n) > 0.5
    return real_tables.prepare("smoker", rows)


def matmul_rate() -> float:
    """Return the operations a second of a large float32 product, at its best of five."""
    square = torch.randn(2048, 2048)
    return 2 * 2048**3 / min(seconds(lambda: square @ square) for _ in range(5))


def trainer(models: Networks, arm: str, batch_size: int) -> Callable[[int], object]:
    """Return a function that trains an arm for so many steps, and evaluates nothing."""
    [trial], [(x, z, _)] = models.trials, models.train_rows
    recipe = {
        "no_pi": models.recipe(models.on_x),
        "teacher": models.recipe(models.on_xz),
        "tram": models.tram_recipe,
    }[arm]
    recipe = replace(recipe, batch_size=batch_size)
    run = Run(trial.seed, x if arm == "no_pi" else np.hstack([x, z]), trial.labels)
    return lambda steps: list(train(recipe, [run], [steps], "cpu"))


def training(n: int) -> None:
    with released.checked_out() as old:
        lines = released.python(old, "benchmarks/real_data.py", "--rows", str(n)).splitlines()
    before = {arm: float(time) for arm, time, *_ in map(str.split, lines[1:-1])}
    models, rate = networks(SETTINGS, patients(n), [{"seed": 0}], "cpu"), matmul_rate()
    print(
        f"seconds  {released.COMMIT}    now  ratio  on 8 rows  products at {rate / 1e9:.0f} GFLOPS"
    )
    for arm, slow in before.items():
        steps = trainer(models, arm, SETTINGS.batch_size)
        with FlopCounterMode(display=False) as counter:
            steps(1)
        fast = seconds(partial(steps, SETTINGS.steps))
        fixed = seconds(partial(trainer(models, arm, 8), SETTINGS.steps))
        products = SETTINGS.steps * counter.get_total_flops() / rate
        print(f"{arm:8}{slow:8.1f}{fast:7.1f}{slow / fast:7.2f}{fixed:11.1f}{products:10.1f}")
    print(f"peak memory with {n:,} rows: {peak()}")


def streaming(n: int) -> None:
    rng, size = np.random.default_rng(0), repeat_buyers.CHUNK_ROWS
    highest = {"user_id": 424_170, "item_id": 1_113_166, "cat_id": 1671, "seller_id": 4995}
    rows = pd.DataFrame({name: rng.integers(top, size=size) for name, top in highest.items()})
    rows.loc[: size * 15 // 1000, "item_id"] %= 10  # the real ten items have 1.5% of the actions
    rows = rows.assign(brand_id=2661, time_stamp="0628", action_type=rng.integers(4, size=size))
    chunk = rows.to_csv(index=False, header=False).encode()
    with tempfile.TemporaryFile() as log:
        log.write(f"{','.join(rows)}\n".encode())
        log.writelines([chunk] * round(n / size))
        gigabytes = log.tell() / 1e9
        log.seek(0)
        plain = seconds(lambda: sum(map(len, pd.read_csv(log, chunksize=size))))
        users = io.BytesIO(b"user_id,age_range,gender\n1,3,1\n")
        ours = seconds(lambda: repeat_buyers.visits(log, users))
    print(f"{gigabytes:.1f} GB: one plain pass {plain:.0f} s, ours {ours:.0f} s, peak {peak()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log", action="store_true")
    parser.add_argument("--rows", type=int)
    options = parser.parse_args()
    torch.set_num_threads(1)
    if options.log:
        streaming(options.rows or repeat_buyers.LOG_ROWS)
    else:
        training(options.rows or SMOKER_ROWS)


if __name__ == "__main__":
    main()
