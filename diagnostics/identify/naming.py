"""What to call each event. The best of poor fits is still poor, and such an event is a change with no name."""

from dataclasses import replace

import numpy as np

from diagnostics.identify.candidates import Identity
from diagnostics.identify.events import CLEAR, Event, cancels, gather, is_sure
from diagnostics.identify.fits import Cause
from diagnostics.identify.inquiry import Inquiry
from diagnostics.identify.relations import distance_between, is_exact, shared_cause

# A named cause may leave this much per tag, and this share of the whole. One that few would expect must fit better.
CHANCE, LEFT_OVER, LEFT_OVER_IF_RARE = 1.5, 0.25, 0.1
SURE_LEAK = 0.8  # probability


def named_events(inquiry: Inquiry) -> list[Event]:
    """The strongest first, and one for each kind and place."""
    by_identity: dict[Identity, Event] = {}
    for event in gather(inquiry):
        named = _named(inquiry, event)
        if named.candidate.fault or is_sure(inquiry, named):  # with no name it takes more
            by_identity.setdefault(named.candidate.identity, named)
    return list(by_identity.values())


def _named(inquiry: Inquiry, event: Event) -> Event:
    places, first = inquiry.places, event.candidate
    others = [cause for cause in inquiry.causes if cause not in event.causes]
    event = replace(event, elsewhere=sum((cause.shift for cause in others), 0.0))

    def unnamed(reach: float) -> Cause:
        return inquiry.scales.as_unnamed(event.causes, others, lambda c: distance_between(places, c, first) <= reach)

    if _may_be_the_plant(inquiry, event):
        change = unnamed(np.inf)
        meter = replace(event.lead.best, evidence=change.best.evidence, log_prior=change.best.log_prior)
        return Event(replace(change, fits=[change.best, meter, *change.fits[1:]]), elsewhere=event.elsewhere)
    if event.crowd or not _fits_well(inquiry, event):
        return Event(unnamed(_reach(inquiry, event)), elsewhere=event.elsewhere, crowd=event.crowd)
    lead = next((cause for cause in event.others if _brought_on(inquiry, cause, event)), None) or _main_part(event)
    rest = [cause for cause in event.causes if cause is not lead]
    related = [cause.candidate for cause in rest if shared_cause(places, cause.candidate, lead.candidate)]
    return Event(lead, rest, event.elsewhere, related)


def _reach(inquiry: Inquiry, event: Event) -> float:
    """How many nodes from a fault that does not fit the change may lie. A boundary sensor acts everywhere."""
    if event.crowd or is_exact(inquiry.places, event.candidate):
        return 0
    return np.inf if event.candidate.kind == "sensor" else 2


def _main_part(event: Event) -> Cause:
    """A fault may be fitted as several parts. One that goes against their sum only trims the others' course."""
    return next(c for c in event.causes if c.best in event.same_fault() and c.best.size * event.size >= 0)


def _may_be_the_plant(inquiry: Inquiry, event: Event) -> bool:
    """Whether, with no physics, a boundary sensor's fault cannot be told from a change in the plant.

    A load meter that reads high looks like steam lost on the way, and readings at a single place fit any story.
    """
    places, lead = inquiry.places, event.candidate
    if lead.kind != "sensor" or not places.is_boundary(lead.at) or inquiry.baseline.model:
        return False
    moved = np.abs(event.shift).max(axis=0) / inquiry.variation.own_spread > CLEAR
    witnesses = {places.of(tag) for tag, has_moved in zip(inquiry.deviations.tags, moved, strict=True) if has_moved}
    return len(witnesses) <= 1 or (places.sets_load(lead.at) and event.lead.best.size > 0)


def _fits_well(inquiry: Inquiry, event: Event) -> bool:
    """Whether the named causes, by their signatures as they stand, account for most of what happened."""
    lead = event.candidate
    if lead.fault and any(cancels(inquiry, cause, event.lead) for cause in event.others):
        return False
    if not lead.fault or all(is_exact(inquiry.places, cause.candidate) for cause in event.causes):
        return True
    # Against a likeness the plant's own variation is assumed, so only what the causes found is held against them.
    happened = inquiry.deviations.values - event.elsewhere if inquiry.deviations.timeline else event.shift
    named = (cause for cause in event.causes if cause.candidate.fault)
    left = happened - sum(np.where(c.candidate.pattern == 0, c.shift, c.best.shift) for c in named)
    before, after = (inquiry.variation.unexplained(values, event.course.shape) for values in (happened, left))
    is_rare = lead.kind == "sensor" or (lead.kind == "leak" and not lead.fault.line)
    return after - CHANCE <= (LEFT_OVER_IF_RARE if is_rare else LEFT_OVER) * (before - 1)


def _brought_on(inquiry: Inquiry, cause: Cause, event: Event) -> bool:
    """Whether a leak is what spoilt the part. It then names the event, though the part's loss shows more."""
    if (cause.candidate.kind, event.candidate.kind) != ("leak", "degradation") or cause.best.size <= 0:
        return False
    _, probability = cause.chances()[cause.candidate.identity]
    return probability > SURE_LEAK and shared_cause(inquiry.places, cause.candidate, event.candidate) > 0
