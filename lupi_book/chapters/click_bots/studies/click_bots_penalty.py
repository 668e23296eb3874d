"""The networks of the study `click-bots`, with the penalty of the refitted head as an axis."""

from pydantic import PositiveFloat, PositiveInt

from lupi_book.runs.settings import ListOf
from lupi_book.shared.sine import penalties, training


class ClickPenaltySettings(penalties.PenaltySettings):
    tasks: ListOf[training.Task] = ("deterministic", "bernoulli", "uniform", "cosine")
    seeds: PositiveInt = 10
    curve_seeds: PositiveInt | None = 20
    penalties: ListOf[PositiveFloat] = (1.0, 0.1, 0.01, 0.0001)


STUDY = penalties.study("click-bots-penalty", ClickPenaltySettings())
