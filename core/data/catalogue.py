"""The datasets that have a name."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from . import cards
from .dataset import TEST, TRAIN, Dataset
from .readers.arrays import join_parts

SAMPLES = Path(__file__).parent / "samples"
CATALOGUE = {"mnist-sample": cards.MNIST_SAMPLE, "fashion-mnist-sample": cards.FASHION_SAMPLE}


def load_named(name: str) -> Dataset:
    card = CATALOGUE[name]
    with np.load(SAMPLES / f"{name}.npz") as arrays:
        parts = {
            TRAIN: (arrays["x_train"], arrays["y_train"]),
            TEST: (arrays["x_test"], arrays["y_test"]),
        }
    return replace(join_parts(name, parts, card.classes), card=card)
