"""The networks of the study `tram`, with the penalty of the refitted head as an axis."""

from lupi_book.shared.sine.penalties import PenaltySettings, study

STUDY = study("tram-penalty", PenaltySettings())
