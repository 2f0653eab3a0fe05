"""The choices that make a model."""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple


class Kind(NamedTuple):
    title: str
    meaning: str
    loss: str | None = None  # what a linear classifier minimises


CLASSIFIERS = {
    "knn": Kind("k-NN", "remembers every training image, and lets the nearest ones vote"),
    "softmax": Kind("Softmax", "linear: learns to make the true class probable", "softmax"),
    "svm": Kind("SVM", "linear: learns to keep the true class ahead by a margin", "hinge"),
}
DEEPEST = 100  # a search to this depth serves every k that the dashboard offers
RATE, PENALTY = 0.1, 0.1


@dataclass(frozen=True)
class Settings:
    features: str = "pixels"
    metric: str = "l2"  # this and the next two are for k-NN
    k: int = 3
    weights: str = "uniform"
    classifier: str = "knn"
    rate: float = RATE  # this and the next are for the linear classifiers
    penalty: float = PENALTY

    @property
    def linear(self) -> bool:
        return self.classifier != "knn"

    @property
    def used(self) -> dict[str, Any]:
        """The choices that matter to this classifier."""
        unused = ("metric", "k", "weights") if self.linear else ("rate", "penalty")
        return {name: value for name, value in asdict(self).items() if name not in unused}

    @property
    def record(self) -> dict[str, Any]:
        """Every choice, for a table: None where it plays no part."""
        return dict.fromkeys(asdict(self)) | self.used

    def essence(self) -> "Settings":
        """With the unused choices at their defaults, so that equal models compare equal."""
        return Settings(**self.used)

    def before_voting(self) -> "Settings":
        """The part that training and searching depend on. Every k and weighting shares it."""
        return replace(self, k=1, weights="uniform").essence()

    def __str__(self) -> str:
        if self.linear:
            return (
                f"{self.features}, {self.classifier}, rate {self.rate:g}, penalty {self.penalty:g}"
            )
        return f"{self.features}, {self.metric}, k = {self.k}, {self.weights} votes"
