"""The heat balance diagram nearest to each measured row, by the paper's shallow network (its section 5.1)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from diagnostics.learning.shapley import Values
from diagnostics.paper.bends import Curve
from diagnostics.paper.preparation import LEAST_COVERAGE, Prepared
from diagnostics.paper.settings import TimeDelaySettings
from diagnostics.paper.tables import Table, tag_unit
from sensors.errors import InputError

SHALLOW = TimeDelaySettings(layers=1, units=10, delay=0, epochs=300)
MEASURES = ("pressure", "temperature", "power")  # the paper's inputs
COPIES = 8000  # noisy copies of the diagrams to train on: a few exact ones say nothing of the points between
NOISE = 0.6  # in z-scores; measured rows lie about this far from any diagram
LEAST_SPREAD = 0.01  # of a tag's value, so that the bias of one that hardly varies is not magnified


@dataclass(frozen=True, repr=False)
class Nearest(Table):
    names: list[str]  # of the diagrams, numbered from 1 in order of load
    tags: list[str]
    curve: Curve  # the number that the network gives each row; between two diagrams it is a fraction
    load: pd.Series  # as measured
    unit: str
    agreement: float  # the share of rows in which its choice is within one of the nearest by plain distance

    @property
    def chosen(self) -> pd.Series:
        """The nearest diagram's number for each row."""
        return self.curve.values.round().clip(1, len(self.names)).astype(int)

    def by_row(self) -> pd.DataFrame:
        return pd.DataFrame({"load": self.load, "number": self.curve.values, "nearest": self.chosen}).dropna()

    @property
    def summary(self) -> str:
        return (
            f"The nearest of {len(self.names)} diagrams to each of {len(self.chosen):,} rows, by {len(self.tags)} "
            f"tags. In {self.agreement:.1%} of them the network is within one diagram of the nearest by distance."
        )

    def details(self) -> dict[str, Any]:
        return {"tags": self.tags, "unit": self.unit, "agreement": self.agreement}

    def to_frame(self) -> pd.DataFrame:
        loads, numbers = self.by_row().groupby("nearest")["load"], range(1, len(self.names) + 1)
        columns = {"rows": loads.size().reindex(numbers, fill_value=0), "mean_load": loads.mean().reindex(numbers)}
        return pd.DataFrame({"number": numbers, "diagram": self.names, **columns}, numbers)


def find_nearest(diagrams: pd.DataFrame, units: list[Prepared], seed: int = 0) -> list[Nearest]:
    """One network, from a diagram's values to its number, applied to each unit's record."""
    from diagnostics.paper.networks import train

    plant, load = units[0].plant, units[0].load
    tags = [
        tag
        for tag in diagrams.columns
        if plant.sensors[tag].measures in MEASURES and np.ptp(diagrams[tag]) > 1e-6 * diagrams[tag].abs().max()
        if all(tag in unit.measured and unit.measured[tag].mean() >= LEAST_COVERAGE for unit in units)
    ]
    if not tags:
        raise InputError("no pressure, temperature or power both differs between the diagrams and has enough readings")
    diagrams = diagrams.sort_values(load, kind="stable") if load in diagrams else diagrams
    values = diagrams[tags].to_numpy()
    mean, spread = values.mean(axis=0), np.hypot(values.std(axis=0, ddof=1), LEAST_SPREAD * values.mean(axis=0))
    exact = (values - mean) / spread

    def by_distance(scores: Values) -> Values:
        return KDTree(exact).query(scores)[1]

    rng, count = np.random.default_rng(seed), len(diagrams)
    copies = rng.choice(exact, COPIES) + rng.uniform(0, 2 * NOISE, (COPIES, 1)) * rng.normal(size=(COPIES, len(tags)))
    targets, is_training = by_distance(copies)[:, None] / (count - 1) * 2 - 1, np.arange(COPIES)[:, None] < 0.8 * COPIES
    splits = np.where(is_training, targets, np.nan), np.where(is_training, np.nan, targets)
    network = train(SHALLOW, copies, *splits, seed).network

    results = []
    for prepared in units:
        rows = prepared.evidence([*tags, load])
        scores, unit = (rows[tags].to_numpy() - mean) / spread, tag_unit(plant, load)
        number = pd.Series((network.settled(scores)[:, 0] + 1) / 2 * (count - 1) + 1, rows.index, dtype=float)
        agreement = float(np.mean(abs(number.round().clip(1, count) - 1 - by_distance(scores)) <= 1))
        curve, measured = replace(prepared.curve(load), values=number), unit.from_si(rows[load], prepared.ambient)
        results.append(Nearest(list(diagrams.index), tags, curve, measured, unit.symbol, agreement))
    return results
