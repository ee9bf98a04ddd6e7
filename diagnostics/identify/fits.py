"""What weighing gives: a candidate's odds and size, and a cause as the rivals that might be it."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp

from diagnostics.compare.courses import Course
from diagnostics.identify.candidates import Candidate, Identity
from sensors.arrays import Array

# The more plainly a fault shows, the more its rivals differ by small errors of shape alone, so evidence beyond this
# many log odds counts for less and less, down to a tenth.
SATURATION, LEAST_WEIGHT = 600.0, 0.1
SIZE_STEPS = np.exp(np.arange(-3.0, 5.0, 0.05))  # over the typical size
SIZES = np.concatenate([-SIZE_STEPS[::-1], SIZE_STEPS])


@dataclass(frozen=True, eq=False)
class Fit:
    """One candidate on one course, weighed against there being nothing."""

    candidate: Candidate
    course: Course
    evidence: float  # log odds from the data alone
    log_prior: float
    weights: Array  # posterior over `sizes`
    stretch: float = 1.0  # corrects a size that a straight-line signature misjudged

    @property
    def log_odds(self) -> float:
        return saturated(self.evidence) + self.log_prior

    @property
    def shift(self) -> Array:
        """[cell, tag]: by its signature as it stands, with no allowance for doubt."""
        size = self.size / max(self.stretch, 1e-3)
        return size * self.course.shape[:, None] * self.candidate.signature * self.candidate.pattern

    @property
    def sizes(self) -> Array:
        return SIZES * self.candidate.typical * self.stretch

    def at(self, size: float) -> "Fit":
        """The same uncertainty, in proportion, around another size."""
        moved = np.interp(SIZES * self.size / size, SIZES, self.weights, left=0, right=0)
        return replace(self, weights=moved / moved.sum()) if moved.any() else replace(self, stretch=1e-9)

    def quantile(self, share: float) -> float:
        order = np.argsort(self.sizes)
        weights = self.weights[order]
        return float(np.interp(share, np.cumsum(weights) - weights / 2, self.sizes[order]))

    @property
    def size(self) -> float:
        return self.quantile(0.5)


@dataclass(frozen=True, eq=False)
class Cause:
    """Something that happened, with every candidate that might be it, the likeliest first."""

    fits: list[Fit]
    shift: Array  # [cell, tag]: what the likeliest accounts for

    @property
    def best(self) -> Fit:
        return self.fits[0]

    @property
    def candidate(self) -> Candidate:
        return self.best.candidate

    @property
    def probabilities(self) -> Array:
        log_odds = np.array([fit.log_odds for fit in self.fits])
        return np.exp(log_odds - logsumexp([0.0, *log_odds]))

    def chances(self) -> dict[Identity, tuple[Fit, float]]:
        """The best fit and the total probability of each kind and place, the leader's first."""
        chances: dict[Identity, tuple[Fit, float]] = {}
        for fit, probability in zip(self.fits, self.probabilities, strict=True):
            best, so_far = chances.get(fit.candidate.identity, (fit, 0.0))
            chances[fit.candidate.identity] = best, so_far + probability
        return chances


def likeliest_first(fits: Iterable[Fit]) -> list[Fit]:
    return sorted(fits, key=lambda fit: -fit.log_odds)


def by_place(fits: list[Fit]) -> list[Fit]:
    """Led by the likeliest kind and place, whose odds may be spread over several candidates."""
    odds: defaultdict[object, list[float]] = defaultdict(list)
    for fit in fits:
        odds[fit.candidate.identity].append(fit.log_odds)
    return sorted(fits, key=lambda fit: -np.logaddexp.reduce(odds[fit.candidate.identity]))


def saturated(evidence: float) -> float:
    bend = SATURATION * (1 / LEAST_WEIGHT - 1)
    curved = SATURATION * math.log1p(min(max(evidence, 0), bend) / SATURATION)
    return min(evidence, 0) + curved + LEAST_WEIGHT * max(evidence - bend, 0)
