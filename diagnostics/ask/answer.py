"""The answer to a question about the drawing, and how it prints."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field

from diagnostics.ask.question import Kind

if TYPE_CHECKING:
    import pandas as pd

# Only a connection has `indirect` lines: they lie on its route, but on no flow path to or from the node.
Relation = Literal["direct", "closed", "upstream", "downstream", "indirect"]
_FIGURES = {"share": "{:4.0%}", "sensitivity": "{:+.3g}", "verdict": "{}"}


class AnswerLine(BaseModel):
    """One line, and how it stands to the node that was asked about."""

    line: str
    relation: Relation
    path: list[str]  # nodes and lines in the direction of flow, from or to the node
    normally: str = "open"
    share: float | None = None  # its Shapley share in a record, from 0 to 1
    verdict: str | None = None
    sensitivity: float | None = None  # from the physics
    route: str = Field("", exclude=True)  # the path as it is printed


class Answer(BaseModel):
    """Lines in order of rank. `node` is the place that was asked about, and `other` is a connection's second."""

    kind: Kind
    title: str  # the question as it was understood
    node: str
    other: str | None = None
    lines: list[AnswerLine]
    paths: list[list[str]] = []  # a connection's whole paths
    notes: list[str] = []

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        columns = [name for name, field in AnswerLine.model_fields.items() if not field.exclude]
        return pd.DataFrame([line.model_dump() for line in self.lines], columns=columns)

    def __str__(self) -> str:
        figures = {name: shown for name, shown in _FIGURES.items() if self._has(name)}
        rows = [["", "", *figures, ""]] if figures else []
        for line in self.lines:
            values = ((getattr(line, name), shown) for name, shown in figures.items())
            cells = ("" if value is None else shown.format(value) for value, shown in values)
            rows.append([line.line, line.relation, *cells, line.route])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = iter("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        blocks = [self.title]
        header = [next(table)] if figures else []
        for heading, lines in groupby(self.lines, self._heading):
            blocks.append("\n".join([heading, *header, *(next(table) for _ in lines)]))
            header = []
        if self.notes:
            blocks.insert(1 if self.kind == "connection" else len(blocks), "\n".join(self.notes))
        return "\n\n".join(blocks)

    def _has(self, figure: str) -> bool:
        return any(getattr(line, figure) is not None for line in self.lines)

    def _heading(self, line: AnswerLine) -> str:
        if line.normally == "closed":
            return "Normally closed, and would matter if they leaked"
        if self.kind == "connection":
            return "Lines on the way"
        if self.kind == "influenced":
            return "Its own feeds, which feel its backpressure" if line.relation == "direct" else "Downstream"
        return "Direct" if line.relation == "direct" else "Further off"
