"""Which few candidates account for the deviations, how large they are, since when, and how sure that is.

A candidate of size s moves the deviations by s * course * signature * (pattern + doubt @ u), with u standard normal:
its signature is itself uncertain. The u are integrated out exactly, and s over a grid. Candidates join one by one
while each earns its prior cost, and each is then weighed again beside the others against all of its rivals.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import logsumexp

from diagnostics.arrays import Array
from diagnostics.compare.courses import Course
from diagnostics.compare.deviations import Deviations
from diagnostics.identify.candidates import Candidate

RIVALS = 16  # weighed in full, of those that a quick match ranks highest
COURSES = 3
COMPANIONS = 8
SHARED_CAUSE = 0.3  # prior that a fault which may bring on a second one did so
TEMPER = 0.8  # no covariance is exact, so the evidence is taken at less than face value
# The more plainly a fault shows, the more its rivals differ by small errors of shape alone, so evidence beyond this
# many log odds counts for less and less, down to a tenth.
SATURATION, LEAST_WEIGHT = 600.0, 0.1
WIDER_DOUBT = {1.0: 0.85, 3.0: 0.15}  # now and then a signature is further off than usual: factor, prior
FREEDOM = 2.0  # how far an accepted cause may adjust its size, in multiples of it
LOG_SIZES = np.arange(-3.0, 5.0, 0.05)  # natural logarithms of size over typical size
SIZES = np.concatenate([-np.exp(LOG_SIZES[::-1]), np.exp(LOG_SIZES)])
_LOG_DENSITY = -3 * np.log1p((np.log(np.abs(SIZES)) / 0.9) ** 2 / 5)  # Student's t, 5 degrees of freedom
SIZE_PRIOR = 2 * np.exp(_LOG_DENSITY) / np.exp(_LOG_DENSITY).sum()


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
        return _saturated(self.evidence) + self.log_prior

    @property
    def shift(self) -> Array:
        """[cell, tag]: by its signature as it stands, with no allowance for doubt."""
        return (
            self.size
            / max(self.stretch, 1e-3)
            * self.course.shape[:, None]
            * self.candidate.signature
            * self.candidate.pattern
        )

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
    def probabilities(self) -> Array:
        log_odds = np.array([fit.log_odds for fit in self.fits])
        return np.exp(log_odds - logsumexp([0.0, *log_odds]))


class Scales:
    """Weighs candidates against one set of deviations. `related` says how readily two have one cause."""

    def __init__(
        self, deviations: Deviations, candidates: list[Candidate], related: Callable[[Candidate, Candidate], float]
    ) -> None:
        self.tags, self.values, self.timeline = deviations.tags, deviations.values, deviations.timeline
        self.candidates, self.related = candidates, related
        self.over_cells = np.linalg.inv(deviations.variation.cells)
        self.over_tags = np.linalg.inv(deviations.variation.tags)
        # Each tag's scatter beside all the others. What many tags share, such as a flow meter's, is left out.
        self.own_spread = 1 / np.sqrt(np.diag(self.over_tags))
        self.weighted = self.over_cells @ self.values @ self.over_tags
        self.root = np.linalg.cholesky((self.over_tags + self.over_tags.T) / 2)
        self._courses = self.timeline.courses if self.timeline else [Course(np.ones(len(self.values)))]
        self._shapes = np.array([course.shape for course in self._courses])
        # The quick match takes each signature as one profile over the cells times one direction over the tags.
        self._profile, self._direction = map(np.array, zip(*map(self._leading, candidates), strict=True))
        self._energy = np.array([self._energies(profile, self._shapes) for profile in self._profile])
        self._log_prior = np.log([candidate.prior for candidate in candidates])

    def select(self, most: int) -> list[Cause]:
        chosen = self._search(most, unnamed=True)
        # An unnamed change is pliable enough to pass for several faults that began together, so try without it too.
        if any(c.is_physical for c in self.candidates) and any(
            not f.candidate.fault and f.log_odds > 10 for f in chosen
        ):
            chosen = max(chosen, self._search(most, unnamed=False), key=self._joint_odds)
        rivals: dict[Fit, list[Fit]] = {}
        for fit in list(chosen):
            chosen.remove(fit)
            if _earns_its_place(fits := _by_place(self.weigh(chosen, fit))):
                chosen.append(fits[0])
                rivals[fits[0]] = fits[1:]
        context, places = _Context(self, chosen), Counter(fit.candidate.identity for fit in chosen)
        # Parts of one fault stand in for each other, so only their joint sizes add up to the whole.
        return [
            Cause([fit.at(size) if places[fit.candidate.identity] > 1 else fit, *rivals[fit]], shift)
            for fit, size, shift in zip(chosen, context.sizes(), context.shifts(), strict=True)
        ]

    def weigh(self, others: list[Fit], holder: Fit | None = None, unnamed: bool = True) -> list[Fit]:
        """The leading candidates for one more cause beside `others`, the likeliest first."""
        context = _Context(self, others)
        left = self.over_cells @ (self.values - sum(context.shifts())) @ self.root
        by_cell = self._profile * (self._direction @ left.T)
        match, typical = by_cell @ self._shapes.T, np.array([[c.typical] for c in self.candidates])
        spread = typical**2 + (match / self._energy) ** 2
        quick = TEMPER * (match**2 / (self._energy + 1 / spread) - np.log1p(spread * self._energy)) / 2
        quick += [course.log_prior for course in self._courses]
        slack = logsumexp(quick, axis=1) - quick.max(axis=1)  # what the other courses add to the likeliest one
        ranked = np.argsort(-(quick.max(axis=1) + self._log_prior)).tolist()
        ranked = [i for i in ranked if unnamed or self.candidates[i].fault]
        changes = [i for i in ranked if self.candidates[i].fault is None][: RIVALS // 2]
        held = [i for i, candidate in enumerate(self.candidates) if holder and candidate is holder.candidate]

        def on(i: int, *courses: Course) -> Fit:
            tried = (context.fit(self.candidates[i], c, self._log_prior[i] + c.log_prior + slack[i]) for c in courses)
            return max([*tried, *([fits[i]] if i in fits else [])], key=_odds)

        fits: dict[int, Fit] = {}
        for i in dict.fromkeys([*ranked[:RIVALS], *changes, *held]):
            fits[i] = on(i, self._courses[quick[i].argmax()], *([holder.course] if holder and i in held else []))
        leader = max(fits, key=lambda i: fits[i].log_odds)
        if self.timeline and fits[leader].log_odds > -3:
            finer = self.timeline.around(fits[leader].course)
            shapes = np.array([course.shape for course in finer])
            gain = (shapes @ by_cell[leader]) ** 2 / self._energies(self._profile[leader], shapes)
            fits[leader] = on(leader, *(finer[c] for c in np.argsort(-gain)[:COURSES]))
            # Rivals explain the same event, so each gets the benefit of its best-known course.
            hope = fits[leader].log_odds / 2 - 10
            fits |= {i: on(i, fits[leader].course) for i in fits if fits[i].log_odds > hope}
        for other in others:
            for i, fit in self._companions(context, other).items():
                fits[i] = max(fits.get(i, fit), fit, key=_odds)
        fresh = [fit for fit in fits.values() if not any(_repeats(fit, other) for other in others)]
        return sorted(fresh, key=_odds, reverse=True)

    def companions(self, fit: Fit, accepted: list[Fit]) -> list[Fit]:
        """The faults that may have one cause with `fit`, each on its course, the likeliest first."""
        return sorted(self._companions(_Context(self, accepted), fit).values(), key=_odds, reverse=True)

    def clearness(self, shift: Array) -> float:
        """How far a shift [cell, tag] stands out where it is strong, in standard deviations of one cell."""
        lengths = self.lengths(shift)
        return float(np.quantile(lengths[lengths >= 0.05 * lengths.max()], 0.75))

    def lengths(self, shift: Array) -> Array:
        return np.linalg.norm(shift @ self.root, axis=1)

    def energy(self, shift: Array) -> float:
        """The squared length of a shift over the whole record, in standard deviations."""
        return float((self.over_cells @ shift @ self.over_tags * shift).sum())

    def as_unnamed(self, causes: list[Cause], others: list[Cause], is_near: Callable[[Candidate], bool]) -> Cause:
        """The same causes as one change with no name. That it happened is as sure as before: only where is asked."""
        accepted, lead = [other.best for other in others], causes[0].best
        context, changes = _Context(self, accepted), [c for c in self.candidates if not c.fault]
        changes = list(filter(is_near, changes)) or changes
        fits = _by_place(sorted((context.fit(c, lead.course, 0.0) for c in changes), key=_odds, reverse=True))
        raised = max(0.0, lead.log_odds - fits[0].log_odds)
        fitted = _Context(self, [*accepted, fits[0]]).shifts()[-1]
        shift = max(fitted, np.sum([cause.shift for cause in causes], axis=0), key=self.clearness)
        return Cause([replace(fit, log_prior=raised) for fit in fits], shift)

    def unexplained(self, values: Array, course: Course) -> float:
        """The squared length of whatever shift follows `course`, per tag. Mere variation gives about one."""
        weights = self.over_cells @ course.shape
        return float(((weights @ values @ self.root) ** 2).mean() / (weights @ course.shape))

    def _companions(self, context: "_Context", fit: Fit) -> dict[int, Fit]:
        priors = np.array([c.prior * self.related(c, fit.candidate) for c in self.candidates])
        likeliest = [i for i in np.argsort(-priors, kind="stable")[:COMPANIONS].tolist() if priors[i]]
        return {
            i: context.fit(self.candidates[i], fit.course, np.log(SHARED_CAUSE * priors[i] / priors.sum()))
            for i in likeliest
        }

    def _search(self, most: int, unnamed: bool) -> list[Fit]:
        chosen: list[Fit] = []
        for _ in range(most):
            fits = self.weigh(chosen, unnamed=unnamed)
            if not _earns_its_place(fits):
                break
            chosen = self._reconsidered(chosen, fits[0], unnamed)
        return chosen

    def _joint_odds(self, fits: list[Fit]) -> float:
        evidence = sum(_Context(self, fits[:i]).fit(f.candidate, f.course, 0).evidence for i, f in enumerate(fits))
        return _saturated(evidence) + sum(fit.log_prior for fit in fits)

    def _reconsidered(self, chosen: list[Fit], newcomer: Fit, unnamed: bool) -> list[Fit]:
        """An early choice may have been a compromise between two causes, so each is made again beside the rest."""
        kept = [*chosen, newcomer]
        for fit in chosen:
            others = [other for other in kept if other is not fit]
            fits = self.weigh(others, fit, unnamed)
            kept = others + fits[: _earns_its_place(fits)]
        return kept

    def _leading(self, candidate: Candidate) -> tuple[Array, Array]:
        white = (candidate.signature * candidate.pattern) @ self.root
        direction = white.mean(axis=0)
        direction /= np.linalg.norm(direction) + 1e-300
        return white @ direction, direction

    def _energies(self, profile: Array, shapes: Array) -> Array:
        used = self.timeline.tested if self.timeline else slice(None)
        effects = shapes[:, used] * profile[used]
        return np.maximum((effects @ self.over_cells[used][:, used] * effects).sum(axis=1), 1e-60)


def _by_place(fits: list[Fit]) -> list[Fit]:
    """Led by the likeliest kind and place, whose odds may be spread over several candidates."""
    odds: defaultdict[object, list[float]] = defaultdict(list)
    for fit in fits:
        odds[fit.candidate.identity].append(fit.log_odds)
    return sorted(fits, key=lambda fit: -np.logaddexp.reduce(odds[fit.candidate.identity]))


def _earns_its_place(fits: list[Fit]) -> bool:
    return bool(fits and logsumexp([fit.log_odds for fit in fits]) > 0)


def _repeats(fit: Fit, other: Fit) -> bool:
    """Whether a fit only says again what an accepted one says."""
    same = fit.candidate is other.candidate
    return same and np.abs(fit.course.shape - other.course.shape).sum() < 0.05 * other.course.shape.sum()


def _saturated(evidence: float) -> float:
    bend = SATURATION * (1 / LEAST_WEIGHT - 1)
    curved = SATURATION * math.log1p(min(max(evidence, 0), bend) / SATURATION)
    return min(evidence, 0) + curved + LEAST_WEIGHT * max(evidence - bend, 0)


def _odds(fit: Fit) -> float:
    return fit.log_odds


class _Context:
    """The causes already accepted, each free to adjust its size and signature as a newcomer is weighed."""

    def __init__(self, scales: Scales, accepted: list[Fit]) -> None:
        self.scales, self.accepted = scales, accepted
        self.effects = [self._effect(fit.candidate, fit.course) for fit in accepted]
        self.weighted = [scales.over_cells @ effect for effect in self.effects]
        self.loadings = [fit.size * np.c_[FREEDOM * fit.candidate.pattern, fit.candidate.doubt] for fit in accepted]
        if accepted:
            terms = list(zip(self.effects, self.loadings, strict=True))
            gram = np.hstack([self._overlap(*term) for term in terms])
            match = np.concatenate([self._match(*term) for term in terms])
            self.whitener = solve_triangular(
                np.linalg.cholesky(gram + np.eye(len(gram))), np.eye(len(gram)), lower=True
            )
            self.match = self.whitener @ match

    def shifts(self) -> list[Array]:
        """What each accepted cause most likely does to the deviations."""
        parts = zip(self.effects, self.loadings, self._coefficients(), strict=True)
        return [effect * (loading @ part) for effect, loading, part in parts]

    def sizes(self) -> list[float]:
        return [FREEDOM * fit.size * part[0] for fit, part in zip(self.accepted, self._coefficients(), strict=True)]

    def _coefficients(self) -> list[Array]:
        ends = np.cumsum([loading.shape[1] for loading in self.loadings])
        return np.split(self.whitener.T @ self.match, ends[:-1]) if self.accepted else []

    def fit(self, candidate: Candidate, course: Course, log_prior: float) -> Fit:
        scales, effect = self.scales, self._effect(candidate, course)
        loading = candidate.typical * np.c_[candidate.pattern, candidate.doubt]
        gram = loading.T @ (scales.over_tags * (effect.T @ scales.over_cells @ effect)) @ loading
        match = self._match(effect, loading)
        if self.effects:
            shared = self.whitener @ self._overlap(effect, loading)
            gram, match = gram - shared.T @ shared, match - shared.T @ self.match
        strength, turn = np.linalg.eigh(gram[1:, 1:])
        strength, left = np.maximum(strength, 0), match[1:] @ turn - SIZES[:, None] * (gram[0, 1:] @ turn)
        evidence = []
        for wider, prior in WIDER_DOUBT.items() if candidate.fault else [(1.0, 1.0)]:
            variance = (wider * SIZES[:, None]) ** 2
            room = 1 + variance * strength
            freed = (variance * left**2 / room - np.log(room)).sum(axis=1)
            evidence.append(TEMPER * (SIZES * match[0] - SIZES**2 * gram[0, 0] / 2 + freed / 2) + np.log(prior))
        sign = np.where(SIZES > 0, candidate.harmful, 1 - candidate.harmful) + 1e-290
        joint = np.logaddexp.reduce(evidence) + np.log(SIZE_PRIOR * sign)
        joint[np.abs(SIZES * candidate.typical) > candidate.largest] = -np.inf
        weights = np.exp(joint - joint.max())
        return Fit(candidate, course, joint.max() + np.log(weights.sum()), log_prior, weights / weights.sum())

    def _effect(self, candidate: Candidate, course: Course) -> Array:
        return course.shape[:, None] * candidate.signature

    def _match(self, effect: Array, loading: Array) -> Array:
        return (effect * self.scales.weighted).sum(axis=0) @ loading

    def _overlap(self, effect: Array, loading: Array) -> Array:
        blocks = zip(self.weighted, self.loadings, strict=True)
        return (
            np.vstack([own.T @ (self.scales.over_tags * (weighted.T @ effect)) for weighted, own in blocks]) @ loading
        )
