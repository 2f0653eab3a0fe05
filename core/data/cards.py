"""What there is to know about each standard dataset before loading it."""

from dataclasses import dataclass, replace

from ..settings import Settings


@dataclass(frozen=True)
class Card:
    title: str
    about: str
    size: str
    credit: str
    licence: str
    defaults: Settings  # these won on validation images
    classes: tuple[str, ...] = ()  # empty where the files name them
    published: tuple[tuple[str, float], ...] = ()  # method and source, test accuracy


MNIST = Card(
    "MNIST",
    "Handwritten digits.",
    "60,000 training and 10,000 test images, 28 × 28 grey, 10 classes",
    "Yann LeCun, Corinna Cortes and Christopher Burges, from NIST's handwriting databases",
    "Commonly given as CC BY-SA 3.0",
    Settings(metric="cosine", k=4),
    tuple("0123456789"),
    (("k-NN, L2 (Wilder, in LeCun's table)", 0.9691), ("Linear (LeCun et al. 1998)", 0.88)),
)
FASHION = Card(
    "Fashion-MNIST",
    "Shop photos of clothes, shoes and bags.",
    MNIST.size,
    "Han Xiao, Kashif Rasul and Roland Vollgraf, Zalando Research",
    "MIT, © 2017 Zalando SE",
    Settings(metric="cosine", k=3),
    (
        *("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat"),
        *("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
    ),
    (
        ("k-NN, L1, k = 5, distance votes, standardised pixels (Zalando's benchmark)", 0.860),
        ("Logistic regression, standardised pixels (Xiao et al. 2017)", 0.842),
    ),
)
_SAMPLE_SIZE = "4,000 training and 1,000 test images, 28 × 28 grey, 10 classes"
MNIST_SAMPLE = replace(
    MNIST,
    title="MNIST sample",
    about="5,000 handwritten digits, all from MNIST's training set.",
    size=_SAMPLE_SIZE,
    published=(),
)
FASHION_SAMPLE = replace(
    FASHION,
    title="Fashion-MNIST sample",
    about="5,000 shop photos of clothes, shoes and bags.",
    size=_SAMPLE_SIZE,
    defaults=Settings(metric="l1", k=4),
    published=(),
)
