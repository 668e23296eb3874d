"""Rows of x, z and y: your own, the book's generators, and public data sets."""

from lupi.datasets.dataset import Dataset
from lupi.datasets.registry import load, names

__all__ = ["Dataset", "load", "names"]
