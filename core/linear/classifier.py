"""Linear training as a scikit-learn estimator."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..settings import PENALTY, RATE
from .losses import log_probabilities
from .training import Check, Recipe, for_stopping, outcome, train


class LinearClassifier(ClassifierMixin, BaseEstimator):
    """Label each row by its highest score, `x @ coef_.T + intercept_`.

    `loss` is "softmax" or "hinge". `rate` is the learning rate, and `penalty` the strength of the
    L2 penalty. The rows need no scaling: raw uint8 pixels will do. From 1,000 rows on, a tenth of
    them, 2,000 at most, is set aside to decide when to stop.
    """

    def __init__(
        self,
        loss: str = "softmax",
        rate: float = RATE,
        penalty: float = PENALTY,
        epochs: int = Recipe.epochs,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.loss = loss
        self.rate = rate
        self.penalty = penalty
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from (n, d) rows and their n labels, of any type."""
        outcome(self.fitting(X, y))
        return self

    def fitting(self, X: ArrayLike, y: ArrayLike) -> Iterator[Check]:
        """`fit`, yielding its progress. The classifier can predict from the first yield on."""
        seed = self.random_state
        seed = seed if isinstance(seed, int) else int(check_random_state(seed).randint(2**31))
        recipe = Recipe(self.loss, self.rate, self.penalty, self.epochs, seed)
        rows, labels = validate_data(self, X, y)
        check_classification_targets(labels)
        classes, labels = np.unique(labels, return_inverse=True)
        held = for_stopping(np.arange(len(rows)), seed)
        for check in train(rows, labels, len(classes), recipe, held):
            if check.kept:
                self.classes_, self.weights_, self.n_iter_ = classes, check.weights, check.step
                self.coef_, self.intercept_ = check.weights.w, check.weights.b
            yield check

    def _scores(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "weights_")
        return self.weights_.scores(validate_data(self, X, reset=False))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The (m, classes) scores. For two classes, the second's lead over the first, (m,)."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        winners = self._scores(X).argmax(axis=1)
        return self.classes_[winners]

    @available_if(lambda self: self.loss == "softmax")
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each class's probability, (m, classes), in the order of `classes_`. Hinge gives none."""
        return np.exp(log_probabilities(self._scores(X)))
