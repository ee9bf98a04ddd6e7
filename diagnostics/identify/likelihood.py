"""The marginal likelihood of one more candidate, beside the causes already accepted.

A candidate of size s moves the deviations by s * course * signature * (pattern + doubt @ u), with u standard normal:
its signature is itself uncertain. The u are integrated out exactly, and s over a grid.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular

from diagnostics.compare.courses import Course
from diagnostics.compare.deviations import Deviations
from diagnostics.identify.candidates import Candidate
from diagnostics.identify.fits import SIZE_STEPS, SIZES, Fit
from sensors.arrays import Array

TEMPER = 0.8  # no covariance is exact, so the evidence is taken at less than face value
WIDER_DOUBT = {1.0: 0.85, 3.0: 0.15}  # now and then a signature is further off than usual: factor, prior
OVERSHOOT, UNSEEN = 1.7, 15.0  # a signature may be this many times what it explains, and these log odds more
FREEDOM = 2.0  # how far an accepted cause may adjust its size, in multiples of it
_LOG_DENSITY = -3 * np.log1p((np.log(np.abs(SIZES)) / 0.9) ** 2 / 5)  # Student's t, 5 degrees of freedom
SIZE_PRIOR = 2 * np.exp(_LOG_DENSITY) / np.exp(_LOG_DENSITY).sum()


class Beside:
    """The causes already accepted, each free to adjust its size and signature as a newcomer is weighed."""

    def __init__(self, deviations: Deviations, accepted: list[Fit]) -> None:
        self.deviations, self.variation, self.accepted = deviations, deviations.variation, accepted
        self.effects = [fit.course.shape[:, None] * fit.candidate.signature for fit in accepted]
        self.weighted = [self.variation.over_cells @ effect for effect in self.effects]
        self.loadings = [fit.size * np.c_[FREEDOM * fit.candidate.pattern, fit.candidate.doubt] for fit in accepted]
        if accepted:
            terms = list(zip(self.effects, self.loadings, strict=True))
            gram = np.hstack([self._overlap(effect, loading) for effect, loading in terms])
            match = np.concatenate([self._match(effect, loading) for effect, loading in terms])
            identity = np.eye(len(gram))
            self.whitener = solve_triangular(np.linalg.cholesky(gram + identity), identity, lower=True)
            self.match = self.whitener @ match

    def evidence(self) -> float:
        """The log odds that the data give the accepted causes together, whatever their order."""
        return (
            TEMPER * float(self.match @ self.match / 2 + np.log(np.diag(self.whitener)).sum()) if self.accepted else 0.0
        )

    def shifts(self) -> list[Array]:
        """What each accepted cause most likely does to the deviations."""
        parts = zip(self.effects, self.loadings, self._coefficients(), strict=True)
        return [effect * (loading @ part) for effect, loading, part in parts]

    def sizes(self) -> list[float]:
        return [FREEDOM * fit.size * part[0] for fit, part in zip(self.accepted, self._coefficients(), strict=True)]

    def fit(self, candidate: Candidate, course: Course, log_prior: float) -> Fit:
        begun = slice(np.argmax(course.shape > 0), None)  # cells are in time order, and the earlier ones add nothing
        effect = course.shape[begun, None] * candidate.signature[begun]
        loading = candidate.typical * np.column_stack([candidate.pattern, candidate.doubt])
        energy = effect.T @ self.variation.over_cells[begun, begun] @ effect
        gram, match = loading.T @ (self.variation.over_tags * energy) @ loading, self._match(effect, loading, begun)
        if self.accepted:
            shared = self.whitener @ self._overlap(effect, loading, begun)
            gram, match = gram - shared.T @ shared, match - shared.T @ self.match
        sign = np.where(SIZES > 0, candidate.harmful, 1 - candidate.harmful) + 1e-290
        evidence = _by_size(gram, match, WIDER_DOUBT if candidate.fault else {1.0: 1.0})
        if candidate.fault:
            # Doubt grows with size, so a huge fault that its own doubt all but cancels would fit anything.
            claimed = TEMPER * SIZES**2 * gram[0, 0] / 2
            evidence -= np.maximum(claimed / OVERSHOOT**2 - np.maximum(evidence, 0) - UNSEEN, 0)
        joint = evidence + np.log(SIZE_PRIOR * sign)
        joint[np.abs(SIZES * candidate.typical) > candidate.largest] = -np.inf
        weights = np.exp(joint - joint.max())
        return Fit(candidate, course, joint.max() + np.log(weights.sum()), log_prior, weights / weights.sum())

    def _coefficients(self) -> list[Array]:
        ends = np.cumsum([loading.shape[1] for loading in self.loadings])
        return np.split(self.whitener.T @ self.match, ends[:-1]) if self.accepted else []

    def _match(self, effect: Array, loading: Array, cells: slice = slice(None)) -> Array:
        return (effect * self.deviations.weighted[cells]).sum(axis=0) @ loading

    def _overlap(self, effect: Array, loading: Array, cells: slice = slice(None)) -> Array:
        over_tags, blocks = self.variation.over_tags, zip(self.weighted, self.loadings, strict=True)
        return np.vstack([own.T @ (over_tags * (weighted[cells].T @ effect)) for weighted, own in blocks]) @ loading


def joint_evidence(deviations: Deviations, fits: list[Fit]) -> float:
    """Each named cause is doubted at the size that it has among the others, so that none can pass for any shape."""
    sizes = Beside(deviations, fits).sizes()
    resized = [
        replace(fit, stretch=fit.stretch * size / fit.size) if fit.candidate.fault else fit
        for fit, size in zip(fits, sizes, strict=True)
    ]
    return Beside(deviations, resized).evidence()


def _by_size(gram: Array, match: Array, doubts: dict[float, float]) -> Array:
    """The log likelihood ratio at each of SIZES. The first row of `gram` and `match` is the pattern's."""
    strength, turn = np.linalg.eigh(gram[1:, 1:])
    seen, foreseen = match[1:] @ turn, gram[0, 1:] @ turn
    # The doubt is left with (seen - s * foreseen) ** 2. Taken by powers of s, one sum serves both signs.
    by_power, powers = np.array([seen**2, -2 * seen * foreseen, foreseen**2]), SIZES ** np.arange(3)[:, None]
    evidence = []
    for wider, prior in doubts.items():
        variance = (wider * SIZE_STEPS) ** 2
        room = 1 + np.outer(np.maximum(strength, 0), variance)
        sums = np.vstack([by_power @ (variance / room), np.log(room).sum(axis=0)])
        sums = np.hstack([sums[:, ::-1], sums])
        freed = (sums[:3] * powers).sum(axis=0) - sums[3]
        evidence.append(TEMPER * (SIZES * match[0] - SIZES**2 * gram[0, 0] / 2 + freed / 2) + np.log(prior))
    return np.logaddexp.reduce(evidence)
