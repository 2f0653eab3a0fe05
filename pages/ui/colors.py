"""One colour for each class, and one for each metric, the same everywhere and in both themes."""

import colorsys

from core.neighbors.metrics import DISTANCES

_CLASSES = (
    *("#3F8FD8", "#E69F00", "#2BA876", "#D9534F", "#9A6FD0"),
    *("#A9744F", "#E07FB8", "#8A949B", "#A9B02C", "#35BCD0"),
)
SERIES = ("#1C9A9B", "#D9662B", "#7C78E0", "#B5578F", "#6B8E23", "#8A949B")
METRIC_COLORS = dict(zip(DISTANCES, SERIES, strict=False))


def class_color(label: int) -> str:
    if label < len(_CLASSES):
        return _CLASSES[label]
    # Steps of the golden angle keep neighbouring classes far apart in hue.
    channels = colorsys.hls_to_rgb(label * 0.381966 % 1, 0.45 + 0.08 * (label % 3), 0.55)
    return "#" + "".join(f"{round(255 * channel):02X}" for channel in channels)
