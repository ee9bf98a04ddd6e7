"""What the audit says about a sensor."""

from typing import Literal

from diagnostics.findings import Result

DoubtKind = Literal["unit", "impossible", "contradiction", "frozen", "missing"]


class Doubt(Result):
    """Something wrong with one sensor, or between several."""

    kind: DoubtKind
    tags: list[str]
    message: str
    gross: bool = False  # a diagnosis must not use these tags
