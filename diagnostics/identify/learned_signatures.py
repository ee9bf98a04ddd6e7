"""Candidates that need no physics: a sensor's fault, and a change at a node, from the graph and the learned models."""

import numpy as np

from diagnostics.identify.candidates import GAIN_DOUBT, TAG_DOUBT, Candidate, OperatingPoints
from diagnostics.places import Places
from diagnostics.prepare.samples import natural_scale
from plants.model import Fault, misreading
from sensors.arrays import Array
from sensors.units import unit_of

USUAL_MISREADING = 0.02  # of the natural scale
STANDARD_ATMOSPHERE = 101_325.0
WRONG_RANGE = 0.1
MISREADING = {"temperature": 0.08, "position": 0.05, "humidity": 0.1}
LEAST_GAUGE_SPAN = 3e4  # Pa: a vacuum gauge errs by its span, not by the little pressure that is left
# An unnamed change is about this large at its node, fades by this factor at each further node, and never quite dies.
TYPICAL_CHANGE, FADE, FAR = 0.02, 0.35, 0.05
TYPICAL_BACKPRESSURE = 0.06
KNEES = (0.0, 0.6, 0.75)  # shares of full load above which a condenser may be overloaded


def sensor_candidates(points: OperatingPoints) -> list[Candidate]:
    """A sensor's signature is what its error does to the deviations, through the baseline too if it is an input."""
    plant, faults, ones = points.places.plant, _sensor_faults(points), np.ones(len(points.tags))
    errors = {f: misreading(plant, f, list(points.inputs.columns), points.inputs.to_numpy()) for f in faults}
    steps = {fault: fault.typical / 4 for fault in faults if errors[fault].any()}
    responses = dict(zip(steps, points.responses([errors[f] * step for f, step in steps.items()]), strict=True))
    as_sent = _as_sent(points)
    ranges, found = np.ptp(points.samples.inputs.to_numpy(), axis=0) + 1e-12, []
    for fault in faults:
        signature = misreading(plant, fault, points.tags, as_sent)
        doubt, largest = GAIN_DOUBT * ones[:, None], np.inf
        if fault in steps:
            signature = signature - responses[fault] / steps[fault]
            doubt = np.c_[doubt, TAG_DOUBT / 2 * np.diag(ones)]
            # Any further off, and the true value would lie far outside all that was ever seen.
            largest = 0.5 / np.abs(errors[fault] / ranges).mean(axis=0).max() + 3 * abs(fault.typical)
        signature = points.over_cells(signature)
        found.append(Candidate("sensor", fault.at, fault, signature, ones, doubt, fault.typical, largest=largest))
    return found


def change_candidates(points: OperatingPoints) -> list[Candidate]:
    """A change at a node is expected to look like a change of load there, within wide limits.

    It either fades with distance, or reaches everything downstream, as a loss of steam does.
    """
    places, tags, load = points.places, points.tags, points.inputs[points.samples.load].to_numpy()
    step = np.outer(-0.02 * load, points.inputs.columns == points.samples.load)
    as_load = np.clip((points.responses([step])[0] / -0.02 / points.scale).mean(axis=0), -1.5, 1.5)
    # It may stray from that by stretches of the plant, and place by place. Duplicate sensors stray together.
    apart = np.array([[places.distance(places.of(a), places.of(b)) for a in tags] for b in tags])
    alike = np.array([[places.player(a) == places.player(b) for a in tags] for b in tags])
    along = np.outer(as_load, as_load) * np.exp(-np.minimum(apart, apart.T) / 3)
    strength, ways = np.linalg.eigh(0.15 * along + 0.15 * alike + 1e-3 * np.eye(len(tags)))
    freedom = ways * np.sqrt(np.maximum(strength, 0))

    cold = np.array([any(places.plant.nodes[node].type == "condenser" for node in places.nodes(tag)) for tag in tags])
    cooling = np.array([(line := places.plant.lines.get(places.of(t))) and line.source_port == "tubes" for t in tags])
    share = load[:, None] / (load.max() or 1)
    ramps = [np.ones_like(share), *(np.maximum(share - knee, 0) / (1 - knee) for knee in KNEES)]
    signatures = [points.over_cells(ramp * points.scale) for ramp in ramps if ramp.any()]

    def change(node: str, reach: Array, signature: Array, typical: float, freed: Array | float = 0.0) -> Candidate:
        doubt = np.maximum(np.maximum(reach, freed), FAR)[:, None] * freedom
        return Candidate("change", node, None, signature, reach * as_load, doubt, typical, largest=25 * typical)

    found = []
    for node in dict.fromkeys(map(places.home, tags)):
        near = _reaches(places, {node: 1.0}, tags)
        found.append(change(node, near, signatures[0], TYPICAL_CHANGE))
        if places.plant.nodes[node].type == "condenser":
            # Poor cooling raises the backpressure, but the water still takes the same heat away.
            shell = np.where(cooling.astype(bool), 0, near)
            found += [change(node, shell, signature, TYPICAL_BACKPRESSURE) for signature in signatures]
        elif len(shares := places.flow_shares(node)) > 1:
            # Steam that leaves its path mostly ends in a condenser all the same, so backpressure hardly moves.
            below = _reaches(places, shares, tags)
            found.append(change(node, np.where(cold, 0, below), signatures[0], TYPICAL_CHANGE, below / 2))
    return found


def _reaches(places: Places, shares: dict[str, float], tags: list[str]) -> Array:
    return np.array([_reach(places, shares, places.of(tag)) for tag in tags])


def _as_sent(points: OperatingPoints) -> Array:
    """The outputs less the atmosphere where a transmitter does not measure it, since its gain acts on the rest."""
    plant = points.places.plant
    ambient = plant.tags.ambient_pressure
    pressure = points.inputs.get(ambient, STANDARD_ATMOSPHERE) if isinstance(ambient, str) else ambient or 0.0
    is_gauge = [unit_of(plant.sensors[tag]).reference != "absolute" for tag in points.tags]
    return points.outputs.to_numpy() - np.reshape(np.asarray(pressure), (-1, 1)) * is_gauge


def _sensor_faults(points: OperatingPoints) -> list[Fault]:
    """The model's own, which knows its kind of plant, and usual ones for every other tag."""
    plant, model, values = points.places.plant, points.baseline.model, points.inputs.join(points.outputs)
    faults = {fault.at: fault for fault in (model.faults if model else ()) if fault.kind == "sensor"}
    for tag, scale in zip(values.columns, natural_scale(plant, values).mean(axis=0), strict=True):
        sensor = plant.sensors[tag]
        if sensor.measures in ("mass_flow", "volume_flow", "power"):
            faults.setdefault(tag, Fault("sensor", tag, "gain", typical=USUAL_MISREADING, two_sided=True))
        else:
            span = scale if unit_of(sensor).reference == "absolute" else max(scale, LEAST_GAUGE_SPAN)
            typical = span * MISREADING.get(sensor.measures or "", USUAL_MISREADING)
            faults.setdefault(tag, Fault("sensor", tag, "bias", typical=typical, two_sided=True))
    # A pressure transmitter may also err in proportion, as after a wrong change of range.
    spans = [
        tag for tag in points.tags if plant.sensors[tag].measures == "pressure" and faults[tag].parameter == "bias"
    ]
    gains = [Fault("sensor", tag, "gain", typical=WRONG_RANGE, two_sided=True) for tag in spans]
    return [*(faults[tag] for tag in values.columns), *gains]


def _reach(places: Places, shares: dict[str, float], site: str) -> float:
    """How much of a change is felt at `site`, given the share of it that each node has."""
    if site in shares or (site in places.plant.nodes and places.plant.nodes[site].type == "generator"):
        return shares.get(site, 0.0)
    near = places.distances(site)
    return max(share * FADE ** max(near.get(node, np.inf) - 0.5, 0) for node, share in shares.items())
