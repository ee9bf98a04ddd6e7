"""How two candidates stand to each other on the drawing."""

import numpy as np

from diagnostics.identify.candidates import Candidate
from diagnostics.places import Places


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


def is_exact(places: Places, candidate: Candidate) -> bool:
    """An output sensor's fault moves its own reading alone, so its signature leaves no remainder."""
    return candidate.kind == "sensor" and not places.is_boundary(candidate.at)
