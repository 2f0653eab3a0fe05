import csv
import io
import json
import os
import zipfile

import numpy as np
import pytest

from core import InputError, load_dataset, load_model
from core.evaluation.fitting import calibrated
from core.evaluation.splits import Split
from core.evaluation.tuning import final_answers
from core.features import FEATURES
from core.model.files import model_bytes
from core.settings import Settings
from tests.making import ROOT, encoded, figures, on_paper, write_files, zipped

STORED = ROOT / "tests/models"
SETTINGS = [
    *(
        Settings(name, classifier=kind)
        for name in FEATURES
        if not FEATURES[name].deep
        for kind in ("knn", "svm")
    ),
    Settings("deskewed", "deformation", 2, "distance"),
]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path, (images, names) = tmp_path_factory.mktemp("figures") / "figures.npz", figures(90, seed=0)
    np.savez(path, x=images, y=names)
    return path


@pytest.fixture
def file(tmp_path):
    (tmp_path / "model").write_bytes((STORED / "version-1-deformation.nearsight").read_bytes())
    return tmp_path / "model"


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_a_file_gives_the_models_and_the_final_scores_answers(source, settings):
    split = Split(load_dataset(source))
    model, images = calibrated(split, settings), split.dataset.images[split.test]
    loaded = load_model(model_bytes(model))
    assert (
        loaded.predict(images)
        == model.predict(images)
        == [loaded.predict(image)[0] for image in images]
    )
    assert [each.label for each in loaded.predict(images)] == [
        model.classes[label] for label in final_answers(split, settings).predicted
    ]
    assert model_bytes(loaded) == model_bytes(model)


@pytest.mark.parametrize("name", ["deformation", "hog", "pca-softmax"])
def test_version_1_files_open_for_ever(name):
    """Never write these files or their answers anew: they stand for what users have saved."""
    expected = json.loads((STORED / "version-1-answers.json").read_text())[name]
    predictions = load_model(STORED / f"version-1-{name}.nearsight").predict(
        np.load(STORED / "pictures.npy")
    )
    assert [[each.label, each.unfamiliar] for each in predictions] == [
        each[:2] for each in expected
    ]
    assert [each.confidence for each in predictions] == pytest.approx(
        [each[2] for each in expected], abs=1e-3
    )


def rewritten(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(members["model.json"])
    change(header, members)
    return zipped(members | {"model.json": json.dumps(header).encode()})


def pickled():
    np.save(buffer := io.BytesIO(), np.array([{}]), allow_pickle=True)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header, _: header.update(version=2), "version 2.*Upgrade"),
        (lambda header, _: header.update(classes=["a", "b"]), "labels"),
        (lambda header, _: header["settings"].update(k=999), "damaged"),
        (lambda header, _: header["preparation"]["form"].update(width=10**9), "form"),
        (lambda _, members: members.pop("rows.npy"), "damaged"),
        (lambda _, members: members.update({"labels.npy": pickled()}), "allow_pickle"),
    ],
)
def test_a_damaged_or_newer_file_is_named_so(file, change, message):
    with pytest.raises(InputError, match=message):
        load_model(rewritten(file.read_bytes(), change))


def test_the_commands_agree_with_the_library(command, source, tmp_path):
    images, names = figures(6, seed=5)
    photos = {
        f"{name}/={i}.png": encoded(on_paper(image))
        for i, (image, name) in enumerate(zip(images, names, strict=True))
    }
    write_files(
        tmp_path / "in",
        photos | {"notes.txt": b"words", "broken.jpg": b"\xff\xd8", ".DS_Store": b""},
    )
    (tmp_path / "in.zip").write_bytes(zipped(photos))
    assert (
        json.loads(
            command("train", source, "--features", "hog", "-o", tmp_path / "m", "--json")[1]
        )["features"]
        == "hog"
    )
    status, output, errors = command(
        "predict", tmp_path / "m", tmp_path / "in", "--json", "--csv", tmp_path / "out.csv"
    )
    results = json.loads(output)
    assert (status, "broken.jpg" in errors, "notes" in errors) == (0, True, False)
    assert [each["label"] for each in results] == sorted(names)
    library = load_model(tmp_path / "m").predict([each["path"] for each in results])
    assert [each["confidence"] for each in results] == [each.confidence for each in library]
    assert [
        row["label"]
        for row in csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    ] == sorted(names)
    assert command("predict", tmp_path / "m", tmp_path / "in.zip")[1].count("in.zip/") == 6


def test_bad_input_to_the_commands(command, file, source, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("my thesis")
    for arguments, message in [
        (["predict", notes, notes], "not a Nearsight model"),
        (["predict", tmp_path / "none", notes], "can't be opened"),
        (["predict", file, notes], "not an image"),
        (["predict", file, tmp_path], "No pictures"),
        (["predict", file, tmp_path / "none"], "no file or folder"),
        (["train", source, "-o", notes], "not overwritten"),
        (["train", source, "-o", tmp_path], "not overwritten"),
        (["train", source, "-o", tmp_path / "no/m"], "no folder"),
    ]:
        status, output, errors = command(*arguments)
        assert (status, output, message in errors) == (2, "", True), errors
    assert notes.read_text() == "my thesis"


def test_a_failed_save_keeps_the_old_model(file, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before, other = file.read_bytes(), load_model(STORED / "version-1-hog.nearsight")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(InputError, match="No space"):
            other.save(file)
    assert (file.read_bytes(), list(file.parent.iterdir())) == (before, [file])
    file.chmod(0o600)
    other.save(file)
    assert (load_model(file).settings, file.stat().st_mode & 0o777) == (other.settings, 0o600)
