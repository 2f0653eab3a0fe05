"""`.npz`, CIFAR and Places365."""

import json
import os
import pickle

import numpy as np
import pytest

from core import InputError, load_dataset
from core.data.dataset import TEST, TRAIN
from core.data.files import files_at
from core.data.readers import places
from tests.making import cifar_files, contents, places_files, tarred, write_files

# Smooth, as pictures are, and reaching 255.
COLOUR = np.clip(
    np.random.default_rng(0).integers(-9, 10, (15, 32, 32, 3)).cumsum(1).cumsum(2) // 4
    + [40, 130, 250],
    0,
    255,
).astype(np.uint8)
LABELS = np.arange(15) % 3
TRAIN_PART, TEST_PART = (COLOUR[:10], LABELS[:10]), (COLOUR[10:], LABELS[10:])


def npz(folder, **arrays):
    np.savez(folder / "data.npz", **arrays)
    return load_dataset(folder / "data.npz")


@pytest.mark.parametrize(
    ("images", "labels"), [("x_{}", "y_{}"), ("X_{}", "Y_{}"), ("{}_images", "{}_labels")]
)
def test_keras_and_medmnist_layouts(tmp_path, images, labels):
    arrays = {
        key.format(part): array[5 * i : 5 * i + 5]
        for i, part in enumerate(["train", "val", "test"])
        for key, array in [(images, COLOUR), (labels, LABELS[:, None])]
    }
    dataset = npz(tmp_path, **arrays)
    np.testing.assert_array_equal(dataset.images, COLOUR)
    assert (dataset.labels.tolist(), dataset.parts.tolist()) == (
        LABELS.tolist(),
        [0] * 5 + [1] * 5 + [2] * 5,
    )


@pytest.mark.parametrize(
    "x",
    [
        COLOUR / 255,
        np.where(COLOUR == 255, 1.02, COLOUR / 255),
        COLOUR.astype("f4"),
        COLOUR.astype(int) * 257,
        COLOUR / 127.5 - 1,
        COLOUR.transpose(0, 3, 1, 2),
        COLOUR.reshape(15, -1),
        COLOUR.transpose(0, 3, 1, 2).reshape(15, -1),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("y", [LABELS * 1.0, np.eye(3)[LABELS], LABELS.astype("S")], ids=range(3))
def test_arrays_as_notebooks_leave_them(tmp_path, x, y):
    dataset = npz(tmp_path, x=x, y=y)
    np.testing.assert_array_equal(dataset.images, COLOUR)
    assert (dataset.labels.tolist(), dataset.classes) == (LABELS.tolist(), ("0", "1", "2"))


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": COLOUR, "y": np.ones((15, 14))}, "multi-label"),
        ({"x": np.zeros((15, 28, 28, 28), "u1"), "y": LABELS}, "Volumes"),
        ({"x": COLOUR, "y": LABELS.astype(object)}, "could run code"),
        ({"x": COLOUR * np.nan, "y": LABELS}, "NaN"),
        ({"x": COLOUR, "y": LABELS[:3]}, "15 train images but 3 labels"),
        ({"x": COLOUR, "y": LABELS, "class_names": ["a"]}, "1 classes are named"),
        ({"stuff": COLOUR}, "It has: stuff"),
    ],
)
def test_arrays_that_cannot_be_used(tmp_path, arrays, message):
    with pytest.raises(InputError, match=message):
        npz(tmp_path, **arrays)


def test_arrays_can_be_resized_and_made_grey(tmp_path):
    np.savez(tmp_path / "data.npz", x=COLOUR, y=LABELS)
    small = load_dataset(tmp_path / "data.npz", size=16, colour=False).images
    assert (
        np.abs(
            small - COLOUR.reshape(15, 16, 2, 16, 2, 3).mean((2, 4)) @ [0.299, 0.587, 0.114]
        ).mean()
        < 1
    )


@pytest.mark.parametrize("python", [False, True])
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("coarse_names", [None, ["even", "odd"]])
def test_cifar(tmp_path, python, packed, coarse_names):
    files = cifar_files(TRAIN_PART, TEST_PART, ["z", "train", "a"], python, coarse_names)
    write_files(
        tmp_path, {"cifar.tar.gz": tarred(dict(reversed(files.items())), "gz")} if packed else files
    )
    dataset = load_dataset(tmp_path)
    np.testing.assert_array_equal(dataset.images, COLOUR)
    assert (dataset.labels.tolist(), dataset.classes) == (LABELS.tolist(), ("z", "train", "a"))
    assert dataset.parts.tolist() == [TRAIN] * 10 + [TEST] * 5
    if coarse_names:
        coarse = load_dataset(tmp_path, coarse=True)
        assert (coarse.labels.tolist(), coarse.classes) == ((LABELS % 2).tolist(), ("even", "odd"))


PYTHON_2 = (  # {"data": a (1, 3072) uint8 array, "labels": [7]}, in the opcodes that Python 2 wrote
    b"\x80\x02}(U\x04datacnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R"
    b"(K\x01K\x01M\x00\x0c\x86cnumpy\ndtype\nU\x02u1K\x00K\x01\x87R(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb"
    b"\x89T\x00\x0c\x00\x00" + b"\xf0" * 3072 + b"tbU\x06labels]K\x07au."
)


@pytest.mark.parametrize(
    "data",
    [
        PYTHON_2,
        *(
            pickle.dumps(
                {b"data": np.full((1, 3072), 240, "u1"), b"labels": [np.int64(7)]}, protocol
            )
            for protocol in (2, 4, 5)
        ),
    ],
    ids=range(4),
)
def test_pickles_of_each_age(tmp_path, data):
    assert contents(load_dataset(write_files(tmp_path, {"data_batch_1": data}))) == {
        240: ("7", "train")
    }


def test_a_pickle_cannot_run_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    for content in MakesFolder(), np.array([MakesFolder()]), np.array([1], object):
        with pytest.raises(InputError, match="not a CIFAR file"):
            load_dataset(
                write_files(
                    tmp_path, {"data_batch_1": pickle.dumps({"data": content, "labels": [0]})}
                )
            )
    assert not (tmp_path / "made").exists()


def test_a_truncated_cifar_batch(tmp_path):
    with pytest.raises(InputError, match="is truncated"):
        load_dataset(write_files(tmp_path, {"data_batch_1.bin": bytes(5000)}))


@pytest.mark.parametrize("kind", ["npz", "binary", "python"])
def test_the_known_cifar_scores(tmp_path, test_data, command, kind):
    source = test_data / "cifar10/cifar10_20000_4000.npz"
    if kind != "npz":
        with np.load(source) as z:
            files = cifar_files(
                (z["x_train"], z["y_train"]),
                (z["x_test"], z["y_test"]),
                z["class_names"].tolist(),
                kind == "python",
            )
        source = write_files(tmp_path, {"cifar.tar.gz": tarred(files, "gz")}) / "cifar.tar.gz"
    for metric, correct in ("l2", 1260), ("l1", 1396):
        score = json.loads(command("evaluate", source, "--k", 1, "--metric", metric, "--json")[1])
        assert (score["correct"], score["total"]) == (correct, 4000)


def test_places_with_a_preset_a_count_and_a_size(cache):
    write_files(cache / "places365", places_files())
    dataset = load_dataset("places365", classes="three-scenes", per_class=2, size=12)
    assert dataset.images.shape == (12, 12, 12, 3)
    assert isinstance(dataset.images.base, np.memmap)
    assert contents(dataset) == {
        50 * label + first + i: (name, part)
        for label, name in enumerate(["highway", "living_room", "mountain"], 1)
        for first, part in [(0, "train"), (20, "test")]
        for i in range(2)
    }
    for row in 0, 11:
        original = dataset.original(row)
        assert (original.size, np.asarray(original).flat[0]) == (
            (256, 256),
            dataset.images[row].flat[0],
        )


def test_the_places_validation_archive_alone_is_a_dataset(tmp_path, command):
    files = places_files()
    del files["train_256_places365standard.tar"]
    assert load_dataset(write_files(tmp_path, files)).classes[0] == "bakery/shop"
    status, output, _ = command(
        "evaluate", tmp_path, "--classes", "Living Room", "highway", "--size", 8
    )
    assert (status, "2 of 2" in output) == (0, True)
    assert "It has: mountain" in command("inspect", tmp_path, "--classes", "mountains")[2]


def test_the_real_places_categories(test_data):
    names = places.class_names(files_at(test_data / "scenes/places365"))
    assert (len(set(names)), names[175], names[215], names[232]) == (
        365,
        "highway",
        "living_room",
        "mountain",
    )


def test_places_without_its_lists_or_cut_short(tmp_path):
    files = places_files()
    with pytest.raises(InputError, match=r"Put filelist_places365-standard\.tar beside"):
        load_dataset(write_files(tmp_path, {"val_256.tar": files["val_256.tar"]}))
    with pytest.raises(InputError, match="cut short"):
        load_dataset(write_files(tmp_path, {**files, "val_256.tar": files["val_256.tar"][:9000]}))


def test_a_places_tar_as_the_source_finds_its_lists_beside_it(tmp_path):
    assert len(load_dataset(write_files(tmp_path, places_files()) / "val_256.tar")) == 20
