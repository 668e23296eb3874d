"""Provodin's Figures 6 and 7: TRAM on clicks, some of which come from bots."""

from pydantic import PositiveInt

from lupi_book.runs.settings import ListOf
from lupi_book.shared.sine import training


class ClickSettings(training.TramSettings):
    tasks: ListOf[training.Task] = ("deterministic", "bernoulli", "uniform", "cosine")
    seeds: PositiveInt = 10
    arms: ListOf[training.Arm] = ("no_pi", "tram", "tram_zeros", "tram_shuffled", "uncorrupted")
    curve_seeds: PositiveInt | None = 20
    drawn_sizes: ListOf[training.Size] = (2500, 10_000)
    drawn_epochs: ListOf[PositiveInt] = (50, 200)


STUDY = training.study("click-bots", ClickSettings())
