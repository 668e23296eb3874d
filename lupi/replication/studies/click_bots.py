"""Provodin's Figures 6 and 7: TRAM on clicks, some of which come from bots."""

from dataclasses import replace

from pydantic import PositiveInt

from lupi.replication.runs.settings import ListOf
from lupi.replication.studies import tram


class ClickSettings(tram.TramSettings):
    tasks: ListOf[tram.Task] = ("deterministic", "bernoulli", "uniform", "cosine")
    seeds: PositiveInt = 10
    arms: ListOf[tram.Arm] = ("no_pi", "tram", "tram_zeros", "tram_shuffled", "uncorrupted")
    curve_seeds: PositiveInt | None = 20
    drawn_sizes: ListOf[tram.Size] = (2500, 10_000)
    drawn_epochs: ListOf[PositiveInt] = (50, 200)


STUDY = replace(tram.STUDY, name="click-bots", settings=ClickSettings(), checks=[tram.CHECK])
