"""The one pipeline: a record, to deviations, to candidates, to the few that are selected, to findings."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from diagnostics.arrays import Mask
from diagnostics.audit.indicators import indicators
from diagnostics.compare.baseline import Baseline
from diagnostics.connect.connections import Connection, find_connections
from diagnostics.explain import evidence, visibility
from diagnostics.explain.conclusions import finding_of, finding_of_connection
from diagnostics.explain.shifts import shift_within
from diagnostics.explain.wording import words_for
from diagnostics.findings import LEAST_JUDGED, Diagnosis, Finding
from diagnostics.identify.events import Event, gather, nodes_of
from diagnostics.identify.inquiry import Inquiry, inquire
from diagnostics.learning.networks import Learner, fit_perceptrons
from diagnostics.phrases import counted, listed, roughly
from diagnostics.places import NEAR, Places
from diagnostics.prepare.periods import Period
from diagnostics.prepare.preparation import FEWEST_TESTED, Prepared, prepare
from diagnostics.prepare.samples import CannotJudgeError
from diagnostics.progress import Progress
from plants.model import PlantModel
from plants.physics import build_model
from plants.plant import Plant
from sensors.errors import InputError
from sensors.record import Record

LEAST_SOLVED = 0.9  # share of the samples at which the physics must converge to be used
LASTS = 5.0  # days that a finding must have lasted, or a fifth of a short time under test
GLARING = 40.0  # standard deviations: this is reported however short it has been
PRESENT_SAMPLES = 500  # the latest, for the indicators


@dataclass(frozen=True)
class Settings:
    healthy: list[Period] = field(default_factory=list)
    twin_unit: Record | None = None
    learner: Learner | None = fit_perceptrons  # None switches the networks off
    price: float | None = None  # of one MWh
    seed: int = 0


def diagnose_unit(plant: Plant, record: Record, settings: Settings, progress: Progress) -> Diagnosis:
    result = Diagnosis(plant=plant.name, verdict="cannot_judge", judged_share=0.0, notes=list(record.notes))
    try:
        _fill(result, Places(plant), _physics(plant, result.notes), record, settings, progress)
    except CannotJudgeError as reason:
        result.summary = str(reason)
    if left_out := result.quality.left_out:
        reasons = {why: [tag for tag in left_out if left_out[tag] == why] for why in left_out.values()}
        result.notes.append("Not used: " + "; ".join(f"{listed(tags)} ({why})" for why, tags in reasons.items()) + ".")
    return result


def _physics(plant: Plant, notes: list[str]) -> PlantModel | None:
    try:
        return build_model(plant) if plant.has_design else None
    except InputError as error:
        notes.append(f"The design values give no model, so only the drawing was used. {error}")
        return None


def _fill(
    result: Diagnosis, places: Places, model: PlantModel | None, record: Record, settings: Settings, progress: Progress
) -> None:
    progress("Cleaning the record", 0.1)
    prepared = prepare(places, record, settings.healthy, settings.twin_unit, model, result.quality)
    samples, healthy = prepared.samples, prepared.healthy
    result.reference, result.tested = prepared.reference, _span(samples.times[~healthy])
    result.healthy = [
        _span(inside)
        for start, end in settings.healthy
        if len(inside := samples.times[samples.times.slice_indexer(start, end)].intersection(samples.times[healthy]))
    ]
    result.notes += prepared.notes

    progress("Learning the healthy plant", 0.2)
    model = _as_built(model, prepared, result.notes)
    baseline = Baseline(places, samples, healthy if healthy.any() else ~healthy, model, settings.learner, settings.seed)
    judged, unjudged = _judged(prepared, baseline)
    result.judged_share = round(min(1.0, samples.readings[judged & ~healthy].sum() / prepared.running), 3)
    if (judged & ~healthy).sum() < FEWEST_TESTED:
        raise CannotJudgeError(f"None of the time under test can be judged. {unjudged}")
    inquiry = inquire(
        places, prepared.reference, samples.rows(judged), healthy[judged], baseline.of_rows(judged), progress
    )
    for tag in places.evidence(inquiry.residuals.columns.difference(inquiry.deviations.tags)):
        result.quality.left_out[tag] = "long gaps or frozen stretches"

    progress("Ranking influences", 0.8)
    events, withheld = _reportable(inquiry, prepared, result.notes)
    result.findings = _findings(inquiry, events, settings)
    progress("Working out what could have been seen", 0.95)
    result.notes += shift_within(inquiry)
    result.detection_limits = visibility.detection_limits(inquiry)
    result.lookalikes, result.sensor_advice = visibility.lookalikes(inquiry)
    if model:
        result.indicators = indicators(model, inquiry.samples.frame[~inquiry.healthy].iloc[-PRESENT_SAMPLES:])

    share = f"{result.judged_share:.0%} of the running time under test"
    if result.findings:
        result.verdict, result.summary = "findings", f"{counted(len(result.findings), 'finding')}, from {share}."
    elif withheld or result.judged_share < LEAST_JUDGED:
        result.notes = [note for note in result.notes if note != withheld]
        raise CannotJudgeError(withheld or f"Only {share} could be judged, and nothing showed in it. {unjudged}")
    else:
        result.verdict = "nothing_found"
        against = (
            "Its sister parts agree"
            if prepared.reference == "sisters"
            else f"No lasting fault shows against the {prepared.reference}"
        )
        used, total = len(samples.frame.columns), len(places.plant.sensors)
        only = f", judged by only {used} of its {total} sensors" if used < 0.75 * total else ""
        result.summary = f"{against}, over {share}{only}."
    if result.judged_share < 0.8 and unjudged:
        result.notes.append(unjudged)


def _span(times: pd.DatetimeIndex) -> tuple[pd.Timestamp, pd.Timestamp]:
    return times.min(), times.max()


def _as_built(model: PlantModel | None, prepared: Prepared, notes: list[str]) -> PlantModel | None:
    """The physics fitted to the reference. Physics that cannot follow the plant is worse than none."""
    if not model:
        return None
    inputs = prepared.samples.inputs
    if model.predict(inputs.iloc[:: len(inputs) // 100 + 1]).notna().all(axis=1).mean() < LEAST_SOLVED:
        notes.append("The physics does not converge at this record's conditions, so it was not used. Run `twin check`.")
        return None
    return model.refined(prepared.samples.frame[prepared.healthy]) if prepared.healthy.any() else model


def _judged(prepared: Prepared, baseline: Baseline) -> tuple[Mask, str]:
    """The rows that can be used, and why the others cannot."""
    tested, unfamiliar = ~prepared.healthy, baseline.unfamiliar(prepared.samples.inputs)
    judged = ~unfamiliar.any(axis=1).to_numpy() & baseline.expected.notna().all(axis=1).to_numpy()
    shares = unfamiliar[tested].mean().sort_values(ascending=False)
    outside = [f"{tag} ({share:.0%} of the time)" for tag, share in shares.items() if share >= 0.05]
    if outside:
        return judged, f"Conditions lay outside those of the {prepared.reference}: {listed(outside)}."
    return judged, "The time that was not judged was in transients, or a boundary sensor had no reading."


def _reportable(inquiry: Inquiry, prepared: Prepared, notes: list[str]) -> tuple[list[Event], str]:
    """The events that are findings, and a sentence on any that had to be withheld. Others become notes."""
    places, events, withheld = inquiry.places, [], ""
    last = inquiry.samples.days[-1]
    lasts = min(LASTS, np.ptp(inquiry.samples.days[~inquiry.healthy]) / 5)
    for event in gather(places, inquiry.scales, inquiry.causes):
        fit, span = event.lead.best, event.span(inquiry.scales)
        candidate, title = fit.candidate, words_for(places, fit.candidate, fit.size).title
        nodes = nodes_of(places, candidate)
        unknown = [tag for tag in prepared.unmeasured if any(places.acts_on(node, tag) for node in nodes)]
        if unknown:
            withheld = (
                f"Readings have moved near {places.plant.label(candidate.at)}, but that cannot be told from a change "
                f"in {listed(unknown)}, which has no usable readings."
            )
            notes.append(withheld)
        elif span and min(span[1], last) - span[0] < lasts * (inquiry.scales.clearness(event.shift) < GLARING):
            if span[1] > last:
                start = inquiry.date(span[0])
                withheld = f"Since {start}, too recently to tell from a passing upset: {_vaguely(places, event)}."
                notes.append(withheld)
        elif span and span[1] <= last:
            start, end = map(inquiry.date, span)
            notes.append(f"From {start} to {end}, but no longer: {_vaguely(places, event)}.")
        elif candidate.kind == "intermittent":
            notes.append(f"{title} than in the reference, by about {roughly(abs(fit.size))} kg/s. That is not a leak.")
        else:
            events.append(event)
    return events, withheld


def _vaguely(places: Places, event: Event) -> str:
    """What is not reported is not named either."""
    return f"readings were off around {places.plant.label(event.lead.best.candidate.at)}"


def _findings(inquiry: Inquiry, events: list[Event], settings: Settings) -> list[Finding]:
    places, wide = inquiry.places, fit_perceptrons if settings.learner else None
    edges = []
    for connection in find_connections(inquiry, wide, settings.seed):
        # One cause is one finding: a leak confirms the edge, and an unnamed change at its end is the edge's own doing.
        if all(e.lead.best.candidate.identity != ("leak", connection.source, connection.target) for e in events):
            edges.append(finding_of_connection(inquiry, connection))
            events = [e for e in events if not _comes_of(places, e, connection)]
    tags = dict.fromkeys(tag for event in events if (tag := evidence.ranked_tag(inquiry, event)))
    rankings = evidence.rankings(inquiry, list(tags), wide, settings.seed)
    price = places.plant.price if settings.price is None else settings.price
    findings = [finding_of(inquiry, event, rankings, price) for event in events]
    return sorted([*findings, *edges], key=lambda finding: finding.improvement)


def _comes_of(places: Places, event: Event, edge: Connection) -> bool:
    lead = event.lead.best.candidate
    if lead.kind == "degradation":
        return lead.at == edge.target and abs(event.course.onset - edge.onset) < LASTS
    return lead.at in edge.target_tags or (lead.kind == "change" and places.distance(lead.at, edge.target) < NEAR / 2)
