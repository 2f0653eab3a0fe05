import json
import shutil

import numpy as np
import pytest
from scipy import ndimage
from skimage.feature import hog as their_hog

from core import InputError, load_dataset, load_model
from core.data.loading import load_uploads
from core.data.source import Reading
from core.features import FEATURES, embedding, histograms, hog, pixels
from core.features.deskewing import deskew
from core.features.extraction import features_of
from core.neighbors import deformation
from tests.making import encoded, write_files

SHALLOW = [name for name in FEATURES if not FEATURES[name].deep]


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize("across", [hog.FINE, hog.COARSE])
@pytest.mark.parametrize("kind", ["digits", (5, 32, 32, 3), (5, 37, 64), (5, 5, 9, 3)], ids=str)
def test_hog_is_scikit_images(digits, kind, across):
    images = digits.images[:40] if kind == "digits" else noise(*kind)
    side = hog.cell_side(*images.shape[1:3], across)
    theirs = [
        their_hog(image, 9, (side, side), (2, 2), channel_axis=-1 if image.ndim == 3 else None)
        for image in images
    ]
    np.testing.assert_allclose(hog.blocks_of(hog.cells(images, across)), theirs, atol=2e-5)


def test_the_colour_histogram_is_numpys():
    [image] = images = noise(1, 20, 30, 3)
    counts = np.histogramdd(image.reshape(-1, 3), 6, [(0, 258)] * 3)[0]
    np.testing.assert_allclose(histograms.colours(images)[0] ** 2, counts.ravel() / 600, atol=1e-6)


def test_a_pattern_reads_clockwise_from_the_top_left():
    image = np.array([[[9, 1, 5], [1, 5, 1], [1, 1, 7]]], np.uint8)
    assert histograms.pattern_codes(image)[0, 1, 1] == 0b10101000


def test_deskewing_is_scipys_shear_by_the_moments(digits):
    for image, ours in zip(digits.images[:30], deskew(digits.images[:30]), strict=True):
        places = np.indices(image.shape).reshape(2, -1)
        spread, middle = np.cov(places, aweights=image.ravel()), ndimage.center_of_mass(image)
        shear = np.array([[1, 0], [spread[0, 1] / spread[0, 0], 1]])
        theirs = ndimage.affine_transform(
            image / 1, shear, middle - shear @ [13.5, 13.5], order=1, mode="nearest"
        )
        np.testing.assert_allclose(ours, theirs, atol=0.501)


@pytest.mark.parametrize("name", SHALLOW)
@pytest.mark.parametrize("shape", [(1, 1), (1, 7, 3), (2, 2), (28, 28), (64, 33, 3)], ids=str)
def test_a_row_depends_on_its_image_alone(name, shape):
    images = noise(150, *shape)
    images[:2] = 0
    rows = FEATURES[name].rows(images)
    assert rows.dtype == np.uint8
    np.testing.assert_array_equal(
        rows[[0, 149]], [FEATURES[name].rows(images[[i]])[0] for i in (0, 149)]
    )


def slow_deformation(query, other):
    """Keysers's definition, loop by loop."""
    ours, theirs = np.pad(
        deformation.edges(np.array([query, other])).astype(int), [(0, 0), (0, 0), (3, 3), (3, 3)]
    )
    return np.mean(
        [
            min(
                np.square(
                    ours[:, y + 2 : y + 5, x + 2 : x + 5]
                    - theirs[:, y + dy : y + dy + 3, x + dx : x + dx + 3]
                ).sum()
                + deformation.MOVING_COST * ((dy - 2) ** 2 + (dx - 2) ** 2)
                for dy, dx in np.ndindex(5, 5)
            )
            for y, x in np.ndindex(query.shape[:2])
        ]
    )


@pytest.mark.parametrize(
    "images",
    [noise(6, 9, 13), noise(6, 7, 5, 3), noise(6, 1, 1), 255 * (noise(6, 8, 8) >> 7)],
    ids=lambda each: str(each.shape),
)
def test_the_deformation_distance_is_its_definition(images):
    found = deformation.DeformationIndex(pixels(images), images.shape[1:]).search(
        pixels(images[:2]), 6
    )
    expected = np.array(
        [[slow_deformation(query, other) for other in images] for query in images[:2]]
    )
    np.testing.assert_array_equal(found.indices, np.argsort(expected, axis=1, kind="stable"))
    np.testing.assert_allclose(found.distances, np.sort(expected, axis=1))


def test_one_deformation_search_serves_every_k_and_skips_a_group(digits):
    rows, groups = pixels(digits.images[:900]), np.arange(900) % 3
    index = deformation.DeformationIndex(rows, (28, 28))
    deep, one = (
        index.search(rows[:count], k, groups=(groups, groups[:count]))
        for count, k in ((50, 100), (1, 3))
    )
    np.testing.assert_array_equal(deep.indices[:1, :3], one.indices)
    assert (groups[deep.indices] != groups[:50, None]).all()
    with pytest.raises(InputError, match="ranks 200"):
        index.search(rows[:1], 201)


def test_deformation_needs_images(command):
    status, _, errors = command(
        "evaluate", "mnist-sample", "--features", "hog", "--metric", "deformation"
    )
    assert (status, "pixels or deskewed" in errors) == (2, True)


def test_without_the_extra_the_option_says_how_to_get_it(command, monkeypatch):
    monkeypatch.setattr(embedding, "available", lambda: False)
    status, _, errors = command("evaluate", "mnist-sample", "--features", "dinov2")
    assert (status, "[deep]" in errors) == (2, True)


def test_embeddings_are_of_originals_resume_and_are_kept_by_content(cache, tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(embedding, "available", lambda: True)
    monkeypatch.setattr(
        embedding,
        "embed",
        lambda images: seen.append(images[0]) or np.full((1, 384), images.mean(), np.float32),
    )
    files = {f"{i % 2}/{i}.png": encoded(image) for i, image in enumerate(noise(6, 224, 224, 3))}
    write_files(tmp_path / "first", files)
    dataset, rows = load_dataset(tmp_path / "first"), np.arange(6)

    def stop_at_four(task, done, total):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        features_of(dataset, rows, "dinov2", stop_at_four)
    whole = features_of(dataset, rows, "dinov2")
    np.testing.assert_array_equal(seen, noise(6, 224, 224, 3))
    next(cache.glob("embeddings/*/*")).write_bytes(b"damaged")
    moved = load_dataset(shutil.copytree(tmp_path / "first", tmp_path / "second"), size=16)
    np.testing.assert_array_equal(features_of(moved, rows, "dinov2"), whole)
    assert len(seen) == 7
    shutil.rmtree(cache / "embeddings")
    np.testing.assert_array_equal(
        features_of(load_uploads(files.items(), Reading()), rows, "dinov2"), whole
    )
    assert not (cache / "embeddings").exists()


def evaluated(command, *arguments):
    status, output, errors = command("evaluate", *arguments, "--json")
    assert status == 0, errors
    return json.loads(output)["accuracy"]


def test_deskewing_and_deformation_on_mnist(command, test_data):
    assert (
        evaluated(command, test_data / "mnist", "--features", "deskewed", "--metric", "deformation")
        >= 0.9935
    )


def test_hog_and_colour_on_cifar(command, test_data):
    assert (
        evaluated(
            command, test_data / "cifar10", "--features", "hog+color", "--classifier", "softmax"
        )
        >= 0.52
    )


def test_scenes_without_the_extra(command, test_data):
    assert evaluated(command, test_data / "scenes/scenes15") >= 0.6


def test_scenes_with_the_real_network(command, test_data, tmp_path):
    pytest.importorskip("transformers", reason="the extra `deep` is not installed")
    scenes = test_data / "scenes/scenes15"
    assert evaluated(command, scenes, "--features", "dinov2") >= 0.91
    assert (
        command(
            "train",
            scenes,
            "--features",
            "dinov2",
            "--metric",
            "cosine",
            "--k",
            1,
            "-o",
            tmp_path / "m",
        )[0]
        == 0
    )
    known = next(scenes.glob("train/Highway/*"))
    write_files(tmp_path, {"noise.png": encoded(noise(200, 200))})
    same, strange = json.loads(
        command("predict", tmp_path / "m", known, tmp_path / "noise.png", "--json")[1]
    )
    assert (same["label"], same["unfamiliar"], strange["unfamiliar"]) == ("Highway", False, True)
    model = load_model(tmp_path / "m")
    assert model.examine(model.preparation(known).pixels[None]).strangeness == pytest.approx(
        0, abs=1e-9
    )
