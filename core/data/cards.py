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
    defaults: Settings  # docs/datasets.md says where these come from
    classes: tuple[str, ...] = ()  # empty where the files name them
    published: tuple[tuple[str, float], ...] = ()  # method and source, test accuracy

    @property
    def attribution(self) -> str:
        return f"By {self.credit}. Licence: {self.licence}."


MNIST = Card(
    "MNIST",
    "Handwritten digits.",
    "60,000 training and 10,000 test images, 28 × 28 grey, 10 classes",
    "Yann LeCun, Corinna Cortes and Christopher Burges, from NIST's handwriting databases",
    "Commonly given as CC BY-SA 3.0",
    Settings("deskewed", "deformation", k=4),
    tuple("0123456789"),
    (
        ("k-NN, L2 (Wilder, in LeCun's table)", 0.9691),
        ("Linear (LeCun et al. 1998)", 0.88),
        ("k-NN, L2, deskewed (LeCun et al. 1998)", 0.976),
        ("Linear, deskewed (LeCun et al. 1998)", 0.916),
        ("k-NN, image deformation (Keysers et al. 2007)", 0.9946),
    ),
)
FASHION = Card(
    "Fashion-MNIST",
    "Shop photos of clothes, shoes and bags.",
    MNIST.size,
    "Han Xiao, Kashif Rasul and Roland Vollgraf, Zalando Research",
    "MIT, © 2017 Zalando SE",
    Settings("pixels", "deformation", k=4),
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
    defaults=Settings("deskewed", "deformation", k=1),
)
FASHION_SAMPLE = replace(
    FASHION,
    title="Fashion-MNIST sample",
    about="5,000 shop photos of clothes, shoes and bags.",
    size=_SAMPLE_SIZE,
    defaults=Settings("pixels", "deformation", k=6),
)
KMNIST = Card(
    "KMNIST",
    "Ten characters of classical Japanese, in cursive handwriting.",
    MNIST.size,
    "Tarin Clanuwat and colleagues, ROIS-DS Center for Open Data in the Humanities, from the "
    "Kuzushiji Dataset of the National Institute of Japanese Literature",
    "CC BY-SA 4.0",
    FASHION.defaults,
    ("o", "ki", "su", "tsu", "na", "ha", "ma", "ya", "re", "wo"),
    (("k-NN, L2, k = 4, distance votes (its makers' benchmark)", 0.921),),
)
CIFAR_10 = Card(
    "CIFAR-10",
    "Tiny photos of airplanes, automobiles, birds, cats, deer, dogs, frogs, horses, ships "
    "and trucks.",
    "50,000 training and 10,000 test images, 32 × 32 colour, 10 classes",
    "Alex Krizhevsky, Vinod Nair and Geoffrey Hinton",
    "None stated",
    Settings("hog+color+texture", "l1", k=18),
    published=(
        ("1-NN, L1 (Stanford CS231n)", 0.386),
        ("1-NN, L2 (Stanford CS231n)", 0.354),
        ("Linear SVM on pixels, roughly (CS231n's target)", 0.39),
        ("Linear SVM on HOG + colour, roughly (CS231n's target)", 0.44),
    ),
)
CIFAR_100 = replace(
    CIFAR_10,
    title="CIFAR-100",
    about="Tiny photos of animals, plants, people, things and places.",
    size="50,000 training and 10,000 test images, 32 × 32 colour, 100 classes",
    published=(),
)
CIFAR_100_COARSE = replace(
    CIFAR_100,
    title="CIFAR-100, coarse labels",
    size="50,000 training and 10,000 test images, 32 × 32 colour, 20 classes",
)
PLACES = Card(
    "Places365",
    "Photos of indoor and outdoor scenes.",
    "1,803,460 training and 36,500 validation images, 256 × 256 colour, 365 classes",
    "Bolei Zhou and colleagues, MIT CSAIL",
    "For research, on the terms of its download page; the photos belong to their owners",
    CIFAR_10.defaults,
)
