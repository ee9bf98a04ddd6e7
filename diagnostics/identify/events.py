"""From selected causes to events: one cause is one finding, and only what stands clear of the plant's own variation."""

from dataclasses import dataclass, field

import numpy as np

from diagnostics.compare.courses import Course
from diagnostics.compare.deviations import Deviations
from diagnostics.identify.candidates import Candidate, Identity
from diagnostics.identify.fits import Cause, Fit
from diagnostics.identify.inquiry import Inquiry
from diagnostics.identify.physical_signatures import total
from diagnostics.identify.relations import distance_between, is_exact, shared_cause
from plants.model import Fault
from sensors.arrays import Array

CLEAR = 2.5  # standard deviations of one cell: less than this is within the plant's own variation
SURE = 4.6  # log odds, or 99 %, that something happened, whatever it was
SURE_OF_A_LIKENESS = 20.0  # as-built differences are assumed, not learned, and a few are far larger than the rest
PLAIN, DOUBT = 6.0, 20.0  # for each standard deviation short of PLAIN, the log odds must be DOUBT higher
DOUBT_IF_UNNAMED = 30.0  # any wander passes for a change with no name, which an improvement is too
LEAST_SIZE = 0.2  # of a typical fault: less is ordinary ageing
LEAST_MISREADING = 0.3  # less is within an instrument's accuracy
LEAST_KELVIN_SHARE = 0.004  # the same for a temperature in proportion: 3 K in a gas turbine's exhaust
LEAST_CHANGE = 0.1  # of a typical change with no name, whose size is only a rough measure
CANCELLED = 0.6  # share of a shift that is left
REMAINDER = 0.2  # a cause this much smaller than one that began with it is the error of that one's signature


@dataclass(eq=False)
class Event:
    """A leading cause, and the others that belong to it."""

    lead: Cause
    others: list[Cause] = field(default_factory=list)
    elsewhere: Array | float = 0.0  # [cell, tag]: what the other events account for
    related: list[Candidate] = field(default_factory=list)  # those of the others that the lead may have brought on
    crowd: list[Cause] = field(default_factory=list)  # sensors around one node that stepped on the same day

    @property
    def causes(self) -> list[Cause]:
        return [self.lead, *self.others]

    @property
    def shift(self) -> Array:
        return np.sum([cause.shift for cause in self.causes], axis=0)

    @property
    def candidate(self) -> Candidate:
        return self.lead.candidate

    @property
    def course(self) -> Course:
        return self.lead.best.course

    @property
    def size(self) -> float:
        """At present, or else as it was."""
        return sum(fit.size for fit in self.same_fault() if fit.course.end == np.inf) or self.lead.best.size

    @property
    def onset(self) -> float:
        """Of its first part that is more than a remainder."""
        parts = [fit for fit in self.same_fault() if fit.size * self.size >= 0]
        least = 2 * REMAINDER * max(abs(fit.size) for fit in parts)
        return min(fit.course.onset for fit in parts if abs(fit.size) >= least)

    def span(self, deviations: Deviations) -> tuple[float, float] | None:
        """The days on which it began and ended, which is infinite if it is still there. None against a likeness."""
        if not deviations.timeline:
            return None
        onset, ends = self.onset, deviations.timeline.moments[:, -1]
        lengths = deviations.variation.lengths(self.shift)
        latest = lengths[ends >= np.quantile(ends[ends >= min(onset, ends.max())], 0.8)]
        is_there = latest.max() >= 0.4 * lengths.max() or np.median(latest) >= PLAIN
        return onset, np.inf if is_there else ends[lengths >= lengths.max() / 2].max()

    def same_fault(self) -> list[Fit]:
        """The lead, and any later growth or fading of the same parameter at the same place."""

        def key(candidate: Candidate) -> tuple[Identity, str | None]:
            return candidate.identity, candidate.fault.parameter if candidate.fault else None

        return [cause.best for cause in self.causes if key(cause.candidate) == key(self.candidate)]

    def faults(self) -> dict[Fault, float]:
        """The physical faults that it is made of, at their present sizes. Mere remainders are left out."""
        lead = self.candidate
        fits = (cause.best for cause in self.causes if cause.best.course.end == np.inf)
        own = (f for f in fits if f.candidate.identity == lead.identity or f.candidate in self.related)
        return total(fit.candidate.faults_at(fit.size) for fit in own if fit.candidate.is_physical)


def gather(inquiry: Inquiry) -> list[Event]:
    """Events that are clear and sure, the strongest first."""
    events: list[Event] = []
    for cause in sorted(inquiry.causes, key=lambda cause: -inquiry.variation.clearness(cause.shift)):
        if home := next((event for event in events if _belongs(inquiry, cause, event)), None):
            home.others.append(cause)
        else:
            events.append(Event(cause))
    return _with_crowds_merged(inquiry, [event for event in events if _stands_out(inquiry, event)])


def _belongs(inquiry: Inquiry, cause: Cause, event: Event) -> bool:
    """Whether a weaker cause is more of the same, an effect of the event, or what its signature left over."""
    new, lead = cause.candidate, event.candidate
    if any(new.identity == member.candidate.identity for member in event.causes):
        return True
    if cause.probabilities.sum() < 0.5:
        return False
    if cancels(inquiry, cause, event.lead):
        return True  # only their sum was seen
    beside, unnamed = distance_between(inquiry.places, new, lead) <= 1, "change" in (new.kind, lead.kind)
    together = _began_together(inquiry, cause.best.course, event.course)
    if is_exact(inquiry.places, lead):
        return together and beside and unnamed  # then the sensor may be no more at fault than its neighbours
    if not together:
        return beside and unnamed and new.kind != "sensor"  # a change with no name may spread over time
    if shared_cause(inquiry.places, new, lead):
        return True
    clearness = inquiry.variation.clearness(cause.shift)
    relative = clearness / inquiry.variation.clearness(event.lead.shift)
    if beside and (unnamed or (relative < 2 * REMAINDER and clearness < 2 * PLAIN)):
        return True
    # Further off, only the shared onset ties the two, and against a likeness there are no onsets.
    is_plain = clearness > 1.5 * PLAIN
    if not inquiry.deviations.timeline or (is_plain and not beside and is_exact(inquiry.places, new)):
        return False
    return unnamed or (relative < REMAINDER and (not is_plain or new.kind == "sensor"))


def cancels(inquiry: Inquiry, cause: Cause, lead: Cause) -> bool:
    """Whether a cause at another place undoes most of what the lead would do, for much of the time."""
    own, other, both = map(inquiry.variation.lengths, (lead.shift, cause.shift, lead.shift + cause.shift))
    acting = np.array([own >= own.max() / 2, other >= other.max() / 2])
    shared = acting.all(axis=0)
    if cause.candidate.identity == lead.candidate.identity or shared.sum() < acting.any(axis=0).sum() / 3:
        return False
    return bool(both[shared].mean() < CANCELLED * own[shared].mean())


def _began_together(inquiry: Inquiry, first: Course, second: Course) -> bool:
    if not (timeline := inquiry.deviations.timeline):
        return True
    slack = 1.5 * timeline.step + max(first.full - first.onset, second.full - second.onset) / 4
    return abs(first.onset + first.full - second.onset - second.full) / 2 <= slack


def _stands_out(inquiry: Inquiry, event: Event) -> bool:
    lead = event.candidate
    least = {"sensor": LEAST_MISREADING, "change": LEAST_CHANGE}.get(lead.kind, LEAST_SIZE) * abs(lead.typical)
    if lead.fault and lead.fault.parameter == "gain" and inquiry.places.player(lead.at)[1] == "temperature":
        least = min(least, LEAST_KELVIN_SHARE)
    spells = (fit.size for fit in event.same_fault() if fit.course.end < np.inf)
    return max(map(abs, [event.size, *spells])) >= least and is_sure(inquiry, event)


def is_sure(inquiry: Inquiry, event: Event) -> bool:
    lead = event.candidate
    same = [cause for cause in event.causes if cause.candidate.identity == lead.identity]
    log_odds = sum(np.logaddexp.reduce([fit.log_odds for fit in cause.fits]) for cause in same)
    clearness = inquiry.variation.clearness(event.shift)
    sure = SURE if inquiry.deviations.timeline else SURE_OF_A_LIKENESS
    doubt = (DOUBT if lead.fault and not lead.improves(event.size) else DOUBT_IF_UNNAMED) * max(0, PLAIN - clearness)
    return clearness >= CLEAR and log_odds >= sure + doubt


def _is_crowd(inquiry: Inquiry, events: list[Event]) -> bool:
    """Two sensors may be worked on in one visit. But with no physics, a boundary sensor and another fit any change."""
    is_loose = not inquiry.baseline.model and any(not is_exact(inquiry.places, event.candidate) for event in events)
    return len(events) >= (2 if is_loose else 3)


def _with_crowds_merged(inquiry: Inquiry, events: list[Event]) -> list[Event]:
    for event in events if inquiry.deviations.timeline else []:
        crowd = [
            other
            for other in events
            if event.candidate.kind == other.candidate.kind == "sensor"
            and distance_between(inquiry.places, event.candidate, other.candidate) == 0
            and _began_together(inquiry, event.course, other.course)
        ]
        if _is_crowd(inquiry, crowd):
            first, *rest = (cause for other in crowd for cause in other.causes)
            merged = [
                Event(first, rest, crowd=[other.lead for other in crowd]) if e is crowd[0] else e
                for e in events
                if e not in crowd[1:]
            ]
            return _with_crowds_merged(inquiry, merged)
    return events
