"""The networks of the study `click-bots`, with the penalty of the refitted head as an axis."""

from dataclasses import replace

from pydantic import PositiveFloat, PositiveInt

from lupi.replication.runs.settings import ListOf
from lupi.replication.studies import tram, tram_penalty


class ClickPenaltySettings(tram_penalty.PenaltySettings):
    tasks: ListOf[tram.Task] = ("deterministic", "bernoulli", "uniform", "cosine")
    seeds: PositiveInt = 10
    curve_seeds: PositiveInt | None = 20
    penalties: ListOf[PositiveFloat] = (1.0, 0.1, 0.01, 0.0001)


STUDY = replace(tram_penalty.STUDY, name="click-bots-penalty", settings=ClickPenaltySettings())
