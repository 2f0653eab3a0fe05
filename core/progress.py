"""How long work tells its caller where it has got to."""

from collections.abc import Callable

# Called with what is being done, how much of it is done, and how much there is (0 if unknown).
# Raising from it stops the work.
Progress = Callable[[str, int, int], None]


def quiet(task: str, done: int, total: int) -> None:
    """Report nothing."""
