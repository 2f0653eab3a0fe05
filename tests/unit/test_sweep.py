from dataclasses import replace

import numpy as np
import pytest

from core import KNNClassifier, NeighborIndex
from core.data.dataset import TEST, TRAIN
from core.evaluation.splits import NEVER, deal, hold_out, split_dataset
from core.evaluation.sweep import Sweep, run
from core.evaluation.tuning import Grid, tune
from core.neighbors.voting import WEIGHTINGS


@pytest.mark.parametrize("seed", range(8))
def test_folds_are_stratified_seeded_and_blind_to_class_names(seed):
    random = np.random.default_rng(seed)
    labels, piles = (
        random.choice(5, 203, p=[0.6, 0.2, 0.1, 0.09, 0.01]),
        int(random.integers(2, 11)),
    )
    folds = deal(labels, piles, seed)
    for members in [folds, *(folds[labels == label] for label in range(5))]:
        assert np.ptp(np.bincount(members, minlength=piles)) <= 1
    np.testing.assert_array_equal(folds, deal(4 - labels, piles, seed))
    assert (folds != deal(labels, piles, seed + 1)).any()


def test_a_split_covers_every_image_once_and_its_test_part_ignores_the_seed(digits):
    unsplit = replace(digits, parts=np.full(5000, TRAIN))
    split, other = split_dataset(unsplit), split_dataset(unsplit, seed=1)
    assert sorted([*split.train, *split.validation, *split.test]) == list(range(5000))
    assert [set(digits.counts(rows)) for rows in (split.train, split.validation, split.test)] == [
        {320},
        {80},
        {100},
    ]
    assert split.test.tolist() == other.test.tolist()
    assert split.validation.tolist() != other.validation.tolist()


def test_60000_images_hold_out_the_customary_10000():
    assert hold_out(np.arange(60_000) % 10, 0).sum() == 10_000


@pytest.mark.parametrize(
    "folds",
    [np.arange(600) % 4, np.where(np.arange(600) % 3, NEVER, 0)],
    ids=["4-fold", "hold-out"],
)
def test_one_search_gives_what_refitting_for_each_setting_gives(digits, folds):
    x, y = digits.images[:600].reshape(600, -1), digits.labels[:600]
    sweep = Sweep(x, y, folds, "l1", 12)
    shares = list(run([sweep]))
    assert 0 < shares[0] < shares[-1] == 1
    for score in sweep.scores([1, 2, 5, 12], WEIGHTINGS):
        model = KNNClassifier(score.settings.k, "l1", score.settings.weights)
        expected = [
            model.fit(x[folds != f], y[folds != f]).score(x[folds == f], y[folds == f])
            for f in range(folds.max() + 1)
        ]
        assert score.fold_accuracies == pytest.approx(expected)
        assert score.accuracy == pytest.approx(np.mean(expected))


def test_each_image_is_searched_once_for_each_metric(digits, monkeypatch):
    asked, search = [], NeighborIndex.search
    monkeypatch.setattr(
        NeighborIndex,
        "search",
        lambda self, q, *a, **k: asked.append(len(q)) or search(self, q, *a, **k),
    )
    assert len(tune(digits, split_dataset(digits), Grid(metrics=["l1", "l2"]), folds=5)) == 200
    assert sum(asked) == 2 * 4000


def test_partial_scores_count_only_the_images_done(digits):
    sweep = Sweep(digits.images.reshape(5000, -1), digits.labels, np.arange(5000) % 5, "l2", 3)
    assert sweep.scores([1], ["uniform"]) == []
    sweep.advance()
    [score] = sweep.scores([1], ["uniform"])
    assert 0.7 * sweep.done < score.correct <= score.total == sweep.done < 100


def test_noise_in_place_of_the_test_set_changes_no_tuning_result(digits):
    random, test = np.random.default_rng(0), digits.parts == TEST
    images, labels = digits.images.copy(), digits.labels.copy()
    images[test], labels[test] = (
        random.integers(0, 256, images[test].shape),
        random.integers(0, 10, test.sum()),
    )
    noisy = replace(digits, images=images, labels=labels)
    for folds in 1, 5:
        assert tune(noisy, split_dataset(noisy), Grid(), folds) == tune(
            digits, split_dataset(digits), Grid(), folds
        )
