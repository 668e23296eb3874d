"""A module for each chapter: its `OWN_RUNS`, and the code that only draws or formats its record."""
