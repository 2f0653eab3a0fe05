"""The audit, the map, and what is exported."""

import csv
import html
import json
import re
import shlex
from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from core import load_dataset
from core.evaluation.audit import audit, findings
from core.evaluation.export import as_csv
from core.evaluation.similarity import similarity_map
from core.evaluation.splits import Split
from tests.making import HOSTILE, encoded, hostile_names, write_files


@pytest.mark.parametrize("seed", range(3))
def test_flipped_labels_top_the_suspects(digits, seed):
    random, labels = np.random.default_rng(seed), digits.labels.copy()
    flipped = random.choice(5000, 250, replace=False)
    labels[flipped] = (labels[flipped] + random.integers(1, 10, 250)) % 10
    suspects = audit(Split(replace(digits, labels=labels))).suspects[:250]
    assert np.isin([suspect.row for suspect in suspects], flipped).sum() >= 0.85 * 250
    assert np.mean([suspect.suggestion == digits.labels[suspect.row] for suspect in suspects]) > 0.8


def test_planted_faults_are_found_by_name(tmp_path, digits):
    rows = np.flatnonzero(np.isin(digits.labels, [0, 6]))[:200]
    files = {f"train/{digits.labels[row]}/{row}.png": encoded(digits.images[row]) for row in rows}
    zeros = digits.images[np.flatnonzero(digits.labels == 0)[-4:]]
    planted = {
        "train/0/twin a.png": (encoded(zeros[0]), "exact copy"),
        "train/0/twin b.bmp": (encoded(zeros[0], "BMP"), "exact copy"),
        "train/0/leak.jpg": (encoded(zeros[1], "JPEG"), "near copy, across splits"),
        "test/0/leak.png": (encoded(zeros[1]), "near copy, across splits"),
        "train/0/both.png": (encoded(zeros[2]), "exact copy, conflicting labels"),
        "train/6/both.png": (encoded(zeros[2]), "exact copy, conflicting labels"),
        "train/6/wrong.png": (encoded(zeros[3]), "label may be wrong"),
        "train/0/inverted.png": (encoded(255 - zeros[3]), "outlier"),
    }
    dataset = load_dataset(
        write_files(tmp_path, files | {path: data for path, (data, _) in planted.items()})
    )
    found = {(each.path, each.finding) for each in findings(dataset, audit(Split(dataset)))}
    assert found >= {(path, finding) for path, (_, finding) in planted.items()}
    assert len(found) <= len(planted) + 3


@pytest.mark.parametrize(("projection", "least"), [("PCA", 0.35), ("t-SNE", 0.75)])
def test_the_map_keeps_like_with_like_and_shows_no_test_image(digits, projection, least):
    few = np.r_[:500, 4000:4100]
    split = Split(
        replace(
            digits, images=digits.images[few], labels=digits.labels[few], parts=digits.parts[few]
        )
    )
    rows, places = similarity_map(split, "pixels", projection)
    assert rows.tolist() == list(range(500))
    assert (
        KNeighborsClassifier()
        .fit(places[100:], digits.labels[100:500])
        .score(places[:100], digits.labels[:100])
        > least
    )


def test_no_csv_cell_is_a_formula():
    [_, row] = csv.reader(
        as_csv(["a"], [["=1+1", " +x", "-y", "@z", "a=b", -3, "猫"]])
        .decode("utf-8-sig")
        .splitlines()
    )
    assert row == ["'=1+1", "' +x", "'-y", "'@z", "a=b", "-3", "猫"]


def test_exports_keep_names_as_text_and_their_command_reproduces_them(tmp_path, digits, command):
    folder = write_files(tmp_path / "it's; mine", hostile_names(digits))
    report, results, audited = (
        tmp_path / name for name in ("report.html", "results.csv", "audit.csv")
    )
    options = ["--size", 14, "--features", "pixels", "pca", "--k", "1,3,4", "--seed", 3]
    first = command("tune", folder, *options, "--report", report, "--csv", results, "--json")[1]
    page = report.read_text()
    assert all(f"<td>{html.escape(name)}</td>" in page for name in HOSTILE)
    assert not re.search("<b>|<script|src=|href=|https?:", page)
    assert "still sealed" in page
    tuning, scoring = html.unescape(re.search("<pre>(.*)</pre>", page, re.DOTALL)[1]).splitlines()
    assert command(*shlex.split(tuning)[1:], "--json")[1] == first
    assert command(*shlex.split(scoring)[1:])[0] == 0
    rows = list(csv.DictReader(results.read_text("utf-8-sig").splitlines()))
    assert [float(row["accuracy"]) for row in rows] == [
        each["accuracy"] for each in json.loads(first)["results"]
    ]

    printed = command("inspect", folder, "--csv", audited)[1]
    assert all(text in printed for text in [*HOSTILE, "conflicting labels", "label may be wrong"])
    cells = [
        cell for row in csv.reader(audited.read_text("utf-8-sig").splitlines()) for cell in row
    ]
    assert {"'=1+1", "'@150.png"} <= set(cells)
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_an_output_never_overwrites_a_file(tmp_path, command):
    labels = write_files(tmp_path, {"labels.csv": "mine"}) / "labels.csv"
    status, _, errors = command("inspect", "mnist-sample", "--csv", labels)
    assert (status, "exists already" in errors, labels.read_text()) == (2, True, "mine")


def test_test_labels_have_no_say_on_training_labels(digits):
    labels = np.where(np.arange(5000) < 4000, digits.labels, 0)
    clean, spoiled = (
        [each for each in audit(Split(data)).suspects if each.row < 4000]
        for data in (digits, replace(digits, labels=labels))
    )
    assert clean == spoiled != []


def test_a_check_that_was_not_made_is_not_reported_as_clean(tmp_path, digits, command):
    np.savez(tmp_path / "few.npz", x=digits.images[:6], y=np.arange(6) % 3)
    printed = command("inspect", tmp_path)[1]
    assert "not checked" in printed
    assert "labels that may be wrong" not in printed
