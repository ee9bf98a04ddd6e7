"""A cleaned record as block means of steady running, split into boundary conditions and responses."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from diagnostics.places import Places
from plants.plant import Plant
from sensors.arrays import Array, Mask
from sensors.cleaning import Cleaned

BLOCK = pd.Timedelta(hours=1)
FEWEST_BLOCKS = 1500  # a record with fewer hours than this gets shorter blocks
LOAD_STEP = 0.03  # a block in which the load moves by more than this share is no single operating point
LOAD_MEASURES = ("power", "mass_flow", "speed", "pressure", "position")
# Saturation temperature moves by about 0.07 % of itself for each 1 % of pressure, at any pressure in a steam cycle.
TEMPERATURE_SCALE = 0.07


class CannotJudgeError(Exception):
    """The input is sound, but no verdict can rest on it. The message says what is needed."""


@dataclass(frozen=True)
class Samples:
    """Rows in time order, in SI. Every input is known, and an output may be NaN."""

    inputs: pd.DataFrame
    outputs: pd.DataFrame
    load: str  # the input that sets the load
    readings: Array  # how many of the record's rows each one stands for

    @property
    def times(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.inputs.index)

    @property
    def days(self) -> Array:
        return np.asarray((self.times - self.times[0]) / pd.Timedelta(days=1))

    @property
    def frame(self) -> pd.DataFrame:
        return pd.concat([self.inputs, self.outputs], axis=1)

    def rows(self, keep: Mask) -> Self:
        return replace(self, inputs=self.inputs[keep], outputs=self.outputs[keep], readings=self.readings[keep])

    def then(self, later: Self) -> Self:
        """Both, one after the other."""
        inputs, outputs = pd.concat([self.inputs, later.inputs]), pd.concat([self.outputs, later.outputs])
        return replace(later, inputs=inputs, outputs=outputs, readings=np.r_[self.readings, later.readings])

    def running_days(self, rows: Mask) -> float:
        return float(rows.sum() * np.median(np.diff(self.days))) if len(rows) > 1 else 0.0


def take_samples(places: Places, cleaned: Cleaned, tags: list[str], rows: Mask, edges: list[pd.Timestamp]) -> Samples:
    """No block spans one of the `edges`, which are those of the healthy periods."""
    inputs = [tag for tag in tags if places.is_boundary(tag)]
    outputs = [tag for tag in tags if tag not in inputs]
    if not inputs:
        raise CannotJudgeError(
            "No boundary sensor has readings. Mark what is set from outside the plant, such as steam flow and "
            "cooling water temperature, with `boundary: true` in the plant file."
        )
    if not outputs:
        raise CannotJudgeError("Only boundary sensors have readings, so nothing shows how the plant responds.")
    chosen = cleaned.steady.to_numpy() & rows
    if chosen.sum() < 2:
        raise CannotJudgeError("The record holds no steady running.")
    times = pd.DatetimeIndex(cleaned.values.index[chosen])
    step = pd.Timedelta(times.to_series().diff().median())
    starts = times.floor(max(min(BLOCK, step * max(1, len(times) // FEWEST_BLOCKS)), step).ceil("s"))
    for edge in edges:
        starts = starts.where((times < edge) | (starts >= edge), edge)
    block, index = starts.factorize()

    def column(tag: str) -> pd.Series:
        """One at a time, so that years of readings are never copied whole."""
        return pd.Series(cleaned.values[tag].to_numpy()[chosen])

    means = pd.DataFrame({tag: column(tag).groupby(block).mean() for tag in tags}).set_axis(index)
    load = _load_tag(places, means[inputs])
    loads = column(load)
    moved = loads.groupby(block).max() - loads.groupby(block).min()
    allowed = LOAD_STEP * means[load].abs() + 6 * loads.diff().abs().median()
    keep = (moved.to_numpy() <= allowed.to_numpy()) & means[inputs].notna().all(axis=1).to_numpy()
    if keep.sum() < 2:
        raise CannotJudgeError("The boundary sensors never have readings at the same time.")
    return Samples(means.loc[keep, inputs], means.loc[keep, outputs], load, np.bincount(block)[keep].astype(float))


def natural_scale(plant: Plant, values: pd.DataFrame) -> Array:
    """[row, tag]: the unit in which changes of unlike quantities compare, so that 0.01 of it is "about 1 %"."""
    factor = [TEMPERATURE_SCALE if plant.sensors[tag].measures == "temperature" else 1.0 for tag in values.columns]
    size = values.abs().fillna(values.abs().mean())
    return np.maximum(size.to_numpy(), 0.2 * size.mean().to_numpy() + 1e-9) * factor


def _load_tag(places: Places, inputs: pd.DataFrame) -> str:
    def rank(tag: str) -> tuple[bool, int, float]:
        measures = places.plant.sensors[tag].measures
        drives = measures in ("power", "speed") or (measures in LOAD_MEASURES and places.feeds_turbine(tag))
        return not drives, LOAD_MEASURES.index(measures) if drives else 0, -abs(inputs[tag].median())

    return min(inputs.columns, key=rank)
