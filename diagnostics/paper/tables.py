"""What the results of all steps share: they print as a table and convert to a DataFrame or to JSON."""

import json
from abc import ABC, abstractmethod
from typing import Any

import pandas as pd

from plants.plant import Plant
from sensors.errors import InputError
from sensors.names import suggestion
from sensors.units import Unit, unit_of


class Table(ABC):
    @abstractmethod
    def to_frame(self) -> pd.DataFrame: ...

    @property
    @abstractmethod
    def summary(self) -> str:
        """What the table says, in a few sentences."""

    def details(self) -> dict[str, Any]:
        """The figures that are not in the table."""
        return {}

    def to_dict(self) -> dict[str, Any]:
        rows = json.loads(self.to_frame().to_json(orient="records", double_precision=15))
        return {"summary": self.summary, **self.details(), "rows": rows}

    def __str__(self) -> str:
        table = self.to_frame().fillna(float("nan"))  # or None would print as a word
        return f"{self.summary}\n\n{table.to_string(index=False, na_rep='-', float_format='{:.4g}'.format)}"


def tag_unit(plant: Plant, tag: str) -> Unit:
    """The unit of a tag that the user named."""
    if tag not in plant.sensors:
        raise InputError(f"{tag!r} is not a tag of {plant.name}.{suggestion(tag, plant.sensors)}")
    return unit_of(plant.sensors[tag])
