"""The audit: does privileged information help on a given table?

`run.py` and `command.py` are the ways in. A table passes through `reading`, `preparing`, `fitting`,
`deciding` and `report`, in the course that `examine.py` sets. `predicting` uses its model later.
"""
