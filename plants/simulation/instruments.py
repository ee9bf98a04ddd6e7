"""How sensors and a historian spoil the truth. The levels are typical, not any maker's."""

from dataclasses import dataclass

import numpy as np

from plants.simulation.operation import drift
from sensors.arrays import Array

BIAS, OWN_WANDER, SHARED_WANDER = 2.5, 0.5, 0.35  # standard deviations, in units of the noise
WANDER_DAYS = 8.0
SPIKE_SHARE = 3e-4
DAYS_BETWEEN_GAPS = 50.0


@dataclass(frozen=True)
class Errors:
    """Each kind of error as a multiple of its typical level."""

    noise: float
    bias: float
    wander: float
    spikes: float
    gaps: float


def misread(truth: Array, noise: float, shared: Array, days: Array, errors: Errors, rng: np.random.Generator) -> Array:
    """One sensor's readings. `shared` is the wander that it has in common with the others of its kind."""
    wander = OWN_WANDER * drift(rng, days, WANDER_DAYS) + SHARED_WANDER * shared
    error = errors.bias * BIAS * rng.standard_normal() + errors.wander * wander
    error += errors.noise * rng.standard_normal(len(days))
    spikes = rng.integers(len(days), size=rng.poisson(errors.spikes * SPIKE_SHARE * len(days)))
    error[spikes] += rng.choice([-1, 1], len(spikes)) * rng.uniform(30, 200, len(spikes))
    readings = truth + noise * error
    for start in rng.uniform(0, days[-1], rng.poisson(errors.gaps * days[-1] / DAYS_BETWEEN_GAPS)):
        first, last = np.searchsorted(days, [start, start + rng.exponential(2 / 24)])
        readings[first:last] = np.nan
    return readings
