import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from core.evaluation.scores import (
    Answers,
    Exam,
    most_confused,
    precision_and_recall,
    usual_criterion,
)


def plain(count):
    return Exam(np.zeros(count, int), np.arange(count))


def test_a_published_interval():
    # Agresti and Coull's interval for 81 of 263, beside Wilson's as SciPy gives it.
    [ours] = plain(263).estimates((np.arange(263) < 81)[:, None], "accuracy")
    assert ours == pytest.approx(
        (81 / 263, *stats.binomtest(81, 263).proportion_ci(method="wilson")), abs=3e-4
    )


def covered(exam, right, criterion, truth):
    return np.mean([low <= truth <= high for _, low, high in exam.estimates(right, criterion)])


@pytest.mark.parametrize("count", [12, 100, 2000])
@pytest.mark.parametrize("truth", [0.1, 0.5, 0.9, 0.99])
@pytest.mark.parametrize("copies", [1, 3])
def test_coverage_of_accuracy(count, truth, copies):
    right = (np.random.default_rng(0).random((count, 3000)) < truth).repeat(copies, axis=0)
    exam = Exam(np.zeros(count * copies, int), np.arange(count).repeat(copies))
    assert 0.93 < covered(exam, right, "accuracy", truth) <= (0.975 if count == 2000 else 1)


@pytest.mark.parametrize(
    ("sizes", "recalls"),
    [
        ([500, 15], [0.99, 0.5]),
        ([80] * 10, np.linspace(0.6, 1, 10)),
        ([5] * 365, [0.2] * 365),
        ([300, 40, 8], [0.95, 0.9, 0.9]),
    ],
)
def test_coverage_of_balanced_accuracy(sizes, recalls):
    labels = np.arange(len(sizes)).repeat(sizes)
    right = np.random.default_rng(0).random((len(labels), 3000)) < np.array(recalls)[labels, None]
    assert (
        0.92
        < covered(Exam(labels, np.arange(len(labels))), right, "balanced", np.mean(recalls))
        < 0.995
    )


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (4, 0), (6, 0), (9, 9), (25, 12), (100, 140)])
def test_the_paired_test_is_close_to_mcnemars_exact_one(wins, losses):
    winner = np.repeat([True, False, True], [wins, losses, 50])
    other = np.repeat([False, True, True], [wins, losses, 50])
    exact = stats.binomtest(wins, wins + losses).pvalue if wins else 1
    [ours] = plain(len(winner)).p_values(other[:, None], winner, "accuracy")
    assert ours == pytest.approx(exact, abs=0.011)
    tripled = Exam(np.zeros(3 * len(winner), int), np.arange(len(winner)).repeat(3))
    assert tripled.p_values(
        other.repeat(3)[:, None], winner.repeat(3), "accuracy"
    ) == pytest.approx([ours])


@pytest.mark.parametrize("criterion", ["accuracy", "balanced"])
def test_equal_settings_are_seldom_told_apart(criterion):
    random, exam = np.random.default_rng(0), Exam(np.repeat([0, 1], [350, 50]), np.arange(400))
    values = [
        exam.p_values(right[:, :1], right[:, 1], criterion)[0]
        for right in random.random((1500, 400, 2)) < 0.8
    ]
    assert 0.02 < np.mean(np.less(values, 0.05)) < 0.06


def test_figures_by_class_are_scikit_learns():
    random = np.random.default_rng(0)
    labels = random.choice(4, 300, p=[0.1, 0.6, 0.2, 0.1])
    predicted = np.where(random.random(300) < 0.6, labels, 1) % 3
    answers = Answers(np.arange(300), Exam(labels, np.arange(300)), predicted, np.zeros((300, 1)))
    np.testing.assert_array_equal(answers.confusion(4), metrics.confusion_matrix(labels, predicted))
    theirs = metrics.precision_recall_fscore_support(labels, predicted, zero_division=np.nan)[:2]
    np.testing.assert_allclose(precision_and_recall(answers.confusion(4)), theirs)
    assert answers.estimate("balanced").value == pytest.approx(
        metrics.balanced_accuracy_score(labels, predicted)
    )
    assert len(answers.cell(2, 1)) == answers.confusion(4)[2, 1]
    assert answers.exam.baseline(np.array([0, 2, 2]), "accuracy") == np.mean(labels == 2)


def test_the_most_confused_of_365_classes():
    confusion = 9 * np.eye(365, dtype=int)
    confusion[300, 7], confusion[40, 41], confusion[200, 40] = 5, 3, 1
    assert most_confused(confusion, 4).tolist() == [7, 40, 41, 300]
    assert most_confused(confusion, 3, around=40).tolist() == [40, 41, 200]


@pytest.mark.parametrize(
    ("counts", "criterion"),
    [
        ([50, 50], "accuracy"),
        ([60, 40, 1], "accuracy"),
        ([90, 10], "balanced"),
        ([200] * 9 + [10], "balanced"),
    ],
)
def test_the_default_criterion(counts, criterion):
    assert usual_criterion(np.arange(len(counts)).repeat(counts)) == criterion
