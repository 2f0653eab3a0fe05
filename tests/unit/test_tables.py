"""CSV files of labels and of pixels, as people save and type them."""

import re

import numpy as np
import pytest

from core import InputError, load_dataset
from tests.making import contents, shade, write_files, zipped

IMAGES = {f"images/{name}.png": shade(i) for i, name in enumerate(["a1", "a2", "é 3", "007"])}
LABELS = {0: ("cat", "train"), 1: ("cat", "train"), 2: ("größe", "train"), 3: ("größe", "train")}
CLEAN = "file,label\na1.png,cat\na2.png,cat\né 3.png,größe\n007.png,größe\n"


def labelled(folder, text, name="labels.csv"):
    return load_dataset(write_files(folder, {**IMAGES, name: text}))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", ",,\n,,,\n\n"),
        "My photos\nExported, on Monday\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.partition("\n")[2],
        CLEAN.replace("file,label", "Bild,Tier"),
        CLEAN.replace("a2.png,cat", "A2.PNG,Cat") + "a1.png,cat\n",
        CLEAN.replace(".png", "").replace("007", "7"),
        CLEAN.replace("\na", "\nC:\\Users\\me\\images\\a"),
        ",Class,width,File Name\n"
        "0,cat,8,a1.png\n1,cat,8,a2.png\n2,größe,8,é 3.png\n3,größe,8,007.png",
        "filename, cat, größe\na1.png,1,0\na2.png,1,0\né 3.png,0,1\n007.png,0,1",
    ],
    ids=range(17),
)
def test_label_tables_read_alike(tmp_path, text):
    dataset = labelled(tmp_path, text)
    assert (contents(dataset), dataset.skipped) == (LABELS, ())


def test_the_table_itself_as_the_source(tmp_path):
    write_files(tmp_path, {**IMAGES, "labels.csv": CLEAN, "old.csv": CLEAN.replace("cat", "dog")})
    assert contents(load_dataset(tmp_path / "labels.csv")) == LABELS


def test_rows_and_images_that_cannot_be_used_are_listed(tmp_path):
    dataset = labelled(
        tmp_path,
        "file,label\ngone.png,cat\na1.png,cat\na2.png,N/A\n007.png,x\n007.png,y\né 3.png,2.0",
    )
    assert contents(dataset) == {0: ("cat", "train"), 2: ("2", "train")}
    reasons = dict(dataset.skipped)
    assert "no such image" in reasons["gone.png"]
    assert "several labels: x, y" in reasons["images/007.png"]
    assert "No table gives it a label" in reasons["images/a2.png"]


def test_a_split_column(tmp_path):
    text = "file,set,animal\na1,Train,cat\na2,VAL,cat\n007,test,dog"
    assert contents(labelled(tmp_path, text)) == {
        0: ("cat", "train"),
        1: ("cat", "validation"),
        3: ("dog", "test"),
    }


def test_a_table_for_each_part_with_names_that_repeat(tmp_path):
    files = {
        **{
            "train/0.png": shade(0),
            "train/1.png": shade(1),
            "test/0.png": shade(2),
            "test/1.png": shade(3),
        },
        "train.csv": "id,label\n0,1\n1,0",
        "test.csv": "id,label\n1,1",
        "sample_submission.csv": "id,label\n0,0\n1,0",
    }
    assert contents(load_dataset(write_files(tmp_path, files))) == {
        0: ("1", "train"),
        1: ("0", "train"),
        3: ("1", "test"),
    }


def test_numbered_images_with_numbered_classes_and_a_row_number(tmp_path):
    files = {
        **{f"{i}.png": shade(i) for i in range(4)},
        "t.csv": ",image_id,label\n0,3,0\n1,2,0\n2,1,1\n3,0,1",
    }
    assert [
        label
        for _, (label, _) in sorted(contents(load_dataset(write_files(tmp_path, files))).items())
    ] == list("1100")


def test_class_folders_win_over_a_table_of_other_facts(tmp_path):
    files = {
        "a/1.png": shade(1),
        "a/3.png": shade(3),
        "b/2.png": shade(2),
        "credits.csv": "file,author\n1.png,Ann\n2.png,Ann\n3.png,Bo",
    }
    assert load_dataset(write_files(tmp_path, files)).classes == ("a", "b")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"labels.csv": "file,colour,shape\na1,red,x\na2,red,x"}, "any of: colour, shape"),
        (
            {"labels.csv": "file,label,split\na1,x,train\na2,y,tset"},
            "“tset” where train, val or test",
        ),
        ({"labels.csv": "file,cat,dog\na1,1,1\na2,0,1"}, "several labels"),
        ({"labels.csv": CLEAN, "more/a1.png": shade(9)}, "could be images/a1.png or more/a1.png"),
        ({"labels.csv": "file,label\nx.png,cat\ny.png,dog"}, "labels.csv names none of the images"),
    ],
)
def test_an_ambiguous_table_says_why(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_dataset(write_files(tmp_path, {**IMAGES, **files}))


def pixel_text(digits, header=True, last=False, cell=str, separator=","):
    rows = [[f"pixel{i}" for i in range(784)]] * header + [
        list(map(cell, image.ravel())) for image in digits.images[:30]
    ]
    labels = ["label"] * header + list(map(str, digits.labels[:30]))
    return "".join(
        separator.join([*row, label] if last else [label, *row]) + "\n"
        for row, label in zip(rows, labels, strict=True)
    )


@pytest.mark.parametrize(
    "make",
    [
        pixel_text,
        lambda d: pixel_text(d, header=False),
        lambda d: pixel_text(d, header=False, last=True),
        lambda d: pixel_text(d, last=True, separator="\t").upper(),
        lambda d: pixel_text(d, header=False, separator=" "),
        lambda d: pixel_text(d, cell=lambda v: f"{v / 255:.4f}".replace(".", ","), separator=";"),
        lambda d: pixel_text(d, cell=lambda v: f'"{v}"').encode("utf-16"),
        lambda d: "Digits\n\n" + pixel_text(d).replace("\n", ",\r\n,,,\r\n"),
        lambda d: "".join(
            f"{i or ''},{line}" for i, line in enumerate(pixel_text(d).splitlines(True))
        ),
        lambda d: ",".join(map(str, range(785))) + "\n" + pixel_text(d, header=False),
        lambda d: re.sub(r"\d+", r"\g<0>.000e+00", pixel_text(d, header=False)),
        lambda d: "\n".join(",".join(line.split(",")[::-1]) for line in pixel_text(d).splitlines()),
    ],
    ids=range(12),
)
def test_pixel_tables_read_alike(tmp_path, digits, make):
    dataset = load_dataset(write_files(tmp_path, {"digits.csv": make(digits)}) / "digits.csv")
    np.testing.assert_array_equal(dataset.images, digits.images[:30])
    assert [int(dataset.classes[label]) for label in dataset.labels] == digits.labels[:30].tolist()


def test_kaggles_folder_with_an_unlabelled_test_table(tmp_path, digits):
    text = pixel_text(digits)
    files = {
        "train.csv": text,
        "test.csv": "".join(line.partition(",")[2] for line in text.splitlines(True)),
        "sample_submission.csv": "ImageId,Label\n1,0",
    }
    dataset = load_dataset(write_files(tmp_path, files))
    assert (len(dataset), dataset.skipped) == (30, (("test.csv", "It has no column of labels."),))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("3" + ",0" * 400, "too few values"),
        ("3" + ",0" * 790, "more values"),
        ("3,x" + ",0" * 783, "'x'"),
        ("3," + ",0" * 783, "''"),
    ],
    ids=range(4),
)
def test_a_bad_pixel_row_is_named(tmp_path, digits, line, message):
    with pytest.raises(InputError, match=f"Line 32 of d.csv is no image: .*{message}"):
        load_dataset(write_files(tmp_path, {"d.csv": pixel_text(digits) + line}))


@pytest.mark.parametrize(
    "text",
    [
        "id,filename,label\n1,4.png,b\n2,3.png,b\n3,2.png,a\n4,1.png,a",
        "id,image,label\n1,4,b\n2,3,b\n3,2,a\n4,1,a",
        ",id,label\n1,4,b\n2,3,b\n3,2,a\n4,9,a\n5,1,a",
        "file,x,y,species\n4,5,6,b\n3,5,6,b\n2,7,8,a\n1,7,9,a",
    ],
)
def test_other_numbers_are_taken_for_neither_file_names_nor_labels(tmp_path, text):
    dataset = load_dataset(
        write_files(tmp_path, {**{f"{i}.png": shade(i) for i in range(1, 5)}, "t.csv": text})
    )
    assert {i: label for i, (label, _) in contents(dataset).items()} == {
        1: "a",
        2: "a",
        3: "b",
        4: "b",
    }


@pytest.mark.parametrize("header", ["file_type", "predicted_label"])
def test_a_side_table_does_not_replace_class_folders(tmp_path, header):
    files = {
        "a/1.png": shade(1),
        "b/2.png": shade(2),
        "run.csv": f"file,{header}\n1.png,x\n2.png,y",
    }
    assert load_dataset(write_files(tmp_path, files)).classes == ("a", "b")


def test_class_folders_for_training_and_a_table_for_the_test_images(tmp_path):
    files = {
        "train/a/1.png": shade(1),
        "train/b/2.png": shade(2),
        "test/3.png": shade(3),
        "test_labels.csv": "3.png,b",
    }
    dataset = load_dataset(write_files(tmp_path, files))
    assert (contents(dataset), dataset.skipped) == (
        {1: ("a", "train"), 2: ("b", "train"), 3: ("b", "test")},
        (),
    )


def test_an_unlabelled_test_table_lends_no_other_column(tmp_path):
    files = {
        **IMAGES,
        "train.csv": "file,site,label\na1,x,cat\na2,x,dog",
        "test.csv": "file,site\n007,x",
    }
    assert load_dataset(write_files(tmp_path, files)).classes == ("cat", "dog")


def test_one_file_name_in_many_folders(tmp_path):
    table = "path,label\n" + "".join(f"set/p{i}/view.png,{i % 2}\n" for i in range(200))
    dataset = load_dataset(
        write_files(tmp_path, {"t.csv": table, **{f"p{i}/view.png": shade(i) for i in range(200)}})
    )
    assert contents(dataset) == {i: (str(i % 2), "train") for i in range(200)}


@pytest.mark.parametrize(
    "names",
    [("train/d.csv", "test/d.csv"), ("trainset.csv", "testset.csv"), ("myTrain.csv", "test1.csv")],
)
def test_the_part_of_a_pixel_table(tmp_path, digits, names):
    dataset = load_dataset(write_files(tmp_path, dict.fromkeys(names, pixel_text(digits))))
    assert dataset.parts.tolist() == [0] * 30 + [2] * 30


def test_a_pixel_table_with_a_split_column(tmp_path, digits):
    cells = ["Split"] + ["test"] * 5 + ["train"] * 25
    text = "".join(
        f"{cell},{line}"
        for cell, line in zip(cells, pixel_text(digits).splitlines(True), strict=True)
    )
    dataset = load_dataset(write_files(tmp_path, {"d.csv": text}))
    np.testing.assert_array_equal(dataset.images[dataset.parts == 2], digits.images[:5])


def test_a_pixel_table_beside_its_zip_and_with_very_long_lines(tmp_path):
    text = "".join(
        f"{name}," + ",".join([f"{value:.18e}"] * 6400) + "\n"
        for name, value in [("a", 9), ("b", 200)]
    )
    dataset = load_dataset(
        write_files(tmp_path, {"d.csv": text, "archive.zip": zipped({"d.csv": text})})
    )
    assert (len(dataset), contents(dataset)) == (2, {9: ("a", "train"), 200: ("b", "train")})
