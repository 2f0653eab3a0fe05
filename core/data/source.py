"""What a reader is given: some files, and the user's wishes on how to read them."""

from dataclasses import dataclass

from ..errors import InputError, look_up
from ..progress import Progress, quiet
from .files import File
from .form import FITS, Form

MAX_SIDE = 512


@dataclass(frozen=True)
class Reading:
    """Where a choice is None, the data decides."""

    size: int | None = None  # the side of the square working images
    colour: bool | None = None
    fit: str = "crop"
    coarse: bool = False  # CIFAR-100's 20 superclasses
    classes: tuple[str, ...] = ()  # of Places365; all of them if empty
    per_class: int = 500  # of Places365

    def __post_init__(self) -> None:
        names = [self.classes] if isinstance(self.classes, str) else self.classes
        object.__setattr__(self, "classes", tuple(filter(None, ",".join(names).split(","))))
        look_up(FITS, self.fit, "fit")
        if self.size is not None and not 1 <= self.size <= MAX_SIDE:
            raise InputError(f"The working size must be from 1 to {MAX_SIDE}, not {self.size}.")
        if self.per_class < 1:
            raise InputError(f"A class needs at least 1 image, not {self.per_class}.")

    def form(self, width: int, height: int, colour: bool) -> Form:
        """The form to work in, given the one that would suit the data."""
        colour = colour if self.colour is None else self.colour
        return Form(self.size or width, self.size or height, colour, self.fit)


@dataclass(frozen=True)
class Source:
    name: str
    files: list[File]
    reading: Reading = Reading()
    progress: Progress = quiet
