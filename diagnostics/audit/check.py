"""What `twin check` says: doubts about a plant file and, given data, about its sensors.

A drawing is checked in well under a second, so the physics and pandas are loaded only when they are needed.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from diagnostics.findings import Indicator, Result
from plants.file.checks import drawing_doubts
from plants.plant import Plant

if TYPE_CHECKING:
    import pandas as pd

    from plants.model import PlantModel
    from sensors.record import Record

DoubtKind = Literal["unit", "impossible", "contradiction", "frozen", "missing"]


class Doubt(Result):
    """Something wrong with one sensor, or between several."""

    kind: DoubtKind
    tags: list[str]
    message: str
    gross: bool = False  # a diagnosis must not use these tags


class Check(Result):
    """Mistakes that stop a plant file from loading are raised as errors. These are the doubts that remain."""

    plant: str
    contents: str
    warnings: list[str] = []  # about the plant file
    rows: int | None = None  # of running operation; None without data
    sensors: list[Doubt] = []
    indicators: list[Indicator] = []
    notes: list[str] = []

    def to_frame(self) -> pd.DataFrame:
        """One row for each doubt about the sensors."""
        import pandas as pd

        return pd.DataFrame([doubt.model_dump() for doubt in self.sensors], columns=list(Doubt.model_fields))

    def __str__(self) -> str:
        parts = [f"{self.plant}: {self.contents}.", _listed("Plant file", self.warnings)]
        if self.rows:
            heading = f"Sensors ({self.rows:,} running times)"
            parts.append(_listed(heading, [doubt.message for doubt in self.sensors]))
        if self.indicators:
            names = [f"{indicator.at}: {indicator.name}" for indicator in self.indicators]
            width = max(map(len, names))
            table = [f"{'Indicators':{width + 2}}  measured  expected"] + [
                f"  {name:{width}}  {x.measured:z8.1f}  {x.expected:z8.1f}  {x.unit}"
                for name, x in zip(names, self.indicators, strict=True)
            ]
            parts.append("\n".join(table))
        return "\n\n".join([*parts, "\n".join(self.notes)]).rstrip()


def _listed(heading: str, doubts: list[str]) -> str:
    count = f"{len(doubts)} doubt{'s' * (len(doubts) > 1)}" if doubts else "no doubts"
    return "\n".join([f"{heading}: {count}.", *(f"  - {doubt}" for doubt in doubts)])


def check(plant: Plant, record: Record | None = None) -> Check:
    sizes = f"{len(plant.nodes)} nodes, {len(plant.lines)} lines and {len(plant.sensors)} sensors"
    contents = f"{sizes}, {'with' if plant.has_design else 'without'} design values"
    result, model = Check(plant=plant.name, contents=contents, warnings=drawing_doubts(plant)), None
    if plant.has_design:
        from plants.physics import build_model, design_doubts

        result.warnings += design_doubts(plant)
        model = None if record is None else build_model(plant)
    if record is not None:
        _audit(result, plant, record, model)
    return result


def _audit(result: Check, plant: Plant, record: Record, model: PlantModel | None) -> None:
    from diagnostics.audit.gross_errors import audit_record
    from diagnostics.audit.indicators import indicators
    from sensors.cleaning import clean

    cleaned = clean(record, plant.tags)
    result.rows = len(cleaned.values)
    result.notes += record.notes
    if cleaned.values.empty:
        result.notes.append("The plant never runs in this record, so the sensors could not be audited.")
        return
    steady = cleaned.values[cleaned.steady] if cleaned.steady.any() else cleaned.values
    result.sensors = audit_record(plant, record, cleaned, model)
    doubted = {tag for doubt in result.sensors if doubt.gross or doubt.kind == "contradiction" for tag in doubt.tags}
    if model and (unsound := [tag for tag in model.inputs if tag in doubted]):
        result.notes.append(f"The indicators need sound readings of {', '.join(unsound)}.")
    elif model:
        result.indicators = indicators(model, steady.drop(columns=list(doubted), errors="ignore"))
    if any(x.name == "section efficiency" and x.measured > 100 for x in result.indicators):
        result.notes.append("An efficiency above 100 % means that a temperature at one of its ends is not the steam's.")
