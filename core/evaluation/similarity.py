"""A flat map of images, on which similar ones lie near each other."""

import numpy as np

from ..errors import InputError, look_up
from ..features import FEATURES
from ..features.extraction import features_of
from ..features.scaling import principal
from ..memo import memoised
from ..progress import Progress, quiet
from .splits import Split

PROJECTIONS = {
    "PCA": "The two directions in which the images vary most.",
    "t-SNE": "Near neighbours are kept together. Long distances on this map mean little.",
}
MOST_POINTS = 2000


@memoised
def similarity_map(
    split: Split, features: str, projection: str, progress: Progress = quiet
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of the dataset, a sample of the development images, and their (n, 2) places."""
    look_up(PROJECTIONS, projection, "projection")
    rows = np.sort(np.random.default_rng(0).permutation(split.development)[:MOST_POINTS])
    feature = look_up(FEATURES, features, "features")
    values = features_of(split.dataset, rows, features, progress)
    if len(rows) < 4 or values.shape[1] < 2 or (values == values[0]).all():
        raise InputError("A map needs at least four images that are not all the same.")
    values = feature.fitted(values)(values)
    if projection == "PCA":
        return rows, principal(values, 2)(values)
    from sklearn.manifold import TSNE  # slow to import

    layout = TSNE(perplexity=min(30, (len(rows) - 1) / 3), max_iter=500, random_state=0)
    return rows, layout.fit_transform(principal(values)(values))
