"""From selected causes to events: one cause is one finding, and only what stands clear of the plant's own variation."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from diagnostics.arrays import Array
from diagnostics.compare.courses import Course
from diagnostics.identify.candidates import Candidate, Identity
from diagnostics.identify.physical_signatures import total
from diagnostics.identify.selection import Cause, Fit, Scales
from diagnostics.places import Places
from plants.model import Fault

CLEAR = 2.5  # standard deviations of one cell: less than this is within the plant's own variation
SURE = 4.6  # log odds, or 99 %, that something happened, whatever it was
PLAIN, DOUBT = 6.0, 10.0  # for each standard deviation short of PLAIN, the log odds must be DOUBT higher
LEAST_SIZE = 0.2  # of a typical fault: less is ordinary ageing
LEAST_MISREADING = 0.3  # less is within an instrument's accuracy
LEAST_CHANGE = 0.1  # the same for a change with no name, whose size is only a rough measure
REMAINDER = 0.2  # a cause this much smaller than one that began with it is the error of that one's signature
# A named cause may leave this much per tag, and this share of the whole; a leak with no line, a third of that share.
CHANCE, LEFT_OVER = 1.5, 0.25
CROWD = 3
MISFIT = 0.7  # with an unnamed remainder this large, the named cause does not fit; for a sensor, half as large


@dataclass(eq=False)
class Event:
    """A leading cause, and the others that belong to it."""

    lead: Cause
    others: list[Cause] = field(default_factory=list)
    elsewhere: Array | float = 0.0  # [cell, tag]: what the other events account for
    related: list[Candidate] = field(default_factory=list)  # those of the others that the lead may have brought on

    @property
    def causes(self) -> list[Cause]:
        return [self.lead, *self.others]

    @property
    def shift(self) -> Array:
        return np.sum([cause.shift for cause in self.causes], axis=0)

    @property
    def course(self) -> Course:
        return self.lead.best.course

    def span(self, scales: Scales) -> tuple[float, float] | None:
        """The days on which it began and ended, which is infinite if it is still there. None against a likeness."""
        if not scales.timeline:
            return None
        onset, ends = min(fit.course.onset for fit in self.same_fault()), scales.timeline.moments[:, -1]
        lengths = scales.lengths(self.shift)
        latest = lengths[ends >= np.quantile(ends[ends >= min(onset, ends.max())], 0.8)]
        is_there = latest.max() >= 0.4 * lengths.max() or np.median(latest) >= PLAIN
        return onset, np.inf if is_there else ends[lengths >= lengths.max() / 2].max()

    def same_fault(self) -> list[Fit]:
        """The lead, and any later growth or fading of the same parameter at the same place."""

        def key(candidate: Candidate) -> tuple[Identity, str | None]:
            return candidate.identity, candidate.fault.parameter if candidate.fault else None

        return [cause.best for cause in self.causes if key(cause.best.candidate) == key(self.lead.best.candidate)]

    def faults(self) -> dict[Fault, float]:
        """The physical faults that it is made of, at their present sizes. Mere remainders are left out."""
        lead = self.lead.best.candidate
        fits = (cause.best for cause in self.causes if cause.best.course.end == np.inf)
        own = (f for f in fits if f.candidate.identity == lead.identity or f.candidate in self.related)
        return total(fit.candidate.faults_at(fit.size) for fit in own if fit.candidate.is_physical)


def chances(fits: list[Fit], probabilities: Array) -> dict[Identity, tuple[Fit, float]]:
    """The best fit and the total probability of each kind and place, in the order of `fits`."""
    best: dict[Identity, Fit] = {}
    summed = defaultdict[Identity, float](float)
    for fit, probability in zip(fits, probabilities, strict=True):
        best.setdefault(fit.candidate.identity, fit)
        summed[fit.candidate.identity] += probability
    return {identity: (fit, summed[identity]) for identity, fit in best.items()}


def gather(places: Places, scales: Scales, causes: list[Cause]) -> list[Event]:
    """Events that are clear and sure, the strongest first."""
    events: list[Event] = []
    for cause in sorted(causes, key=lambda cause: -scales.clearness(cause.shift)):
        home = next((event for event in events if _belongs(places, scales, cause, event)), None)
        if home:
            home.others.append(cause)
        else:
            events.append(Event(cause))
    events = _without_coincidences(places, scales, [event for event in events if _stands_out(scales, event)])
    by_identity: dict[Identity, Event] = {}
    for event in events:
        event = _led(scales, _checked(places, scales, event, causes))
        by_identity.setdefault(event.lead.best.candidate.identity, event)
    return list(by_identity.values())


def nodes_of(places: Places, candidate: Candidate) -> tuple[str, ...]:
    return places.nodes(candidate.at) if candidate.kind == "sensor" else (candidate.at, candidate.to or candidate.at)


def distance_between(places: Places, first: Candidate, second: Candidate) -> float:
    apart = (places.distance(a, b) for a in nodes_of(places, first) for b in nodes_of(places, second))
    return min(apart, default=np.inf)


def shared_cause(places: Places, first: Candidate, second: Candidate) -> float:
    """From 0 to 1. Worn blades lose capacity and efficiency, and steam that blows into a condenser spoils its cooling.

    An extraction's drain is likelier to do that than a bypass, which enters through a diffuser built for the purpose.
    """
    if first.kind == second.kind == "degradation":
        return float(first.at == second.at and first.fault != second.fault and not first.also)
    leak, part = (first, second) if first.kind == "leak" else (second, first)
    nodes = places.plant.nodes
    if (leak.kind, part.kind) != ("leak", "degradation") or nodes[part.at].type != "condenser":
        return 0.0
    sink = leak.to or ""
    if sink != part.at and (nodes[sink].type not in ("expander", "junction") or places.distance(sink, part.at) > 1):
        return 0.0
    return 1.0 if any(nodes[n].type == "turbine" for n in places.plant.graph.predecessors(leak.at)) else 0.3


def _is_exact(places: Places, candidate: Candidate) -> bool:
    """An output sensor's fault moves its own reading alone, so its signature leaves no remainder."""
    return candidate.kind == "sensor" and not places.is_boundary(candidate.at)


def _belongs(places: Places, scales: Scales, cause: Cause, event: Event) -> bool:
    new, lead = cause.best.candidate, event.lead.best.candidate
    if any(new.identity == member.best.candidate.identity for member in event.causes):
        return True
    if cause.probabilities.sum() < 0.5 or _is_exact(places, lead):
        return False
    clearness = scales.clearness(cause.shift)
    relative = clearness / scales.clearness(event.lead.shift)
    beside = distance_between(places, new, lead) <= 1
    if beside and "change" in (new.kind, lead.kind) and new.kind != "sensor":
        return True
    if not _began_together(scales, cause.best.course, event.course):
        return False
    if shared_cause(places, new, lead) or (beside and relative < 2 * REMAINDER and clearness < 2 * PLAIN):
        return True
    if scales.timeline is None:  # against a likeness everything began together, which says nothing
        return beside and "change" in (new.kind, lead.kind)
    if _is_exact(places, new) and clearness > 1.5 * PLAIN and not beside:
        return False
    is_remainder = relative < REMAINDER and (clearness < 1.5 * PLAIN or new.kind == "sensor")
    return is_remainder or "change" in (new.kind, lead.kind)


def _began_together(scales: Scales, first: Course, second: Course) -> bool:
    if scales.timeline is None:
        return True
    slack = 1.5 * scales.timeline.step + max(first.full - first.onset, second.full - second.onset) / 4
    return abs(first.onset + first.full - second.onset - second.full) / 2 <= slack


def _stands_out(scales: Scales, event: Event) -> bool:
    fit = event.lead.best
    least = {"sensor": LEAST_MISREADING, "change": LEAST_CHANGE}.get(fit.candidate.kind, LEAST_SIZE)
    large = max(abs(each.size) for each in event.same_fault()) >= least * abs(fit.candidate.typical)
    same = [cause for cause in event.causes if cause.best.candidate.identity == fit.candidate.identity]
    log_odds = sum(np.logaddexp.reduce([each.log_odds for each in cause.fits]) for cause in same)
    clearness = scales.clearness(event.shift)
    return large and clearness >= CLEAR and log_odds >= SURE + DOUBT * max(0, PLAIN - clearness)


def _without_coincidences(places: Places, scales: Scales, events: list[Event]) -> list[Event]:
    """Several sensors around one node do not fail on the same day. That is one event, which `_checked` unnames."""
    for event in events:
        lead = event.lead.best.candidate
        crowd = [
            other
            for other in events
            if lead.kind == other.lead.best.candidate.kind == "sensor"
            and distance_between(places, lead, other.lead.best.candidate) == 0
            and _began_together(scales, event.course, other.course)
        ]
        if scales.timeline and len(crowd) >= CROWD:
            first, *rest = (cause for other in crowd for cause in other.causes)
            events = [Event(first, rest) if e is crowd[0] else e for e in events if e is crowd[0] or e not in crowd]
            return _without_coincidences(places, scales, events)
    return events


def _checked(places: Places, scales: Scales, event: Event, causes: list[Cause]) -> Event:
    """The best of poor fits is still poor. Where it leaves much of what happened, the change goes unnamed."""
    others = [cause for cause in causes if cause not in event.causes]
    event.elsewhere = sum((cause.shift for cause in others), 0.0)
    sensors = {cause.best.candidate.at for cause in event.causes if cause.best.candidate.kind == "sensor"}
    lead = event.lead.best.candidate
    is_crowd = lead.kind == "sensor" and len(sensors) >= CROWD
    if _may_be_the_plant(places, scales, event):
        unnamed = scales.as_unnamed(event.causes, others, lambda change: True)
        meter = replace(event.lead.best, evidence=unnamed.best.evidence, log_prior=unnamed.best.log_prior)
        return Event(replace(unnamed, fits=[unnamed.best, meter, *unnamed.fits[1:]]), elsewhere=event.elsewhere)
    if not is_crowd and _fits_well(places, scales, event):
        return event
    reach = 0 if is_crowd else 2 if lead.kind != "sensor" else np.inf
    unnamed = scales.as_unnamed(event.causes, others, lambda change: distance_between(places, change, lead) <= reach)
    return Event(unnamed, elsewhere=event.elsewhere)


def _may_be_the_plant(places: Places, scales: Scales, event: Event) -> bool:
    """Whether, with no physics, a boundary sensor's fault cannot be told from a change in the plant.

    A load meter that reads high looks like steam lost on the way, and readings at a single place fit any story.
    """
    lead = event.lead.best.candidate
    if lead.kind != "sensor" or not places.is_boundary(lead.at) or any(c.is_physical for c in scales.candidates):
        return False
    moved = np.abs(event.shift).max(axis=0) / scales.own_spread > CLEAR
    witnesses = len({places.of(tag) for tag, has_moved in zip(scales.tags, moved, strict=True) if has_moved})
    return witnesses <= 1 or (places.sets_load(lead.at) and event.lead.best.size > 0)


def _fits_well(places: Places, scales: Scales, event: Event) -> bool:
    lead = event.lead.best.candidate
    if _is_exact(places, lead) or not (lead.fault and scales.timeline):
        return True
    happened = scales.values - event.elsewhere
    named = (c for c in event.causes if c.best.candidate.fault)
    left = happened - sum(np.where(c.best.candidate.pattern == 0, c.shift, c.best.shift) for c in named)
    before, after = scales.unexplained(happened, event.course), scales.unexplained(left, event.course)
    allowed = LEFT_OVER / 3 if lead.kind == "leak" and not lead.fault.line else LEFT_OVER
    return after - CHANCE <= allowed * (before - 1)


def _led(scales: Scales, event: Event) -> Event:
    """The same event under the cause that best names it."""
    lead, strength = event.lead, scales.clearness(event.lead.shift)
    misfit = MISFIT / 2 if lead.best.candidate.kind == "sensor" else MISFIT
    for cause in event.others:
        kind = cause.best.candidate.kind
        if kind == "change" and scales.clearness(cause.shift) > misfit * strength and lead.best.candidate.fault:
            lead = cause
        elif kind == "leak" and event.lead.best.candidate.kind == "degradation" and lead is event.lead:
            _, probability = next(iter(chances(cause.fits, cause.probabilities).values()))
            shared = scales.related(cause.best.candidate, lead.best.candidate)
            lead = cause if shared and probability > 0.8 and cause.best.size > 0 else lead
    others = [cause for cause in event.causes if cause is not lead]
    related = [c.best.candidate for c in others if scales.related(c.best.candidate, lead.best.candidate)]
    return Event(lead, others, event.elsewhere, related)
