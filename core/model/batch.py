"""Classifying many files, of which some may be no pictures."""

from collections.abc import Iterator, Sequence

from ..data.archives import unpack
from ..data.dataset import Skipped
from ..data.decoding import is_image
from ..data.files import File
from ..errors import InputError
from ..parallel import each
from ..progress import Progress, quiet
from .cutout import Prepared
from .preparation import Preparation


def pictures_among(name: str, files: list[File], progress: Progress = quiet) -> list[File]:
    """The pictures in these files and in any archives. A lone file stays, to be told why not."""
    unpacked = unpack(name, files, progress)
    return unpacked if len(unpacked) == 1 else [file for file in unpacked if is_image(file)]


def prepare_files(
    preparation: Preparation, files: Sequence[File], progress: Progress = quiet
) -> Iterator[Prepared | Skipped]:
    """Each file's outcome, in order, without the steps that led to it."""

    def prepare(file: File) -> Prepared | Skipped:
        try:
            with file.open() as stream:
                return preparation(stream)._replace(steps=[])
        except InputError as error:
            return Skipped(file.path, str(error))

    for done, outcome in enumerate(each(prepare, files)):
        progress("Reading the pictures", done, len(files))
        yield outcome
