"""Scaling a split by its training rows."""

from dataclasses import replace

from sklearn.preprocessing import StandardScaler

from lupi.datasets.dataset import TABLES, Split


def standardised(split: Split, target: bool = False) -> Split:
    """Scale x and z, and y if `target`, by the training rows' means and deviations."""
    for role in (*TABLES, "y") if target else TABLES:
        parts = [getattr(rows, role) for rows in split]
        scaler = StandardScaler().fit(parts[0].reshape(len(parts[0]), -1))
        parts = [scaler.transform(p.reshape(len(p), -1)).reshape(p.shape) for p in parts]
        split = Split(*(replace(r, **{role: p}) for r, p in zip(split, parts, strict=True)))
    return split
