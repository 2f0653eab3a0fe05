"""Labelled points in the plane, whose shapes show what a classifier can and can't separate."""

from collections.abc import Callable

import numpy as np

from ..errors import look_up

EXTENT = 1.5  # the noiseless shapes lie within ±1, and noise seldom takes a point past this

Points = tuple[np.ndarray, np.ndarray]


def _polar(radius: np.ndarray | float, turns: np.ndarray) -> np.ndarray:
    angle = 2 * np.pi * turns
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def blobs(count: int, random: np.random.Generator) -> Points:
    labels = np.arange(count) % 3
    return _polar(0.6, labels / 3 + 0.25) + random.normal(0, 0.2, (count, 2)), labels


def moons(count: int, random: np.random.Generator) -> Points:
    labels = np.arange(count) % 2
    arc = _polar(2 / 3, random.uniform(0, 0.5, count)) - [1 / 3, 1 / 6]
    return arc * (1 - 2 * labels[:, None]), labels


def circles(count: int, random: np.random.Generator) -> Points:
    labels = np.arange(count) % 2
    return _polar(1 - 0.55 * labels, random.random(count)), labels


def spirals(count: int, random: np.random.Generator) -> Points:
    labels, radius = np.arange(count) % 3, np.sqrt(random.uniform(0.01, 1, count))
    return _polar(radius, 0.8 * radius + labels / 3), labels


def xor(count: int, random: np.random.Generator) -> Points:
    points = random.uniform(-1, 1, (count, 2))
    return points, (points.prod(axis=1) < 0).astype(int)


SHAPES: dict[str, Callable[[int, np.random.Generator], Points]] = {
    "Moons": moons,
    "Blobs": blobs,
    "Circles": circles,
    "Spirals": spirals,
    "XOR": xor,
}


def make_points(shape: str, count: int, noise: float, seed: int) -> Points:
    """Float (count, 2) points, each moved by normal noise of this deviation, and their labels."""
    random = np.random.default_rng(seed)
    points, labels = look_up(SHAPES, shape, "shape")(count, random)
    return points + noise * random.standard_normal((count, 2)), labels
