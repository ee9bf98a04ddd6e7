"""How far each tag lies from the healthy plant, cell by cell, with the covariance of those deviations.

A cell is the mean of one window of time at one band of load.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from diagnostics.compare.baseline import robust_spread
from diagnostics.compare.courses import Timeline
from diagnostics.compare.variation import Setting, Variation, learn_variation, widened
from diagnostics.prepare.samples import Samples
from sensors.arrays import Array, Mask, Rows

LOAD_BAND = 0.15  # of full load
HEALTHY_WINDOWS = 80  # wanted, for learning the variation; a window is a day where the record allows
MOST_WINDOWS = 130  # in each of the healthy period and the time under test
FEWEST_ROWS = 0.15  # of a full cell
MOST_LOST = 0.15  # share of cells that one tag's gaps may cost before the tag is left out instead
RESOLUTION = 1e-4  # of a tag's natural scale: no instrument is steadier
FLICKER = 5.0  # robust standard deviations from the neighbouring samples


@dataclass(frozen=True)
class Deviations:
    tags: list[str]
    values: Array  # [cell, tag], in SI
    cell: Rows  # [sample]: its cell, or -1
    variation: Variation
    # Both are None against sisters or a twin unit, where only the present state is judged.
    timeline: Timeline | None = None
    setting: Setting | None = None

    @cached_property
    def weighted(self) -> Array:
        return self.variation.over_cells @ self.values @ self.variation.over_tags

    def given(self, explained: Array) -> Self:
        """With the variation learned again from all that `explained` leaves, the time under test included."""
        if not self.setting:
            return replace(self, variation=widened(self.variation, self.values[0] - explained[0]))
        everywhere = np.ones(len(self.values), dtype=bool)
        return replace(self, variation=learn_variation(self.values - explained, self.setting, everywhere))


def cell_means(rows: Array, cell: Rows) -> Array:
    return pd.DataFrame(rows[cell >= 0]).groupby(cell[cell >= 0]).mean().to_numpy()


def load_share(samples: Samples) -> Array:
    load = samples.inputs[samples.load].to_numpy()
    return load / (np.quantile(np.abs(load), 0.95) or 1.0)


def load_bands(samples: Samples) -> Rows:
    return np.clip((1 - load_share(samples)) / LOAD_BAND + 0.4, 0, 2).astype(np.intp)


def without_flicker(residuals: pd.DataFrame) -> pd.DataFrame:
    """Limit single samples that stand far from their neighbours, so that none of them can carry a cell."""
    local = residuals.rolling(7, center=True, min_periods=1).median()
    limit = FLICKER * robust_spread(residuals.diff().to_numpy()) / np.sqrt(2)
    return local + (residuals - local).clip(-limit, limit, axis=1)


def against_healthy(
    samples: Samples, residuals: pd.DataFrame, healthy: Mask, position: Array, scale: Array
) -> Deviations:
    """Every row is either healthy or under test. A tag with long gaps is left out, because none can be filled."""
    days, bands = samples.days, load_bands(samples)
    step = samples.running_days(healthy) / healthy.sum()
    finest = min(1.0, max(2 * step, samples.running_days(healthy) / HEALTHY_WINDOWS))
    starts = np.zeros(len(days))
    for rows in (healthy, ~healthy):
        window, first = max(finest, samples.running_days(rows) / MOST_WINDOWS), days[rows].min()
        starts[rows] = first + (days[rows] - first) // window * window
    cell = np.unique(np.c_[starts, bands, healthy], axis=0, return_inverse=True)[1]

    known = cell_means(residuals.notna().to_numpy(dtype=float), cell) >= 0.25
    of_healthy = cell_means(healthy.astype(float), cell)[:, 0] > 0.5
    lost = np.maximum((~known[of_healthy]).mean(axis=0), (~known[~of_healthy]).mean(axis=0))
    counts = np.bincount(cell).astype(float)
    kept, whole = np.zeros(len(lost), dtype=bool), counts >= FEWEST_ROWS * np.quantile(counts, 0.75)
    enough = whole.copy()
    for tag in np.argsort(lost, kind="stable"):
        left = whole & known[:, tag]
        if all(left[part].sum() >= (1 - MOST_LOST) * enough[part].sum() for part in (of_healthy, ~of_healthy)):
            kept[tag], whole = True, left
    cell = np.where(whole[cell], np.cumsum(whole)[cell] - 1, -1)
    of_healthy = of_healthy[whole]

    values = cell_means(residuals.to_numpy()[:, kept], cell)
    middle, load = cell_means(np.c_[days, load_share(samples)], cell).T
    setting = Setting(middle, of_healthy, counts[whole], load, cell_means(position, cell), RESOLUTION * scale[kept])
    variation = learn_variation(values, setting, of_healthy)
    moments = pd.Series(days[cell >= 0]).groupby(cell[cell >= 0]).quantile(np.linspace(0.04, 0.96, 12)).to_numpy()
    timeline = Timeline(moments.astype(float).reshape(len(values), -1), ~of_healthy)
    return Deviations(list(residuals.columns[kept]), values, cell, variation, timeline, setting)
