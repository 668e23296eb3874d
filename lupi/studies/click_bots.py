"""Provodin's Figures 6 and 7: TRAM on clicks, some of which come from bots."""

from dataclasses import replace

from pydantic import PositiveInt

from lupi.runs.settings import Several
from lupi.studies import tram


class ClickSettings(tram.TramSettings):
    tasks: Several[tram.Task] = ("deterministic", "bernoulli", "uniform", "cosine")
    seeds: PositiveInt = 10
    arms: Several[tram.Arm] = ("no_pi", "tram", "tram_zeros", "tram_shuffled", "uncorrupted")
    curve_seeds: PositiveInt = 20
    drawn_sizes: Several[tram.Size] = (2500, 10_000)
    drawn_epochs: Several[PositiveInt] = (50, 200)


STUDY = replace(tram.STUDY, name="click-bots", settings=ClickSettings(), checks=[tram.CHECK])
