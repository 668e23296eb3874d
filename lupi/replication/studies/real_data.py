"""Provodin's Table 2 and Figure 4, with placebos and with models that are no networks."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from lupi.arrays import Array
from lupi.datasets import large_tables
from lupi.nets import MLP, Adam, Checkpoint, Run, train
from lupi.nets.optimizers import WarmCosine
from lupi.replication.arms import REAL_DATA, rows_given
from lupi.replication.data import real_tables
from lupi.replication.runs.settings import Fraction, ListOf, Settings
from lupi.replication.runs.study import Cell, Check, Row, Study, cell_name, grid
from lupi.replication.studies.table_baselines import baselines
from lupi.replication.studies.table_networks import Networks, Schedule, class_one
from lupi.seeds import stream

BETAS = (0.9, 0.95)
WARMUP_STEPS, RATE_FLOOR = 50, 0.01
CHECKED_STEPS = 20
LaterArm = Literal[
    "student",
    "self",
    "heads",
    "majority",
    "boosting",
    "boosting_xz",
    "through_z",
    "lookup",
    "lookup_on_test",
]


class RealDataSettings(Settings):
    """The released schedule takes `steps` up to `rate`, and the text's `epochs` at `text_rate`.

    `stop_after` cuts a schedule short after so many steps or epochs, without changing it, and
    leaves out the later arms, unless `later_arms` names some. The network that such an arm learns
    from is always trained to the end.

    `rows` caps the training rows, which each seed then draws for itself. All test rows are kept.
    The soft labels weigh `imitation`, with no factor for the `temperature`.
    """

    tasks: ListOf[real_tables.Task] = ("heart", "neo", "neo-apart", "smoker")
    smoker_rows: large_tables.SmokerRows = "first-60000"
    rows: Annotated[int, Field(ge=200)] | None = None
    z_quality: Fraction = 1.0
    temperature: PositiveFloat = 1.0
    imitation: Fraction = 1.0
    seeds: PositiveInt = 10
    schedule: Literal["released", "text"] = "released"
    steps: Annotated[int, Field(gt=WARMUP_STEPS)] = 1000
    rate: PositiveFloat = 0.006
    epochs: PositiveInt = 50
    text_rate: PositiveFloat = 0.001
    stop_after: PositiveInt | None = None
    later_arms: ListOf[LaterArm] | None = None
    weight_decay: NonNegativeFloat = 0.1
    batch_size: PositiveInt = 1024
    width: Annotated[int, Field(ge=2)] = 148
    score_every: PositiveInt = 20
    curve_rows: Annotated[int, Field(ge=100)] = 10_000
    head_rows: Annotated[int, Field(ge=1000)] = 100_000
    head_width: PositiveInt = 64


def schedule(settings: RealDataSettings, n_rows: int) -> Schedule:
    optimizer = Adam(settings.rate, settings.weight_decay, betas=BETAS, spare_columns=True)
    if settings.schedule == "text":
        last = min(settings.epochs, settings.stop_after or settings.epochs)
        optimizer = replace(optimizer, rate=settings.text_rate, epsilon=1e-7)
        steps = math.ceil(n_rows / settings.batch_size)
        return Schedule(optimizer, settings.batch_size, False, list(range(last + 1)), steps)
    last = min(settings.steps, settings.stop_after or settings.steps)
    cosine = WarmCosine(WARMUP_STEPS, settings.steps, RATE_FLOOR)
    optimizer = replace(optimizer, schedule=cosine, clip=1.0)
    scored = [*range(0, last, settings.score_every), last]
    return Schedule(optimizer, settings.batch_size, True, scored, 1)


def networks(
    settings: RealDataSettings, data: real_tables.Prepared, seed: str, device: str
) -> Networks:
    fit, test = data.split
    curve_rows = test.take(
        stream("curve rows", "data").permutation(len(test.y))[: settings.curve_rows]
    )
    plan, soft = schedule(settings, len(fit.y)), (settings.temperature, settings.imitation)
    return Networks(data, curve_rows, settings.width, plan, seed, device, *soft)


def run(settings: RealDataSettings, batch: Sequence[Cell], device: str) -> list[Row]:
    data = real_tables.load(batch[0]["task"], settings.smoker_rows)
    return [{**cell, **row} for cell in batch for row in arms(settings, data, cell, device)]


def arms(
    settings: RealDataSettings, data: real_tables.Prepared, cell: Cell, device: str
) -> list[Row]:
    data = real_tables.with_rows(data, settings.rows, cell)
    data = real_tables.with_z_quality(data, settings.z_quality, cell)
    nets = networks(settings, data, cell_name(cell), device)
    first = {
        arm: _from_labels(nets, arm, cell) for arm in ("no_pi", "teacher", "tram", "tram_zeros")
    }
    if settings.schedule == "released":
        nets.rows += _probe(settings, data, nets.seed, device)

    later = settings.later_arms or (() if settings.stop_after else get_args(LaterArm))
    whole = networks(settings.override({"stop_after": None}), data, nets.seed, device)

    def finished(arm: str) -> Checkpoint:
        return _from_labels(whole, arm, cell) if settings.stop_after else first[arm]

    if "student" in later:
        nets.distil("student", finished("teacher"), with_z=True)
    if "self" in later:
        nets.distil("self", finished("no_pi"), with_z=False)
    if settings.stop_after:
        nets.rows = [row for row in nets.rows if row["test_rows"] == "curve"]
    if "heads" in later:
        for arm, logits in _stronger_heads(settings, whole, finished("tram")):
            nets.add_final(arm, logits)
    for arm, logits in baselines(data.split, cell["seed"], later):
        nets.add_final(arm, logits)
    return nets.rows


def _from_labels(nets: Networks, arm: str, cell: Cell) -> Checkpoint:
    if arm == "no_pi":
        return nets.plain(arm, nets.labels)
    if arm == "teacher":
        return nets.teacher(best_on_test=cell["task"] == "repeat-buyers")
    rows = rows_given(REAL_DATA[arm].given, nets.data.split.train, stream(nets.seed, "placebo"))
    return nets.tram(arm, rows.Z)


def _probe(
    settings: RealDataSettings, data: real_tables.Prepared, seed: str, device: str
) -> list[Row]:
    """Distil from a barely trained teacher, which lets the regression run check distillation."""
    brief = networks(settings.override({"stop_after": CHECKED_STEPS}), data, seed, device)
    brief.distil("probe", brief.teacher(best_on_test=False), with_z=True)
    return [row for row in brief.rows if (row["arm"], row["test_rows"]) == ("probe", "curve")]


def _stronger_heads(
    settings: RealDataSettings, nets: Networks, tram: Checkpoint
) -> Iterator[tuple[str, Array]]:
    """Fit new no-PI heads to TRAM's final features: a converged linear one, and a network."""
    fit, test = nets.data.split
    fit = fit.take(slice(settings.head_rows))
    known, new = (tram.features(nets.on_x, rows.X) for rows in (fit, test))
    recipe = replace(nets.recipe(nets.on_x), network=MLP((settings.head_width,)))
    run = Run(nets.seed, known, nets.labels[: len(known)])
    [head] = train(recipe, [run], nets.schedule.epochs[-1:], nets.device)
    yield "tram_deep_head", class_one(head, new)

    whiten = PCA(whiten=True, svd_solver="covariance_eigh").fit(known.astype(np.float64))
    # Where x takes few values, the other directions are rounding.
    kept = whiten.explained_variance_ > 1e-10 * whiten.explained_variance_[0]
    linear = LogisticRegression(max_iter=1000).fit(whiten.transform(known)[:, kept], fit.y)
    yield "tram_linear_head", linear.decision_function(whiten.transform(new)[:, kept])


def _check(tasks: list[str], later_arms: list[str]) -> Check:
    brief = {"seeds": 1, "stop_after": CHECKED_STEPS, "score_every": 1000}
    return Check(
        overrides={**brief, "tasks": tasks, "later_arms": later_arms},
        keys=("task", "seed", "arm", "test_rows", "steps"),
        columns=("loss",),
    )


STUDY = Study(
    name="real-data",
    settings=RealDataSettings(),
    cells=lambda settings: grid(task=settings.tasks, seed=range(settings.seeds)),
    run=run,
    batch_cells=1,
    checks=[
        replace(
            _check(["neo-apart", "smoker"], ["majority"]),
            columns=("loss", "accuracy", "normalised_auc"),
            scales={"normalised_auc": 1},
        ),
        _check(["neo"], ["boosting", "boosting_xz", "through_z"]),
        # A finished network differs between machines almost as between seeds: least on this table.
        _check(["heart"], ["heads", "lookup", "lookup_on_test"]),
        # A student's first steps inherit that drift from its teacher.
        replace(_check(["heart"], ["student", "self"]), tolerance=0.01),
    ],
    files=lambda settings: real_tables.files(settings.tasks, settings.smoker_rows),
    on_device=True,
)
