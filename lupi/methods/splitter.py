"""Cross-validation where some rows have no label."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator, PredefinedSplit, TimeSeriesSplit, check_cv
from sklearn.utils.metadata_routing import get_routing_for_object

from lupi.arrays import Array
from lupi.methods.labels import labelled_rows


class LabelledSplit(BaseCrossValidator):
    """Folds that test only labelled rows, so that any `scoring` works.

    An unlabelled row joins each fold's training, unless the fold tests its group. With a
    `TimeSeriesSplit`, it must also come before the fold's last training row.

    Parameters
    ----------
    cv : int or splitter, default 5
        Splits the labelled rows. A number gives that many folds, in order, and stratified if the
        labels are classes, which scikit-learn takes whole numbers to be. For counts, use `KFold`.

    Examples
    --------
    >>> import numpy as np
    >>> from lupi import LabelledSplit
    >>> y = [0, 1, np.nan, 0, 1]
    >>> for train, test in LabelledSplit(2).split(np.zeros((5, 1)), y):
    ...     print(train, test)
    [2 3 4] [0 1]
    [0 1 2] [3 4]
    """

    def __init__(self, cv: Any = 5) -> None:
        self.cv = cv

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        """Yield the positions of each fold's training rows and test rows."""
        if isinstance(self.cv, PredefinedSplit) or np.iterable(self.cv):
            raise ValueError("cv must be a number or a splitter, and not list its rows itself.")
        rows, labels = labelled_rows(y)
        if getattr(y, "dtype", None) == np.dtype(object) != labels.dtype:
            warnings.warn(
                "scikit-learn's scorers refuse numbers and flags that are stored as objects. Give "
                "y as floats, with NaN for no label.",
                stacklevel=2,
            )
        others = np.setdiff1d(np.arange(len(y)), rows)
        groups = None if groups is None else np.asarray(groups)
        splitter = check_cv(self.cv, labels, classifier=True)
        for train, test in splitter.split(rows, labels, None if groups is None else groups[rows]):
            joining = others
            if groups is not None:
                joining = joining[~np.isin(groups[joining], groups[rows[test]])]
            if isinstance(splitter, TimeSeriesSplit):
                joining = joining[joining < rows[train].max()]
            yield np.union1d(rows[train], joining), rows[test]

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        if y is None:
            return int(check_cv(self.cv).get_n_splits())
        return sum(1 for _ in self.split(X, y, groups))

    def get_metadata_routing(self) -> Any:
        """Ask for `groups` if `cv` does."""
        return get_routing_for_object(self.cv)
