"""The courses that a fault may take over the time under test: a step, a ramp, a steady drift, or a passing spell."""

from dataclasses import dataclass

import numpy as np

from sensors.arrays import Array, Mask

MOST_ONSETS = 60
# The time that a fault takes to grow, as a share of the time under test, and the prior of each.
RAMPS = {0: 0.37, 0.05: 0.13, 0.15: 0.11, 0.35: 0.05, 1: 0.04}
SPELLS = 0.3  # prior that a fault came and went
SPELL_EDGES = 10
SHORT_SPELLS = (1.5, 3.0)  # in steps between onsets; without these, an upset passes for two lasting faults that cancel


@dataclass(frozen=True, eq=False)
class Course:
    """Times are in days from the first sample."""

    shape: Array  # [cell], from 0 to 1
    log_prior: float = 0.0
    onset: float = -np.inf
    full: float = -np.inf  # when it stopped growing
    end: float = np.inf

    def at(self, days: Array) -> Array:
        if self.onset == -np.inf:
            return np.ones_like(days)
        return _shapes(days, np.array([[self.onset, self.full, self.end]]))[0]


class Timeline:
    """A coarse set of courses to search, and finer ones around any of them."""

    def __init__(self, moments: Array, tested: Mask) -> None:
        """`moments` [cell, any] are times spread evenly through each cell's samples."""
        self.moments, self.tested = moments, tested
        self.first, self.last = moments[tested].min(), moments[tested].max()
        starts = np.unique(moments[tested, 0])
        onsets = np.unique(np.quantile(starts, np.linspace(0, 1, min(MOST_ONSETS, len(starts))), method="lower"))
        self.step = float(np.median(np.diff(onsets))) if len(onsets) > 1 else 0.0
        coarse = onsets[:: max(1, len(onsets) // SPELL_EDGES)]
        spells = [(start, start, end) for start in coarse for end in coarse if start < end]
        spells += [(start, start, start + steps * self.step) for start in onsets for steps in SHORT_SPELLS]
        lasting = [(onset, onset + ramp * (self.last - self.first), np.inf) for onset in onsets for ramp in RAMPS]
        priors = [prior / len(onsets) for _ in onsets for prior in RAMPS.values()] + [
            SPELLS / len(spells) for _ in spells
        ]
        self.courses = self._courses(np.array(lasting + spells), np.log(priors))

    def around(self, course: Course) -> list[Course]:
        """They share its prior, since they stand for the same stretch of the coarse set."""
        growth, nudges = course.full - course.onset, np.linspace(-1, 1, 13)
        onsets = np.maximum(course.onset + nudges * (1.5 * self.step + growth / 4), self.first)
        if course.end < np.inf:
            times = [(onset, onset, end) for onset in onsets for end in course.end + nudges * 3 * self.step]
        else:
            ramps = np.unique(np.maximum(growth + nudges * (2 * self.step + growth / 2), 0))
            times = [(onset, onset + ramp, np.inf) for onset in onsets for ramp in ramps]
        return self._courses(np.array(times), np.full(len(times), course.log_prior))

    def _courses(self, times: Array, log_priors: Array) -> list[Course]:
        times[:, 1] = np.minimum(times[:, 1], self.last)
        shapes = (
            _shapes(self.moments.ravel(), times).reshape(len(times), *self.moments.shape).mean(axis=2) * self.tested
        )
        return [Course(shape, prior, *row) for shape, prior, row in zip(shapes, log_priors, times, strict=True)]


def _shapes(days: Array, times: Array) -> Array:
    onset, full, end = times.T[:, :, None]
    return np.clip((days - onset + 1e-6) / np.maximum(full - onset, 1e-6), 0, 1) * (days < end)
