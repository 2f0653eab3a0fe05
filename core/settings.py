"""The choices that make a model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    features: str = "pixels"
    metric: str = "l2"
    k: int = 3
    weights: str = "uniform"

    def __str__(self) -> str:
        return f"{self.features}, {self.metric}, k = {self.k}, {self.weights} votes"
