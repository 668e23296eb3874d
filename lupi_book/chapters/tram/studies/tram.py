"""Provodin's Figures 2 and 3: TRAM on a regression with corrupted labels."""

from dataclasses import replace

from lupi_book.shared.sine.training import CHECK, DRAWN_COLUMNS, TramSettings, study

WITH_THE_FITS = replace(
    CHECK, columns=(*CHECK.columns, *DRAWN_COLUMNS), scales=dict.fromkeys(DRAWN_COLUMNS, 1)
)
STUDY = study("tram", TramSettings(), WITH_THE_FITS)
