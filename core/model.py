"""Settings, features and a classifier together: images in, predictions out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from .data.cutout import WORKING_SIDE, Cutout, cut_out, find_cutout
from .data.dataset import Dataset
from .data.form import Form
from .data.images import ImageSource, read_image
from .errors import look_up
from .features import FEATURES
from .neighbors.search import Found, NeighborIndex, checked_k
from .neighbors.voting import vote
from .settings import Settings


class Predictions(NamedTuple):
    labels: np.ndarray  # (images,) class numbers
    shares: np.ndarray  # (images, classes) of the vote
    neighbors: np.ndarray  # (images, k) rows of the dataset, nearest first
    distances: np.ndarray


@dataclass(frozen=True, eq=False)
class Model:
    settings: Settings
    classes: tuple[str, ...]
    form: Form
    cutout: Cutout | None
    rows: np.ndarray  # which images of the dataset it holds
    labels: np.ndarray
    scale: Callable[[np.ndarray], np.ndarray]
    index: NeighborIndex

    @classmethod
    def fit(
        cls,
        dataset: Dataset,
        rows: np.ndarray,
        settings: Settings,
        images: np.ndarray | None = None,
    ) -> "Model":
        """Train on these rows of the dataset, which for k-NN is to remember them.

        A caller that has those rows' `images` already passes them, which spares a copy.
        """
        images = dataset.take(rows) if images is None else images
        feature = look_up(FEATURES, settings.features, "features")
        extracted = feature.extract(images)
        scale = feature.fitted(extracted)
        # Pictures that we resized have no conventions but that resizing, which `form` repeats.
        cutout = None if dataset.resized_to else find_cutout(images)
        index = NeighborIndex(scale(extracted), settings.metric)
        return cls(
            settings,
            dataset.classes,
            dataset.form,
            cutout,
            rows,
            dataset.labels[rows],
            scale,
            index,
        )

    def voting(self, k: int, weights: str) -> "Model":
        """The same model with another vote. Neighbours found before still serve it."""
        return replace(self, settings=replace(self.settings, k=k, weights=weights))

    def read(self, source: ImageSource) -> Image.Image:
        """Decode a file, no larger than `prepare` needs."""
        return read_image(source, at_least=WORKING_SIDE) if self.cutout else self.form.read(source)

    def prepare(self, picture: Image.Image) -> np.ndarray:
        """The pixels that the model is given for a picture."""
        return cut_out(picture, self.form, self.cutout) if self.cutout else self.form.apply(picture)

    def search(self, images: np.ndarray, k: int) -> Found:
        return self.index.search(self.scale(FEATURES[self.settings.features].extract(images)), k)

    def decide(self, found: Found) -> Predictions:
        """Vote among the first k of the neighbours found."""
        k = checked_k(self.settings.k, found.indices.shape[1])
        indices, distances = found.indices[:, :k], found.distances[:, :k]
        votes = vote(self.labels[indices], distances, self.settings.weights, len(self.classes))
        return Predictions(votes.winners, votes.shares, self.rows[indices], distances)

    def predict(self, images: np.ndarray) -> Predictions:
        """Classify uint8 images that have the dataset's form."""
        return self.decide(self.search(images, self.settings.k))
