"""How long work says where it has got to."""

from collections.abc import Callable

Progress = Callable[[str, float], None]  # the step's name, and the share done


def silently(step: str, done: float) -> None:
    """Progress that nobody watches."""
