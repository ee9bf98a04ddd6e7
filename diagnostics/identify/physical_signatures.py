"""Leaks and degradation as candidates, with signatures from the physics."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from diagnostics.identify.candidates import GAIN_DOUBT, TAG_DOUBT, Candidate, OperatingPoints
from plants.model import Fault, PlantModel
from sensors.arrays import Array

HARMFUL = 0.95  # prior that a change is for the worse
CERTAINLY = 1.0  # a leak with no line cannot have been there to mend
LARGEST_DEGRADATION = 0.7
LARGEST_LEAK = 60  # times a typical one
WEAR_RATIOS = (0.4, 1.0)  # efficiency lost for each part of capacity changed, as worn or fouled blading does both


def physical_candidates(points: OperatingPoints, model: PlantModel) -> list[Candidate]:
    operated = _intermittent_flows(model)
    influence = model.influence(points.inputs, [*(f for f in model.faults if f.kind != "sensor"), *operated])
    covered = np.isin(points.tags, influence.tags)
    values = influence.values[:, [influence.tags.index(tag) if tag in influence.tags else 0 for tag in points.tags]]
    values = _with_followers(points, np.where(np.isfinite(values), values, np.nanmean(values, axis=0)), covered)
    pattern = covered.astype(float)
    doubt = np.c_[GAIN_DOUBT * pattern, np.diag(np.where(covered, TAG_DOUBT, 1.0))]
    found = {}
    for i, fault in enumerate(influence.faults):
        kind, signature = "intermittent" if fault in operated else fault.kind, points.over_cells(values[:, :, i])
        harmful = 0.5 if fault.two_sided else CERTAINLY if fault.parameter == "flow" and not fault.line else HARMFUL
        largest = (
            min(LARGEST_DEGRADATION, 8 * abs(fault.typical)) if kind == "degradation" else LARGEST_LEAK * fault.typical
        )
        found[fault] = Candidate(kind, fault.at, fault, signature, pattern, doubt, fault.typical, harmful, largest)
    return [*found.values(), *_worn_blading(found)]


def at_size(points: OperatingPoints, candidate: Candidate, size: float, others: dict[Fault, float]) -> Candidate:
    """The same candidate with the signature that it has at `size`, in a plant that has the `others` too."""
    own = candidate.faults_at(size)
    without, with_it = _predicted(points, [total([others, dict.fromkeys(own, 0.0)]), total([others, own])])
    secant = (with_it - without) / size
    return replace(candidate, signature=np.where(np.isfinite(secant), secant, candidate.signature))


def stretch_to_match(points: OperatingPoints, faults: dict[Fault, float], shift: Array, weights: Array) -> float:
    """The factor on `faults` at which the full physics gives as much of `shift` as was seen, both along `weights`."""
    largest = max(abs(sum(faults.values())), *map(abs, faults.values()))
    factors = np.linspace(0, min(2.0, 0.85 / largest), 8)
    shifts = _predicted(points, [{fault: factor * size for fault, size in faults.items()} for factor in factors])
    reached = np.nansum((shifts - shifts[0]) * weights, axis=(1, 2))
    rising = np.diff(reached, prepend=-1) > 0
    return float(np.interp((shift * weights).sum(), reached[rising], factors[rising])) if rising[1:].any() else 1.0


def _predicted(points: OperatingPoints, cases: list[dict[Fault, float]]) -> Array:
    """[case, cell, tag], all solved in one batch. Every case gives sizes to the same faults."""
    model, count = points.baseline.model, len(points.inputs)
    assert model
    sizes = {fault: np.repeat([case[fault] for case in cases], count) for fault in cases[0]}
    values = model.predict(points.inputs.iloc[[*range(count)] * len(cases)], sizes).reindex(columns=points.tags)
    return points.over_cells(values.to_numpy().reshape(len(cases), count, -1))


def total(parts: Iterable[dict[Fault, float]]) -> dict[Fault, float]:
    sizes: Counter[Fault] = Counter()
    for part in parts:
        sizes.update(part)
    return dict(sizes)


def _intermittent_flows(model: PlantModel) -> list[Fault]:
    """Without these, a line that operators have opened would be taken for the leak that looks most like it."""
    typical = max((fault.typical for fault in model.faults if fault.parameter == "flow"), default=0.0)
    lines = {(x.source, x.target): name for name, x in model.plant.lines.items() if x.normally == "intermittent"}
    return [
        Fault("leak", source, "flow", target, name=name, typical=3 * typical, two_sided=True, line=name)
        for (source, target), name in lines.items()
        if typical and model.can_have(Fault("leak", source, "flow", target))
    ]


def _with_followers(points: OperatingPoints, values: Array, covered: np.ndarray) -> Array:
    """A tag that physics leaves out may follow its node as far as the covered tags there move."""
    homes, relative = [points.places.home(tag) for tag in points.tags], np.abs(values / points.scale[..., None])
    for i in np.flatnonzero(~covered):
        beside = (np.array(homes) == homes[i]) & covered
        values[:, i] = relative[:, beside].max(axis=1, initial=0) * points.scale[:, [i]]
    return values


def _worn_blading(found: dict[Fault, Candidate]) -> list[Candidate]:
    worn = []
    for capacity, candidate in found.items():
        efficiency = Fault("degradation", capacity.at, "efficiency")
        if capacity.parameter == "capacity" and efficiency in found:
            for typical in (capacity.typical, -capacity.typical)[: 1 + capacity.two_sided]:
                for ratio in -np.sign(typical) * np.array(WEAR_RATIOS):
                    signature = candidate.signature + ratio * found[efficiency].signature
                    harmful = CERTAINLY if capacity.two_sided else HARMFUL
                    changes = {"signature": signature, "typical": typical, "harmful": harmful}
                    worn.append(replace(candidate, also={efficiency: ratio}, **changes))
    return worn
