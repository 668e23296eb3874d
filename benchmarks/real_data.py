"""The real-data networks at the size of Smoker or Drinker, beside the machine's matrix products.

The rows are generated, with that table's columns, and everything runs on one thread. With --log,
this streams a generated log of the size of Tmall's instead, beside one plain pass over it.
"""

import argparse
import io
import tempfile
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import torch
from memory import peak
from torch.utils.flop_counter import FlopCounterMode

from lupi.datasets import large_tables, repeat_buyers
from lupi.nets import Run, train
from lupi.replication.data import real_tables
from lupi.replication.studies.real_data import RealDataSettings, networks
from lupi.replication.studies.table_networks import Networks

SETTINGS = RealDataSettings()
SMOKER_ROWS = 991_346
LEVELS = {"age": 14, "sex": 2, "weight": 24, "SMK_stat_type_cd": 3, "height": 13}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def patients(n: int) -> real_tables.Prepared:
    rng, layout = np.random.default_rng(0), large_tables.LAYOUTS["smoker"]
    rows = pd.DataFrame({name: rng.normal(size=n) for name in layout.x[0].names})
    rows = rows.assign(**{name: rng.integers(count, size=n) for name, count in LEVELS.items()})
    rows[layout.y] = rows["DBP"] + rows["sex"] + rng.normal(size=n) > 0.5
    return real_tables.prepare("smoker", rows)


def matmul_rate() -> float:
    """Return the operations a second of a large float32 product, at its best of five."""
    square = torch.randn(2048, 2048)
    return 2 * 2048**3 / min(seconds(lambda: square @ square) for _ in range(5))


def released_operations(n_x: int, n_z: int) -> dict[str, int]:
    """Count one step's products, layer by layer as released. Inputs need no gradient."""
    width = SETTINGS.width
    block, read_out = 8 * width**2, 2 * width
    no_pi = 2 * n_x * width + 3 * (width**2 + block + read_out)
    with_z = 2 * n_z * width + 3 * (2 * width**2 + block + read_out)
    weights = {"no_pi": no_pi, "teacher": 2 * n_x * width + with_z, "tram": no_pi + with_z}
    return {arm: 2 * SETTINGS.batch_size * count for arm, count in weights.items()}


def fit(models: Networks, arm: str) -> None:
    if arm == "teacher":
        models.teacher(best_on_test=False)
    elif arm == "tram":
        models.tram(arm, models.data.split.train.Z)
    else:
        models.plain(arm, models.labels)


def trainer(models: Networks, arm: str) -> Callable[[list[int]], object]:
    """Return a function that trains an arm for given numbers of steps, and evaluates nothing."""
    x, z, _ = models.data.split.train
    recipe = {
        "no_pi": models.recipe(models.on_x),
        "teacher": models.recipe(models.on_xz),
        "tram": models.tram_recipe,
    }[arm]
    run = Run(models.seed, x if arm == "no_pi" else np.hstack([x, z]), models.labels)
    return lambda steps: list(train(recipe, [run], steps, "cpu"))


def training(n: int) -> None:
    models = networks(SETTINGS, patients(n), "0", "cpu")
    x, z, _ = models.data.split.train
    print("arm      training  with scoring  matmul      executed  as released")
    for arm, released in released_operations(x.shape[1], z.shape[1]).items():
        steps = trainer(models, arm)
        with FlopCounterMode(display=False) as counter:
            steps([1])
        rate, training_time = matmul_rate(), seconds(partial(steps, [SETTINGS.steps]))
        total_time = seconds(partial(fit, models, arm))
        possible = rate * training_time / SETTINGS.steps
        print(
            f"{arm:8}{training_time:7.1f} s {total_time:11.1f} s  {rate / 1e9:3.0f} GFLOPS "
            f"{counter.get_total_flops() / possible:9.0%} {released / possible:12.0%}",
            flush=True,
        )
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
