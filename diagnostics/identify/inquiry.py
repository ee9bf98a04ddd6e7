"""The pipeline's middle: samples, to deviations with their covariance, to candidates, to the causes selected."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd

from diagnostics.compare.baseline import Baseline
from diagnostics.compare.deviations import Deviations, against_healthy, cell_means, without_flicker
from diagnostics.compare.likeness import from_sisters, recent_cells
from diagnostics.compare.variation import Variation
from diagnostics.findings import Reference
from diagnostics.identify.as_built import against_likeness
from diagnostics.identify.candidates import Candidate, OperatingPoints, with_priors
from diagnostics.identify.fits import Cause, Fit
from diagnostics.identify.learned_signatures import change_candidates, sensor_candidates
from diagnostics.identify.physical_signatures import at_size, physical_candidates, stretch_to_match, total
from diagnostics.identify.relations import shared_cause
from diagnostics.identify.selection import Scales
from diagnostics.phrases import day
from diagnostics.places import Places
from diagnostics.prepare.samples import CannotJudgeError, Samples, natural_scale
from diagnostics.progress import Progress
from plants.sisters import sister_sets
from sensors.arrays import Mask

ROUNDS = 3
SETTLED = 5.0  # log odds from which a cause is taken out before the variation is learned again
RIVALS_AT_SIZE = 3
CURVED = 0.04  # a degradation larger than this is no longer linear


@dataclass(frozen=True)
class Inquiry:
    """All that the findings are drawn from. Every row is either `healthy` or under test."""

    places: Places
    reference: Reference
    samples: Samples
    healthy: Mask
    baseline: Baseline
    residuals: pd.DataFrame
    deviations: Deviations
    scales: Scales
    causes: list[Cause]

    @property
    def variation(self) -> Variation:
        return self.deviations.variation

    def moment(self, days: float) -> datetime:
        return (self.samples.times[0] + pd.Timedelta(days=days)).round("h").to_pydatetime()

    def date(self, days: float) -> str:
        return day(self.moment(days), self.places.plant.tags.zone)


def inquire(
    places: Places, reference: Reference, samples: Samples, healthy: Mask, baseline: Baseline, progress: Progress
) -> Inquiry:
    plant = places.plant
    residuals = (
        from_sisters(plant, samples, baseline) if reference == "sisters" else samples.outputs - baseline.expected
    )
    residuals = without_flicker(residuals)
    telling = residuals[places.evidence(residuals.columns)]
    if telling.empty:
        raise CannotJudgeError("Only levels have readings to compare, and a level shows no cause.")
    progress("Taking fault signatures", 0.45)
    if reference == "healthy period":
        scale = natural_scale(plant, samples.outputs[telling.columns]).mean(axis=0)
        deviations = against_healthy(samples, telling, healthy, baseline.position(samples.inputs), scale)
        points = OperatingPoints(places, samples, baseline, deviations.cell, deviations.tags)
        candidates = _candidates(points)
    else:
        cell = recent_cells(samples, ~healthy)
        known = cell_means(telling.notna().to_numpy(dtype=float), cell).min(axis=0)
        tags = list(telling.columns[known >= 0.25])
        if not tags:
            raise CannotJudgeError("No sensor that could be compared has readings in the latest running.")
        points = OperatingPoints(places, samples, baseline, cell, tags)
        candidates = _candidates(points)
        sets = sister_sets(plant, tags) if reference == "sisters" else []
        deviations = against_likeness(residuals[tags], cell, candidates, sets)
        if reference == "sisters":  # a sensor that they all share, such as the steam flow's, cannot set one apart
            compared = {tag for alike in sister_sets(plant, list(samples.frame.columns)) for tag in alike}
            candidates = [c for c in candidates if c.kind != "sensor" or c.at in compared]

    first, related = deviations, partial(shared_cause, places)
    for done in range(ROUNDS):
        progress("Weighing the candidates", 0.55 + 0.07 * done)
        scales = Scales(deviations, candidates, related)
        causes = _resized(points, scales, scales.select(most=4 if done == 0 else 6))
        settled = [cause for cause in causes if cause.best.log_odds > SETTLED]
        if done and not settled:
            break
        if done < ROUNDS - 1:
            deviations = first.given(sum((cause.shift for cause in settled), np.zeros_like(deviations.values)))
            candidates = _at_their_sizes(points, candidates, settled)
    return Inquiry(places, reference, samples, healthy, baseline, residuals, deviations, scales, causes)


def _candidates(points: OperatingPoints) -> list[Candidate]:
    physical = physical_candidates(points, points.baseline.model) if points.baseline.model else []
    return with_priors([*physical, *sensor_candidates(points), *change_candidates(points)])


def _resized(points: OperatingPoints, scales: Scales, causes: list[Cause]) -> list[Cause]:
    """Size each large degradation by the full physics, since its parts neither scale nor add up in a straight line."""
    stretches = {}
    for at in {cause.candidate.at for cause in causes if cause.candidate.kind == "degradation"}:
        own = (cause.best for cause in causes if cause.candidate.identity == ("degradation", at, None))
        fits = [fit for fit in own if fit.course.end == np.inf]
        faults = total(fit.candidate.faults_at(fit.size) for fit in fits)
        if max(map(abs, faults.values()), default=0) > CURVED:
            grown = np.min([fit.course.shape for fit in fits], axis=0) > 0.8
            shift = np.sum([fit.size * fit.candidate.signature * fit.candidate.pattern for fit in fits], axis=0)
            stretch = stretch_to_match(points, faults, shift, grown[:, None] * shift @ scales.variation.over_tags)
            stretches[fits[0].candidate.identity] = stretch

    def stretched(fit: Fit) -> Fit:
        return replace(fit, stretch=fit.stretch * stretches.get(fit.candidate.identity, 1.0))

    return [replace(cause, fits=list(map(stretched, cause.fits))) for cause in causes]


def _at_their_sizes(points: OperatingPoints, candidates: list[Candidate], causes: list[Cause]) -> list[Candidate]:
    """A linear signature runs out for a large fault, so the leading ones are taken again at the size now estimated."""
    named = [cause.best for cause in causes if cause.candidate.is_physical]
    again = {}
    for cause in causes:
        elsewhere = [fit for fit in named if fit.candidate.identity != cause.candidate.identity]
        others = total(fit.candidate.faults_at(fit.size) for fit in elsewhere)
        for fit in cause.fits[:RIVALS_AT_SIZE]:
            is_large = abs(fit.size) > (
                CURVED if fit.candidate.kind == "degradation" else 3 * abs(fit.candidate.typical)
            )
            if fit.candidate.is_physical and is_large and fit.log_odds > cause.best.log_odds / 2:
                again[fit.candidate] = at_size(points, fit.candidate, fit.size, others)
    return [again.get(candidate, candidate) for candidate in candidates]
