"""Which events and edges become findings. What has passed, is too recent, or cannot be judged becomes a note."""

import numpy as np

from diagnostics.connect.connections import Connection, find_connections
from diagnostics.explain import evidence
from diagnostics.explain.conclusions import finding_of, finding_of_connection
from diagnostics.explain.wording import words_for
from diagnostics.findings import Finding
from diagnostics.identify.events import Event
from diagnostics.identify.inquiry import Inquiry
from diagnostics.identify.naming import named_events
from diagnostics.identify.relations import nodes_of
from diagnostics.learning.networks import Learner
from diagnostics.phrases import listed, roughly
from diagnostics.places import NEAR, Places

LASTS = 5.0  # days that a finding must have lasted, or a fifth of a short time under test
GLARING = 40.0  # standard deviations: this is reported however short it has been


def reportable(inquiry: Inquiry, unmeasured: list[str], notes: list[str]) -> tuple[list[Event], str]:
    """The events that are findings, and a sentence on any that had to be withheld. Others become notes."""
    places, events, withheld = inquiry.places, [], ""
    last = inquiry.samples.days[-1]
    lasts = min(LASTS, np.ptp(inquiry.samples.days[~inquiry.healthy]) / 5)
    for event in named_events(inquiry):
        fit, span = event.lead.best, event.span(inquiry.deviations)
        candidate, title = fit.candidate, words_for(places, fit.candidate, fit.size).title
        nodes = nodes_of(places, candidate)
        unknown = [tag for tag in unmeasured if any(places.acts_on(node, tag) for node in nodes)]
        if unknown:
            withheld = (
                f"Readings have moved near {places.plant.label(candidate.at)}, but that cannot be told from a change "
                f"in {listed(unknown)}, which has no usable readings."
            )
            notes.append(withheld)
        elif span and min(span[1], last) - span[0] < lasts * (inquiry.variation.clearness(event.shift) < GLARING):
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
    return f"readings were off around {places.plant.label(event.candidate.at)}"


def findings_of(
    inquiry: Inquiry, events: list[Event], wide: Learner | None, price: float | None, seed: int
) -> list[Finding]:
    """The strongest first, with the unexpected edges after them and improvements last."""
    places, edges = inquiry.places, []
    for connection in find_connections(inquiry, wide, seed):
        # One cause is one finding: a leak confirms the edge, and an unnamed change at its end is the edge's own doing.
        if all(e.candidate.identity != ("leak", connection.source, connection.target) for e in events):
            edges.append(finding_of_connection(inquiry, connection))
            events = [e for e in events if not _comes_of(places, e, connection)]
    tags = dict.fromkeys(tag for event in events if (tag := evidence.ranked_tag(inquiry, event)))
    rankings = evidence.rankings(inquiry, list(tags), wide, seed)
    findings = [finding_of(inquiry, event, rankings, price) for event in events]
    return sorted([*findings, *edges], key=lambda finding: finding.improvement)


def _comes_of(places: Places, event: Event, edge: Connection) -> bool:
    lead = event.candidate
    if lead.kind == "degradation":
        return lead.at == edge.target and abs(event.onset - edge.onset) < LASTS
    return lead.at in edge.target_tags or (lead.kind == "change" and places.distance(lead.at, edge.target) < NEAR / 2)
