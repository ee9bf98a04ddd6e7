"""Mistakes in a plant file, gathered so that the user sees them all at once, each with its line."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NoReturn, Self

from sensors.errors import InputError

MAX_MISTAKES = 100
Path = tuple[str | int, ...]  # the keys and list positions that lead to a value


class Text(str):
    """A key or a value that remembers where it was written."""

    line: int
    column: int

    def __new__(cls, value: str, line: int, column: int = 0) -> Self:
        text = super().__new__(cls, value)
        text.line, text.column = line, column
        return text


@dataclass(frozen=True)
class Mistake:
    line: int
    cause: str


class PlantFileError(InputError):
    """A plant file that cannot be used, with its `mistakes` in the order of the file."""

    def __init__(self, source: str, mistakes: list[Mistake], kind: str) -> None:
        super().__init__(source, mistakes, kind)
        self.source, self.kind, self.mistakes = source, kind, sorted(mistakes, key=lambda mistake: mistake.line)

    def __str__(self) -> str:
        located = [f"{self.source}:{mistake.line}: {mistake.cause}" for mistake in self.mistakes]
        if len(located) == 1:
            return located[0]
        count = f"the first {len(located)}" if len(located) == MAX_MISTAKES else len(located)
        return "\n  ".join([f"{count} mistakes in the {self.kind}", *located])


class Mistakes:
    """The mistakes found so far in one file."""

    def __init__(self, source: str, kind: str = "plant file") -> None:
        self.source, self.kind = source, kind
        self.document: Any = None  # in which `add` looks up a path's line
        self._found: dict[Hashable, Mistake] = {}

    def add(self, path: Path, cause: str) -> None:
        """Note a mistake at `path`, or at as much of it as the file holds."""
        text = _written_at(self.document, path)
        named = ".".join(part for part in path if isinstance(part, str))
        # The entry's own id is left out of the key, so that a train's mistake counts once and not once a copy.
        self._note((text.line, text.column, path[:1], path[2:]), text.line, f"{named}: {cause}" if named else cause)

    def add_at(self, text: Text, cause: str) -> None:
        self._note((text.line, text.column), text.line, cause)

    def stop(self, line: int, cause: str) -> NoReturn:
        """A mistake after which the rest of the file cannot be read."""
        raise PlantFileError(self.source, [*self._found.values(), Mistake(line, cause)], self.kind) from None

    def raise_any(self) -> None:
        if self._found:
            raise PlantFileError(self.source, list(self._found.values()), self.kind)

    def _note(self, key: Hashable, line: int, cause: str) -> None:
        self._found.setdefault(key, Mistake(line, cause))
        if len(self._found) == MAX_MISTAKES:
            self.raise_any()


def _written_at(value: Any, path: Path) -> Text:
    found = Text("", 1)
    for part in path:
        if isinstance(value, dict) and part in value:
            found = next(key for key in value if key == part)
        elif not (isinstance(value, list) and isinstance(part, int) and part < len(value)):
            break
        value = value[part]
        found = value if isinstance(value, Text) and value else found
    return found
