"""Class folders as people make them, on disk, in archives and uploaded."""

import os
import unicodedata

import numpy as np
import pytest
from PIL import Image

from core import InputError, load_dataset
from core.data import loading
from core.data.loading import load_uploads
from core.data.source import Reading
from core.evaluation.splits import Split
from core.model.preparation import Preparation
from tests.making import contents, encoded, shade, tarred, write_files, zipped

CLUTTER = [
    "__MACOSX/cat/._1.png",
    "cat/._1.png",
    ".DS_Store",
    "dog/Thumbs.db",
    ".ipynb_checkpoints/1.png",
    "cat/.ipynb_checkpoints/1.png",
]


@pytest.fixture(params=["folder", "zip", "tar", "tar.gz", "upload", "zip in zip"])
def load(request, tmp_path):
    def from_files(files, **reading):
        if request.param == "upload":
            return load_uploads(files.items(), Reading(**reading))
        if request.param == "folder":
            (tmp_path / "empty").mkdir()
            return load_dataset(write_files(tmp_path, files), **reading)
        name, data = {
            "zip": lambda: ("set.ZIP", zipped(files)),
            "tar": lambda: ("set.tar", tarred(files)),
            "tar.gz": lambda: ("set.tar.gz", tarred(files, "gz")),
            "zip in zip": lambda: ("set.zip", zipped({"inner.zip": zipped(files)})),
        }[request.param]()
        return load_dataset(write_files(tmp_path, {name: data}) / name, **reading)

    return from_files


def laid_out(tmp_path, *paths):
    return load_dataset(write_files(tmp_path, {path: shade(i) for i, path in enumerate(paths)}))


def test_a_messy_dataset(load):
    accented = unicodedata.normalize("NFD", "café")
    files = {
        "wrap/per/Train/cat/1.png": shade(1),
        "wrap/per/Train/cat/really a png.jpg": shade(2),
        "wrap/per/Train/猫/no extension": shade(3),
        f"wrap/per/Train/{accented}/1.png": shade(4),
        "wrap/per/VALID/Cat/1.png": shade(5),
        "wrap/per/test/café/1.png": shade(6),
        "wrap/per/Train/cat/broken.png": shade(7)[:40],
        "wrap/per/Train/notes/read me.txt": b"words",
        **{f"wrap/per/Train/{name}": shade(9) for name in CLUTTER},
    }
    dataset = load(files)
    assert dataset.classes == ("café", "cat", "猫")
    assert contents(dataset) == {
        1: ("cat", "train"), 2: ("cat", "train"), 3: ("猫", "train"), 4: ("café", "train"),
        5: ("cat", "validation"), 6: ("café", "test"),
    }  # fmt: skip
    assert [path.split("/")[-1] for path, _ in dataset.skipped] == ["broken.png", "read me.txt"]
    assert all("image" in reason for _, reason in dataset.skipped)


def test_originals_stay_reachable(load):
    dataset = load({"a/1.png": shade(1, (300, 200)), "b/2.png": shade(2, (90, 120))}, size=16)
    assert dataset.images.shape == (2, 16, 16)
    assert [
        (dataset.original(row).size, dataset.original(row).getpixel((0, 0))) for row in (0, 1)
    ] == [((300, 200), 1), ((90, 120), 2)]


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("car/1.png train/1.png ship/1.png", "car train ship"),
        ("train/car/1.png train/train/1.png test/train/1.png", "car train train:test"),
        ("valid/1.png invalid/1.png", "valid invalid"),
        (
            "car/a/1.png train/b/1.png train/c/1.png ship/d/1.png bus/e/1.png",
            "car train train ship bus",
        ),
        (
            "seg_train/seg_train/a/1.png seg_train/seg_train/b/1.png "
            "seg_test/seg_test/a/1.png seg_pred/1.png",
            "a b a:test -",
        ),
        ("training_set/a/1.png training_set/b/1.png validation/b/1.png", "a b b:validation"),
        ("train/a/1.png train/b/1.png test/1.png", "a b -"),
        ("train/a/1.png train/b/1.png test/test/1.png", "a b -"),
        ("train/a/images/1.png train/b/images/1.png test/a/images/1.png", "a b a:test"),
        ("a/train/1.png a/test/1.png b/train/1.png", "a a:test b"),
        ("cover.png data/a/1.png data/b/1.png", "- a b"),
        ("test/a/1.png test/b/1.png", "a b"),
        ("cars_train/a/1.png cars_train/b/1.png cars_test/a/1.png", "a b a:test"),
        ("train2017/a/1.png train2017/b/1.png val2017/a/1.png", "a b a:validation"),
        ("pets/train/a/1.png pets/train/b/1.png pets/test/a/1.png docs/1.png", "a b a:test -"),
        ("data/a/1.png data/b/1.png docs/1.png", "a b -"),
        ("good/day1/1.png good/day2/1.png good/day3/1.png bad/1.png", "good good good bad"),
        ("train/a/images/1.png train/b/images/1.png val/images/1.png", "a b -"),
        ("test1/1.png test2/1.png", "test1 test2"),
        ("A/1.png a/1.png", "A a"),
    ],
)
def test_layouts(tmp_path, paths, expected):
    if "A/1" in paths and write_files(tmp_path, {".x": b""}).joinpath(".X").exists():
        pytest.skip("this file system ignores letter case")
    dataset = laid_out(tmp_path, *paths.split())
    found = {
        i: f"{label}:{part}".removesuffix(":train")
        for i, (label, part) in contents(dataset).items()
    }
    assert [found.get(i, "-") for i in range(len(paths.split()))] == expected.split()
    assert len(dataset.skipped) == expected.count("-")


def test_split_folders_without_classes_say_what_is_missing(tmp_path):
    with pytest.raises(InputError, match="have no labels"):
        laid_out(tmp_path, "train/cat.0.png", "test/1.png")


@pytest.mark.parametrize("paths", [["cats/1.png", "cats/2.png"], ["1.png", "2.png"]])
def test_one_class_can_be_inspected_but_not_scored(tmp_path, command, paths):
    assert "only one class" in laid_out(tmp_path, *paths).notes[0]
    assert command("inspect", tmp_path)[0] == 0
    for verb in "tune", "evaluate":
        status, _, errors = command(verb, tmp_path)
        assert (status, "at least two" in errors) == (2, True)


def test_a_class_of_one_is_trained_on_and_one_only_in_test_counts_as_wrong(tmp_path, command):
    trains = [f"train/a/{i}.png" for i in range(9)]
    dataset = laid_out(tmp_path, *trains, "train/lone/1.png", "test/new/1.png")
    assert all(
        "lone" in [dataset.classes[i] for i in dataset.labels[Split(dataset, seed).train]]
        for seed in range(9)
    )
    status, output, errors = command("evaluate", tmp_path)
    assert (status, "0 of 1" in output) == (0, True)
    assert "only among the test images, where no model can get them right: “new”" in errors
    assert (
        "Only one image to learn from, so how well it is recognised can't be measured: “lone”"
        in errors
    )


def test_renaming_a_class_moves_no_image(tmp_path):
    first, second = (
        laid_out(tmp_path / name, *[f"{label}/{i}.png" for label in (name, "m") for i in range(4)])
        for name in "az"
    )
    np.testing.assert_array_equal(first.images, second.images)


def test_small_images_of_one_size_are_left_as_they_are(tmp_path):
    images = np.random.default_rng(0).integers(0, 256, (3, 20, 33, 3), np.uint8)
    dataset = load_dataset(
        write_files(
            tmp_path, {f"{i % 2}/{i}.png": encoded(image) for i, image in enumerate(images)}
        )
    )
    np.testing.assert_array_equal(dataset.images, images)


@pytest.mark.parametrize(
    ("mode", "size", "reading", "shape"),
    [
        ("RGB", (400, 300), {}, (64, 64, 3)),
        ("L", (400, 300), {}, (64, 64)),
        ("L", (400, 100), {}, (32, 128)),
        ("RGB", (400, 300), {"size": 20, "colour": False}, (20, 20)),
        ("L", (8, 8), {"colour": True}, (8, 8, 3)),
    ],
)
def test_the_working_form(tmp_path, mode, size, reading, shape):
    files = {f"{name}/1.jpg": encoded(Image.new(mode, size, "orange"), "JPEG") for name in "ab"}
    assert load_dataset(write_files(tmp_path, files), **reading).images.shape[1:] == shape


def test_crop_keeps_the_middle_and_pad_keeps_it_all(tmp_path):
    wide = np.full((100, 300), 200, np.uint8)
    wide[20:80, 20:80] = 0
    write_files(tmp_path, {"a/1.png": encoded(wide), "b/1.png": encoded(wide)})
    assert load_dataset(tmp_path, size=30, fit="crop").images.min() == 200
    padded = load_dataset(tmp_path, size=30, fit="pad").images[0]
    assert (padded[15, 5], padded[2, 5], padded[15, 25]) == (0, 200, 200)


@pytest.mark.parametrize("reading", [{}, {"fit": "pad", "size": 24, "colour": True}])
def test_an_uploaded_training_photo_becomes_the_very_same_pixels(test_data, reading):
    dataset = load_dataset(test_data / "scenes/scenes15", **reading)
    prepare = Preparation.fit(dataset, dataset.images, "pixels")
    for row in range(0, len(dataset), 40):
        given = prepare(test_data / "scenes/scenes15" / dataset.paths[row]).pixels
        np.testing.assert_array_equal(given, dataset.images[row])


def test_links_and_pipes_in_a_folder(tmp_path):
    write_files(tmp_path, {"a/1.png": shade(1), "b/1.png": shade(2)})
    (tmp_path / "a/loop").symlink_to(tmp_path)
    (tmp_path / "a/gone.png").symlink_to("nowhere")
    os.mkfifo(tmp_path / "b/pipe.png")
    dataset = load_dataset(tmp_path)
    assert (len(dataset), [path for path, _ in dataset.skipped]) == (2, ["a/gone.png"])


def test_an_archive_beside_its_unpacked_self_is_not_read_twice(tmp_path):
    files = {
        f"{i % 2}/{i}.png": encoded(np.random.default_rng(i).integers(0, 256, (40, 40), np.uint8))
        for i in range(4)
    }
    assert len(load_dataset(write_files(tmp_path, {**files, "copy.zip": zipped(files)}))) == 4


def test_the_volumes_of_a_cloud_drives_download(tmp_path):
    files = {
        "d-2024Z-001.zip": zipped({"d/a/1.png": shade(1)}),
        "d-2024Z-002.zip": zipped({"d/b/1.png": shade(2), "d/a/2.png": shade(3)}),
    }
    assert load_dataset(write_files(tmp_path, files)).counts().tolist() == [2, 1]


def test_an_array_file_beside_class_folders_is_passed_over(tmp_path):
    np.savez(tmp_path / "embeddings.npz", x=np.ones((2, 384)), y=[0, 1])
    assert laid_out(tmp_path, "a/1.png", "b/1.png").classes == ("a", "b")


def test_a_zip_for_each_part(tmp_path):
    files = {
        "train.zip": zipped({"a/1.png": shade(1), "b/1.png": shade(2)}),
        "test.zip": zipped({"test/a/1.png": shade(3)}),
    }
    assert contents(load_dataset(write_files(tmp_path, files))) == {
        1: ("a", "train"),
        2: ("b", "train"),
        3: ("a", "test"),
    }


def test_an_unchanged_folder_is_not_read_again_and_a_changed_one_is(tmp_path, monkeypatch):
    first = load_dataset(
        write_files(tmp_path, {"a/1.png": shade(1, (70, 70)), "b/1.png": shade(2), "b/x.png": b""})
    )
    with monkeypatch.context() as patch:
        patch.setattr(loading, "_read", None)
        again = load_dataset(tmp_path)
    assert (again.fingerprint, again.skipped, again.notes, again.paths) == (
        first.fingerprint,
        first.skipped,
        first.notes,
        first.paths,
    )
    was = (tmp_path / "b/1.png").stat()
    os.utime(
        write_files(tmp_path, {"b/1.png": shade(3)}) / "b/1.png",
        ns=(was.st_atime_ns, was.st_mtime_ns),
    )
    assert set(contents(load_dataset(tmp_path))) == {1, 3}
    (tmp_path / "b").rename(tmp_path / "c")
    assert load_dataset(tmp_path).classes == ("a", "c")


@pytest.mark.parametrize("place", [0, 20, 5000, 8300, -5, None])
def test_a_damaged_cache_entry_is_passed_over(tmp_path, cache, place):
    fingerprint = load_dataset(
        write_files(tmp_path, {"a/1.png": shade(1, (65, 65)), "b/1.png": shade(2)}), size=65
    ).fingerprint
    [entry] = cache.glob("read/*.npy")
    data = bytearray(entry.read_bytes())
    if place is not None:
        data[place] ^= 1
    entry.write_bytes(data[:300] if place is None else data)
    assert load_dataset(tmp_path, size=65).fingerprint == fingerprint


def test_a_cache_that_cannot_be_written_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setenv(
        "NEARSIGHT_CACHE", str(write_files(tmp_path, {".file": b""}) / ".file/cache")
    )
    assert len(laid_out(tmp_path, "a/1.png", "b/1.png")) == 2


def test_uploads_leave_nothing_in_the_cache(cache):
    assert (
        len(
            load_uploads(
                [("set.tgz", tarred({"a/1.png": shade(1), "b/1.png": shade(2)}, "gz"))], Reading()
            )
        )
        == 2
    )
    assert not list(cache.iterdir())
