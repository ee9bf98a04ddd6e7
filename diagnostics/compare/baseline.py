"""The healthy plant. Physics where there is some, a smooth trend on that, and the node networks on top."""

import copy
from typing import Self

import numpy as np
import pandas as pd

from diagnostics.learning.networks import Learner, Task
from diagnostics.learning.trend import fit_ridge
from diagnostics.places import Places
from diagnostics.prepare.samples import Samples, natural_scale
from plants.model import PlantModel
from sensors.arrays import Array, Mask, Rows

FOLDS = 4
STRETCHES = 16  # folds are made of whole stretches of time, because neighbouring rows are nearly copies
LEAST_RANGE = 0.02  # of an input's natural scale; a smaller range is noise, and teaches nothing
# How far past the healthy range a row can still be judged, as a share of that range.
LOAD_REACH, OTHER_REACH = 0.1, 0.6
SLOW_DAYS, SLOW_PART = 6.0, 0.85  # what counts as slow, and the share of it that the trend does not learn from
FEWEST_SLOW = 30  # samples
ALIKE = 0.9  # correlation
OUTLIER = 8.0  # robust standard deviations


def fold_rows(rows: Mask) -> Rows:
    """A fold for every row, dealt out in stretches along `rows`."""
    return np.maximum(np.cumsum(rows) - 1, 0) * STRETCHES // rows.sum() % FOLDS


def robust_spread(values: Array) -> Array:
    return 1.4826 * np.nanmedian(np.abs(values - np.nanmedian(values, axis=0)), axis=0) + 1e-12


def _fit_trend(features: Array, targets: Array, fold: Rows, penalty: Array, window: int) -> tuple[Array, Array]:
    """Coefficients, and what they leave, with outliers as NaN.

    Slow wander would pass for an effect of any slow input, such as the season's cooling water. So after a first fit,
    most of the slow part is taken out of both sides, and the slopes come from the quicker movements.
    """

    def quick(values: Array) -> Array:
        return values - SLOW_PART * pd.DataFrame(values).rolling(window, center=True, min_periods=1).mean().to_numpy()

    first = fit_ridge(features, targets, fold, penalty).mean(axis=0)
    left = targets - features @ first
    left[np.abs(left) > OUTLIER * np.maximum(robust_spread(left), np.nanstd(left, axis=0) / 2)] = np.nan
    trend = fit_ridge(quick(features), quick(features) @ first + quick(left), fold, penalty)
    return trend, left + features @ (first - trend.mean(axis=0))


class Baseline:
    """What each output should read, given the boundary sensors."""

    def __init__(
        self,
        places: Places,
        samples: Samples,
        healthy: Mask,
        model: PlantModel | None,
        learner: Learner | None,
        seed: int,
    ) -> None:
        self.model, self.tags = model, list(samples.outputs.columns)
        seen, outputs = samples.inputs[healthy], samples.outputs[healthy]
        self._load = list(seen.columns).index(samples.load)
        low, high = seen.quantile([0.002, 0.998]).to_numpy()
        least = LEAST_RANGE * natural_scale(places.plant, seen).mean(axis=0)
        self._centre, self._half_range = (low + high) / 2, np.maximum(high - low, least) / 2
        self._level = outputs.mean()
        # Pressures follow flow in proportion and saturation exponentially, so they are smoother as logarithms.
        is_pressure = np.array([places.plant.sensors[tag].measures == "pressure" for tag in self.tags])
        self._logged = is_pressure & (outputs.min() > 0).to_numpy()

        physics = self._physics(samples.inputs)
        targets = np.where(healthy[:, None], self._encode(samples.outputs.to_numpy()) - physics, np.nan)
        nodes, node = np.unique([places.home(tag) for tag in self.tags], return_inverse=True)
        reads = np.array([[places.acts_on(n, tag) or tag == samples.load for tag in seen.columns] for n in nodes])
        position, fold = self.position(samples.inputs), fold_rows(healthy)
        features, penalty = self._features(position), self._penalty(reads[node], position[healthy])
        slow = max(2 * FEWEST_SLOW, round(SLOW_DAYS * healthy.sum() / samples.running_days(healthy)))
        self._trend, left = _fit_trend(features[healthy], targets[healthy], fold[healthy], penalty, slow // 2)
        targets[healthy] = left - pd.DataFrame(left).rolling(slow, center=True, min_periods=1).median().to_numpy()

        self._spread = np.nanstd(targets, axis=0) + 1e-12
        self._networks = (
            learner(Task(2 * position, targets / self._spread, node, reads, fold), seed) if learner else None
        )
        members = features @ self._trend
        if self._networks:
            members += self._networks.predict(2 * position) * self._spread
        # A healthy row is predicted by the member that never saw it, so its deviation is as honest as a later one's.
        learned = np.where(healthy[:, None], members[fold, np.arange(len(fold))], members.mean(axis=0))
        self.expected = pd.DataFrame(self._decode(physics + learned), index=samples.times, columns=self.tags)

    def of_rows(self, rows: Mask) -> Self:
        part = copy.copy(self)
        part.expected = self.expected[rows]
        return part

    def settled(self, inputs: pd.DataFrame) -> Array:
        """[point, output] at boundary readings that need not have occurred."""
        position = self.position(inputs)
        learned = self._features(position) @ self._trend.mean(axis=0)
        if self._networks:
            learned += self._networks.settled(2 * position).mean(axis=0) * self._spread
        return self._decode(self._physics(inputs) + learned)

    def position(self, inputs: pd.DataFrame) -> Array:
        """[row, input], from -1 to 1 across the healthy range."""
        return (inputs.to_numpy() - self._centre) / self._half_range

    def unfamiliar(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """Which readings lie too far outside what the healthy plant showed."""
        reach = np.where(np.arange(inputs.shape[1]) == self._load, LOAD_REACH, OTHER_REACH)
        return pd.DataFrame(np.abs(self.position(inputs)) > 1 + 2 * reach, index=inputs.index, columns=inputs.columns)

    def _physics(self, inputs: pd.DataFrame) -> Array:
        """The physics' prediction, and the healthy mean for a tag that it does not cover."""
        predicted = self.model.predict(inputs) if self.model else pd.DataFrame(index=inputs.index)
        uncovered = {tag: self._level[tag] for tag in self.tags if tag not in predicted}
        return self._encode(predicted.reindex(columns=self.tags).fillna(uncovered).to_numpy())

    def _encode(self, values: Array) -> Array:
        return np.where(self._logged, np.log(np.maximum(values, 1.0)), values)

    def _decode(self, values: Array) -> Array:
        return np.exp(values, out=values.copy(), where=self._logged)

    def _features(self, position: Array) -> Array:
        position = position.clip(-1 - 2 * OTHER_REACH, 1 + 2 * OTHER_REACH)  # rows beyond are never judged
        load = position[:, [self._load]]
        # Some things act only past a threshold, as air comes in only when the seal pressure is low.
        ends = [2 * (side * position - 0.4).clip(0, 0.8) ** 2 for side in (-1, 1)]
        return np.hstack([np.ones_like(load), load**3, position, position * load, position**2, *ends])

    def _penalty(self, reads: Mask, position: Array) -> Array:
        """Where inputs move together, as sisters' cooling water does, the one on the drawing gets the credit."""
        centred = position - position.mean(axis=0)
        centred /= np.linalg.norm(centred, axis=0) + 1e-12
        stands_in = reads @ (np.abs(centred.T @ centred) > ALIKE)
        linear = np.where(reads, 1.0, np.where(stands_in, 1e7, 100.0))
        linear[:, self._load] = 0.01
        return np.hstack([np.tile([1e-6, 1.0], (len(reads), 1)), linear, np.tile(10 * linear, 4)])
