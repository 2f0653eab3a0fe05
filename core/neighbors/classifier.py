"""The exact search and the vote, as a scikit-learn estimator."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..errors import look_up
from .search import NeighborIndex, checked_k
from .voting import WEIGHTINGS, vote, winners_by_k


class KNNClassifier(ClassifierMixin, BaseEstimator):
    """Label each row by a vote of its k nearest training rows.

    `metric` is "l1", "l2", "cosine" or "chebyshev". `weights` is "uniform" or "distance".
    Equal distances go to the earlier training row, and a tied vote to the tied class with the
    nearest member. The training array is kept, not copied: don't change it after `fit`.
    """

    def __init__(self, k: int = 5, metric: str = "l2", weights: str = "uniform") -> None:
        self.k = k
        self.metric = metric
        self.weights = weights

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Keep the (n, d) rows and their n labels, of any type, and index them for searching."""
        rows, labels = validate_data(self, X, y, ensure_all_finite=False)
        check_classification_targets(labels)
        checked_k(self.k, len(rows))
        look_up(WEIGHTINGS, self.weights, "weighting")
        self.index_ = NeighborIndex(rows, self.metric)
        self.index_.prepare()
        self.classes_, self.labels_ = np.unique(labels, return_inverse=True)
        return self

    def kneighbors(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The distances and row numbers of each row's k neighbours, both (m, k), nearest first."""
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, ensure_all_finite=False)
        return self.index_.search(rows, self.k)[:2]

    def predict(self, X: ArrayLike) -> np.ndarray:
        distances, indices = self.kneighbors(X)
        return self.classes_[winners_by_k(self.labels_[indices], distances, self.weights)[:, -1]]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each class's share of the vote, (m, classes), in the order of `classes_`."""
        distances, indices = self.kneighbors(X)
        return vote(self.labels_[indices], distances, self.weights, len(self.classes_)).shares
