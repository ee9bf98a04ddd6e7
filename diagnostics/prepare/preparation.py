"""Which reference, which tags and which rows a verdict can rest on."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from diagnostics.audit.gross_errors import as_labelled, gross_errors
from diagnostics.audit.record import some_rows
from diagnostics.findings import Quality, Reference
from diagnostics.phrases import listed
from diagnostics.places import Places
from diagnostics.prepare.periods import Period, under_test, within
from diagnostics.prepare.samples import CannotJudgeError, Samples, take_samples
from plants.model import PlantModel
from plants.plant import Plant
from plants.sisters import sister_sets
from sensors.arrays import Mask
from sensors.cleaning import clean
from sensors.record import Record

FEWEST_DAYS, FEWEST_SAMPLES = 3.0, 60  # of healthy running
AUDITED_ROWS = 20_000
FEWEST_TESTED = 6
LEAST_PRESENT = 0.5  # share of the rows, on each side, in which a tag must have readings


@dataclass
class Prepared:
    reference: Reference
    samples: Samples
    healthy: Mask  # every other sample is under test
    running: int  # the record's rows of running time under test
    unmeasured: list[str]  # boundary sensors that cannot be used
    notes: list[str] = field(default_factory=list)


def prepare(
    places: Places,
    record: Record,
    periods: list[Period],
    twin_unit: Record | None,
    model: PlantModel | None,
    quality: Quality,
) -> Prepared:
    """Fills in `quality` as it goes, so that a refusal can show it too."""
    plant, cleaned = places.plant, clean(record, places.plant.tags)
    quality.rows, quality.dropped, quality.left_out = len(record.times), dict(cleaned.dropped), dict(cleaned.left_out)
    if cleaned.values.empty:
        raise CannotJudgeError("The plant never runs in this record: it is all outage, or has no readings.")
    quality.dropped["rows in a transient"] = int((~cleaned.steady).sum())
    times = pd.DatetimeIndex(cleaned.values.index)
    reference = _reference(places, periods, twin_unit)
    healthy = within(times, periods)
    if periods and not healthy.any():
        raise CannotJudgeError(
            f"The healthy period holds no running. The plant runs from {times[0]:%Y-%m-%d} to {times[-1]:%Y-%m-%d}."
        )
    if healthy.all():
        raise CannotJudgeError(
            f"The whole record, to {times[-1]:%Y-%m-%d}, is declared healthy, so nothing is left to test."
        )
    tested = under_test(healthy)

    other = clean(twin_unit, plant.tags) if twin_unit else None
    if other and other.values.empty:
        raise CannotJudgeError("The twin unit never runs in its record, so it is no reference.")
    sides = [some_rows(cleaned.values, tested, AUDITED_ROWS)]
    if other:
        sides.append(some_rows(other.values, np.ones(len(other.values), dtype=bool), AUDITED_ROWS))
    elif periods:
        sides.append(some_rows(cleaned.values, healthy, AUDITED_ROWS))
    tags = _usable_tags(as_labelled(plant, twin_unit or record), sides, model, quality)
    unmeasured = _unmeasured(places, tags)
    samples = take_samples(
        places, cleaned, tags, healthy | tested, [end for period in periods for end in period if end]
    )
    is_healthy = within(samples.times, periods)
    if other:
        theirs = take_samples(places, other, tags, np.ones(len(other.values), dtype=bool), [])
        samples, is_healthy = (
            theirs.then(samples),
            np.arange(len(theirs.times) + len(samples.times)) < len(theirs.times),
        )
    quality.used = int(samples.readings.sum())
    _check_enough(reference, samples, is_healthy)
    if reference == "sisters" and not sister_sets(plant, list(samples.outputs.columns)):
        raise CannotJudgeError("The sister parts have no sensors in common. Name a healthy period instead.")
    prepared = Prepared(reference, samples, is_healthy, int(tested.sum()), unmeasured)
    if (skipped := ~healthy & ~tested).mean() > 0.02:
        first, last = times[skipped][[0, -1]]
        prepared.notes.append(
            f"Only what follows the last healthy period was tested. Other running, between {first:%Y-%m-%d} and "
            f"{last:%Y-%m-%d}, was left out."
        )
    frozen = [tag for tag, counts in cleaned.dropped_by_tag.items() if counts.get("frozen", 0) > 0.02 * len(times)]
    if frozen := [tag for tag in frozen if tag in tags]:
        prepared.notes.append(f"Frozen for part of the record, and not used there: {listed(frozen)}.")
    return prepared


def _reference(places: Places, periods: list[Period], twin_unit: Record | None) -> Reference:
    if not (periods or twin_unit or places.plant.sisters):
        raise CannotJudgeError(
            "There is nothing to compare with. Name a healthy period (--healthy-until or --healthy), give a twin "
            "unit's record (--reference), or list parts that are built alike under `sisters` in the plant file."
        )
    return "healthy period" if periods else "twin unit" if twin_unit else "sisters"


def _usable_tags(plant: Plant, sides: list[pd.DataFrame], model: PlantModel | None, quality: Quality) -> list[str]:
    left_out = quality.left_out
    for side, when in zip(sides, ("under test", "of the reference"), strict=False):
        present = side.reindex(columns=list(plant.sensors)).notna().mean()
        for tag in present.index[~(present >= LEAST_PRESENT)]:
            left_out.setdefault(tag, f"frozen or missing for most of the time {when}")
    # Only what was wrong all along is set aside here. What went wrong later is for the diagnosis to find.
    left_out |= gross_errors(plant, sides[-1], model) if len(sides[-1]) else {}
    return [tag for tag, sensor in plant.sensors.items() if tag not in left_out and not sensor.derived_from]


def _unmeasured(places: Places, tags: list[str]) -> list[str]:
    sensors, measured = places.plant.sensors, places.players(tags)
    missing = [tag for tag, sensor in sensors.items() if sensor.boundary and places.player(tag) not in measured]
    missing = [tag for tag in missing if not sensors[tag].derived_from and tag != places.plant.tags.ambient_pressure]
    if any(map(places.sets_load, missing)) and not any(places.is_boundary(t) and places.sets_load(t) for t in tags):
        raise CannotJudgeError(
            f"The load is unknown, because {listed(list(filter(places.sets_load, missing)))} cannot be used. Without "
            "it no reading can be compared with the reference."
        )
    return missing


def _check_enough(reference: Reference, samples: Samples, healthy: Mask) -> None:
    learned = ~healthy if reference == "sisters" else healthy
    days = samples.running_days(learned)
    if days < FEWEST_DAYS or learned.sum() < FEWEST_SAMPLES:
        what = {"healthy period": "healthy period", "twin unit": "twin unit's record", "sisters": "record"}[reference]
        raise CannotJudgeError(
            f"The {what} is too short: it holds {days:.1f} days of steady running in {learned.sum()} samples. At least "
            f"{FEWEST_DAYS:.0f} days and {FEWEST_SAMPLES} samples are needed, and some weeks are better."
        )
    if (~healthy).sum() < FEWEST_TESTED:
        raise CannotJudgeError("Too little steady running lies outside the healthy period to test.")
