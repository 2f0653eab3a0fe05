import gzip

import numpy as np
import pytest

from core import InputError, load_dataset
from core.data.dataset import TEST, TRAIN
from tests.making import idx_bytes, write_idx

IMAGES = np.random.default_rng(0).integers(0, 256, (12, 5, 7), np.uint8)
LABELS = np.array([10, 2, 3] * 4)
WHOLE = idx_bytes(IMAGES)


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_of_idx_files(tmp_path, packed):
    write_idx(tmp_path, IMAGES[:9], LABELS[:9], "train", packed)
    dataset = load_dataset(write_idx(tmp_path, IMAGES[9:], LABELS[9:], "t10k", packed))
    np.testing.assert_array_equal(dataset.images, IMAGES)
    assert dataset.classes == ("2", "3", "10")
    assert [int(dataset.classes[label]) for label in dataset.labels] == LABELS.tolist()
    assert dataset.parts.tolist() == [TRAIN] * 9 + [TEST] * 3


def test_names_as_unpacking_leaves_them(tmp_path):
    write_idx(tmp_path / "raw", IMAGES, LABELS, packed=True)
    (tmp_path / "raw/train-images.idx3-ubyte").write_bytes(WHOLE)
    (tmp_path / "raw/train-labels-idx1-ubyte.gz").write_bytes(idx_bytes(LABELS))
    np.testing.assert_array_equal(load_dataset(tmp_path).images, IMAGES)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WHOLE[:-1], "is truncated: its header promises 12 × 5 × 7 = 420 bytes, and 419 follow"),
        (WHOLE[:9], "is truncated"),
        (b"", "is truncated"),
        (gzip.compress(WHOLE)[:-30], "is truncated"),
        (WHOLE + b"x", "too long"),
        (b"<html>Not found</html>", "not an IDX file of images"),
        (WHOLE[:4] + b"\xff" * 12, "over the limit"),
        (idx_bytes(IMAGES[:5]), "5 train images but 12 labels"),
    ],
    ids=range(8),
)
def test_a_broken_file_is_named_with_its_fault(tmp_path, content, message):
    (write_idx(tmp_path, IMAGES, LABELS) / "train-images-idx3-ubyte").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path)


def test_missing_labels_and_two_datasets_in_one_folder(tmp_path):
    (write_idx(tmp_path / "a", IMAGES, LABELS) / "train-labels-idx1-ubyte").unlink()
    with pytest.raises(InputError, match="train labels is missing"):
        load_dataset(tmp_path)
    write_idx(tmp_path / "b", IMAGES, LABELS)
    with pytest.raises(InputError, match="two datasets"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("name", ["mnist-sample", "fashion-mnist-sample"])
def test_the_samples_are_balanced(name):
    dataset = load_dataset(name)
    assert dataset.images.shape == (5000, 28, 28)
    assert dataset.counts(dataset.parts == TRAIN).tolist() == [400] * 10
    assert dataset.counts(dataset.parts == TEST).tolist() == [100] * 10


def test_the_samples_keep_their_makers_pixels_and_labels(test_data, fashion_folder):
    for name, folder in (
        ("mnist-sample", test_data / "mnist"),
        ("fashion-mnist-sample", fashion_folder),
    ):
        sample, full = (
            {
                (image.tobytes(), label)
                for image, label in zip(data.images, data.labels, strict=True)
            }
            for data in map(load_dataset, (name, folder))
        )
        assert len(sample & full) == 5000


def test_mean_images_and_the_fingerprint(tmp_path):
    dataset = load_dataset(write_idx(tmp_path, IMAGES, LABELS))
    np.testing.assert_array_equal(
        dataset.mean_images(np.arange(9))[0], IMAGES[1:9:3].mean(0).round()
    )
    changed = IMAGES.copy()
    changed[7, 3, 3] ^= 1
    assert load_dataset(write_idx(tmp_path, changed, LABELS)).fingerprint != dataset.fingerprint
