import numpy as np
import pytest
from PIL import Image

from core import load_dataset
from core.evaluation.splits import Split
from core.model import Model
from tests.making import encoded, on_paper


def fitted(dataset):
    return Model.fit(dataset, Split(dataset).development, dataset.card.defaults)


def given(model, files):
    return np.array([model.prepare(model.read(file)) for file in files])


@pytest.mark.parametrize("name", ["mnist-sample", "fashion-mnist-sample"])
def test_an_image_in_the_datasets_form_passes_unchanged(name):
    dataset = load_dataset(name)
    np.testing.assert_array_equal(
        given(fitted(dataset), map(encoded, dataset.images)), dataset.images
    )


@pytest.mark.parametrize(
    "change",
    [
        on_paper,
        lambda digit: 255 - digit,
        lambda digit: 255 - on_paper(digit),
        lambda digit: np.dstack([0 * digit, digit]).repeat(5, 0).repeat(5, 1),
        lambda digit: np.hstack([on_paper(digit), np.full((300, 14), 255, np.uint8)]),
    ],
    ids=["paper", "inverted", "chalk", "transparent", "bright rim"],
)
def test_digits_as_people_bring_them(digits, change):
    model = fitted(digits)
    labels = model.predict(
        given(model, (encoded(change(digit)) for digit in digits.images[-60:]))
    ).labels
    assert (labels == digits.labels[-60:]).mean() > 0.85


def test_a_product_on_white():
    fashion = load_dataset("fashion-mnist-sample")
    model = fitted(fashion)
    photos = (
        np.pad(255 - image, 9, constant_values=255).repeat(6, 0).repeat(6, 1)
        for image in fashion.images[-100:]
    )
    assert (
        model.predict(given(model, map(encoded, photos))).labels == fashion.labels[-100:]
    ).mean() > 0.65


def test_real_handwriting(digits, test_data):
    paths, model = sorted(test_data.glob("handwritten-digits/*/[0-9]*")), fitted(digits)
    assert len(paths) == 79
    assert (
        model.predict(given(model, paths)).labels == [int(path.name[0]) for path in paths]
    ).sum() >= 64


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 900), (50, 50)])
def test_blank_pictures_of_any_shape(digits, size):
    assert not given(fitted(digits), [encoded(Image.new("RGB", size, "white"))]).any()


def test_a_faint_shadow_is_not_taken_for_a_stroke(digits, test_data):
    model = fitted(digits)
    photo = test_data / "handwritten-digits/desyrani/3_photo.jpg"
    assert model.predict(given(model, [photo])).labels == [3]
