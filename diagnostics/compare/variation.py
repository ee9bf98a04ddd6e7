"""The plant's own variation: which tags wander together, and how slowly.

The covariance of deviations [cell, tag] is taken as a product of one between cells and one between tags. The two are
learned by turns.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from sensors.arrays import Array, Mask

MEMORIES = (0.3, 1.5, 7.0, 30.0)  # days
LOAD_MEMORY = 0.15  # share of full load over which the baseline's own error stays alike
# A record cannot show wander slower than itself, nor the baseline's error outside it. These variances, in units of
# the part that is seen, are therefore assumed at least.
LEAST_SLOW = 0.25
LEAST_DRIFT = 0.5  # over the length of the healthy period
LEAST_EXTRAPOLATION = 0.2  # over half an input's healthy range
FREE = 1e4  # the mean itself is left to the data


@dataclass(frozen=True)
class Variation:
    """The yardstick for any shift [cell, tag]."""

    cells: Array  # [cell, cell]
    tags: Array  # [tag, tag], in SI squared: the scatter of one cell

    @cached_property
    def over_cells(self) -> Array:
        return _inverse(self.cells)

    @cached_property
    def over_tags(self) -> Array:
        return _inverse(self.tags)

    @cached_property
    def root(self) -> Array:
        """Turns a cell's shift into independent standard deviations."""
        return np.linalg.cholesky(self.over_tags).astype(float)

    @property
    def own_spread(self) -> Array:
        """Each tag's scatter beside all the others. What many tags share, such as a flow meter's, is left out."""
        return 1 / np.sqrt(np.diag(self.over_tags))

    def clearness(self, shift: Array) -> float:
        """How far a shift stands out where it is strong, in standard deviations of one cell."""
        lengths = self.lengths(shift)
        return float(np.quantile(lengths[lengths >= 0.05 * lengths.max()], 0.75))

    def lengths(self, shift: Array) -> Array:
        return np.linalg.norm(shift @ self.root, axis=1)

    def energy(self, shift: Array) -> float:
        """The squared length of a shift over the whole record, in standard deviations."""
        return float((self.over_cells @ shift @ self.over_tags * shift).sum())

    def unexplained(self, values: Array, shape: Array) -> float:
        """The squared length of whatever shift follows `shape` [cell], per tag. Mere variation gives about one."""
        weights = self.over_cells @ shape
        return float(((weights @ values @ self.root) ** 2).mean() / (weights @ shape))


@dataclass(frozen=True)
class Setting:
    """When and at which operating point each cell was taken."""

    days: Array
    healthy: Mask
    rows: Array  # how many samples each one averages
    load: Array  # share of full load
    position: Array  # [cell, input], from -1 to 1 across the healthy range
    resolution: Array  # [tag]: the smallest credible standard deviation


def learn_variation(values: Array, setting: Setting, quiet: Mask) -> Variation:
    """Learn from the `quiet` cells, which hold no fault, or none that is still unexplained.

    The tags' covariance comes from changes between neighbouring cells. Taken from the levels, it would fit the few
    slow swings that a record holds, and hide how large the next one may be.
    """
    kernels, least = _kernels(setting)
    among = np.ascontiguousarray(kernels[:, quiet][:, :, quiet])
    centred = values[quiet] - values[quiet].mean(axis=0)
    weights, rough = np.maximum(least, 0.1), np.zeros(len(centred))
    for _ in range(3):
        precision = _inverse(np.tensordot(weights, among, 1) + np.diag(rough) + FREE)
        sample = centred.T @ precision @ centred / (len(centred) - 1)
        tags = _factor_model(sample + np.diag(setting.resolution**2), len(centred) / 2)
        white = centred @ np.linalg.cholesky(_inverse(tags))
        # A cell that its neighbours foretell badly, such as a day of odd operation, counts for less.
        surprise = ((precision @ white) ** 2).mean(axis=1) / np.diag(precision) + 1e-12
        rough = np.maximum(rough + (surprise / np.median(surprise) / 1.3 - 1) / np.diag(precision), 0)
        weights = _kernel_weights(white / np.sqrt(len(tags)), among, np.diag(rough) + FREE, weights)
        scatter = weights[:-2].sum()
        tags, rough, weights = tags * scatter, rough / scatter, np.maximum(weights / scatter, least)
    cells = np.tensordot(weights, kernels, 1) + FREE
    cells[quiet, quiet] += rough
    return Variation(cells, tags)


def widened(assumed: Variation, unexplained: Array) -> Variation:
    """Where most tags differ by more than was assumed, this plant was simply built or instrumented more loosely."""
    scores = np.abs(unexplained @ assumed.over_tags) * assumed.own_spread
    return Variation(assumed.cells, assumed.tags * max(1.0, float(np.median(scores)) / 0.6745) ** 2)


def _kernels(setting: Setting) -> tuple[Array, Array]:
    """The ways in which cells may be alike, and the least weight of each. The last two grow without bound."""
    days, healthy = setting.days, setting.healthy
    age = (days - days[healthy].mean()) / np.ptp(days[healthy])
    offset = setting.position - setting.position[healthy].mean(axis=0)
    kernels = [
        np.diag(np.median(setting.rows) / setting.rows),
        np.exp(-0.5 * ((setting.load[:, None] - setting.load) / LOAD_MEMORY) ** 2),
        *(np.exp(-np.abs(days[:, None] - days) / memory) for memory in MEMORIES),
        np.outer(age, age),
        offset @ offset.T,
    ]
    return np.array(kernels), np.array([*[0.01] * (len(kernels) - 3), LEAST_SLOW, LEAST_DRIFT, LEAST_EXTRAPOLATION])


def _factor_model(sample: Array, count: float) -> Array:
    """Each tag's own variance, and the shared factors that stand out of sampling noise (the Marchenko-Pastur edge)."""
    variance = np.diag(sample)
    edge = (1 + np.sqrt(len(sample) / count)) ** 2
    own = variance / 2
    for _ in range(20):
        strength, direction = np.linalg.eigh(sample / np.sqrt(np.outer(own, own)))
        kept = (strength > edge) & (np.arange(len(sample))[::-1] < min(count / 4, len(sample) / 2))
        factors = np.sqrt(own)[:, None] * direction[:, kept] * np.sqrt(strength[kept] - 1)
        own = np.maximum(variance - (factors**2).sum(axis=1), 0.002 * variance)
    # With many cells for each tag the sample speaks for itself, and shows the weaker ties that the factors leave out.
    trust = count / (count + 4 * len(sample))
    return trust * sample + (1 - trust) * (factors @ factors.T + np.diag(own))


def _kernel_weights(series: Array, kernels: Array, fixed: Array, weights: Array) -> Array:
    """Maximum likelihood for `series` [cell, any] by multiplicative steps, which keep every weight positive."""
    for _ in range(12):
        precision = _inverse(np.tensordot(weights, kernels, 1) + fixed)
        weighted = precision @ series
        seen, foreseen = np.tensordot(kernels, weighted @ weighted.T), np.tensordot(kernels, precision)
        weights = np.maximum(weights * (np.maximum(seen, 0) / np.maximum(foreseen, 1e-9)) ** 0.8, 1e-4)
    return weights


def _inverse(covariance: Array) -> Array:
    """By its Cholesky factor, in a third of the time that a general inverse takes."""
    lower, _ = lapack.dpotri(np.linalg.cholesky(covariance), lower=True)
    return lower + np.tril(lower, -1).T
