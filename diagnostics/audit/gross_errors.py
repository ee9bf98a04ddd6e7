"""Gross errors in the sensors: find the rules that the readings break, then the slip of a unit that would mend them."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from diagnostics.audit.doubts import Doubt
from diagnostics.audit.rules import Rule, balance_rules, boundary_rules, drawing_rules
from diagnostics.phrases import figure
from plants.model import PlantModel
from plants.plant import Plant
from plants.sisters import sister_sensors
from plants.usual import STANDARD_AIR
from sensors.arrays import Array
from sensors.record import Record
from sensors.units import Unit, parse_unit, unit_of

ROWS = 200
WHOLE = 0.9  # of the rows: a wrong label is wrong throughout
SLIGHT = 0.07  # of a reading: a drifting or badly placed sensor may be this far off, as 625 K is from 625 degF

# Units that are often mistaken for one another, the commoner first. Wrong prefixes are tried for every unit.
CONFUSED = {
    "pressure": ("kPa", "MPa", "bar", "hPa", "psi", "inHg"),
    "temperature": ("degC", "degF", "K"),
    "mass_flow": ("t/h", "kg/s", "kg/h", "klb/h", "lb/h"),
    "power": ("MW", "kW"),
    "level": ("mm", "cm", "m"),
}


@dataclass(frozen=True)
class Slip:
    """A way to have mislabelled a tag."""

    meant: str
    mend: Callable[[Array], Array]  # from SI as read to SI as meant


@dataclass(frozen=True)
class _Trial:
    tags: tuple[str, ...]
    slip: Slip
    mended: list[Rule]


def as_labelled(plant: Plant, record: Record) -> Plant:
    """The plant with the units that its record was read in, since a header's unit overrides the plant file's."""
    sensors = {t: s.model_copy(update={"unit": record.units.get(t, s.unit)}) for t, s in plant.sensors.items()}
    return replace(plant, tags=replace(plant.tags, sensors=sensors))


def gross_errors(plant: Plant, readings: pd.DataFrame, model: PlantModel | None = None) -> dict[str, str]:
    """The tags that no diagnosis should use, and why. `readings` are in SI, of a running plant."""
    return {tag: d.message for d in audit_sensors(plant, readings, model) if d.gross for tag in d.tags}


def audit_sensors(plant: Plant, readings: pd.DataFrame, model: PlantModel | None = None) -> list[Doubt]:
    """Doubts about the sensors. With a model, the heat balance is a witness too."""
    rows = readings.iloc[np.unique(np.linspace(0, len(readings) - 1, min(ROWS, len(readings)), dtype=int))]
    audit = _Audit(plant, rows.reindex(columns=list(plant.sensors)))
    rules = drawing_rules(plant)
    if model:
        rules += boundary_rules(model)
        audit.mend(rules, only=model.inputs)
        if not any(set(rule.tags) <= set(model.inputs) and len(rule.tags) == 1 for rule in audit.broken(rules)):
            rules += balance_rules(model, pd.DataFrame(audit.values).dropna(axis=1, how="all"))
    audit.mend(rules)
    return audit.doubts + audit.unexplained(rules)


class _Audit:
    """A sample of the readings, mended as slips are found, so that one slip raises one doubt."""

    def __init__(self, plant: Plant, rows: pd.DataFrame) -> None:
        self.plant, self.doubts = plant, list[Doubt]()
        self.read: dict[str, Array] = {tag: rows[tag].to_numpy(dtype=float) for tag in rows.columns}
        self.values = dict(self.read)
        barometer = plant.tags.ambient_pressure
        ambient = rows[barometer].fillna(rows[barometer].median()) if isinstance(barometer, str) else barometer
        self.ambient = np.nan_to_num(np.full(len(rows), ambient, dtype=float), nan=STANDARD_AIR["pressure"])

    def broken(self, rules: list[Rule], trial: Mapping[str, Array] | None = None) -> list[Rule]:
        values = {**self.values, **(trial or {})}

        def is_broken(rule: Rule) -> bool:
            columns = [values[tag] for tag in rule.tags]
            present = np.isfinite(sum(columns)).sum()
            return bool(np.sum(rule.broken(*columns)) > rule.share * present)

        return [rule for rule in rules if is_broken(rule)]

    def mend(self, rules: list[Rule], only: Collection[str] | None = None) -> None:
        """Take the slip that mends the most rules, for as long as one stands out."""
        settled: set[str] = set()
        while trials := sorted(self._trials(rules, settled), key=lambda t: (-len(t.mended), len(t.tags))):
            best = trials[0]
            equals = [trial for trial in trials if set(trial.mended) == set(best.mended)]
            settled.update(tag for trial in equals for tag in trial.tags)
            # Of two tags that contradict each other, either may be the wrong one.
            has_rival = any(not set(t.tags) & set(best.tags) and len(t.tags) < 2 * len(best.tags) for t in equals)
            if has_rival or (only is not None and not set(best.tags) & set(only)):
                continue
            meanings = self._meanings([trial for trial in equals if trial.tags == best.tags])
            mended = {tag: best.slip.mend(self.values[tag]) for tag in best.tags}
            if evidence := self._evidence(best, mended, len(meanings)):
                label = f"labelled {unit_of(self.plant.sensors[best.tags[0]]).symbol}"
                message = f"{', '.join(best.tags)}: {label}, but reads like {' or '.join(meanings[:3])}. {evidence}"
                self.doubts.append(Doubt(kind="unit", tags=list(best.tags), message=message, gross=True))
                self.values |= mended

    def _meanings(self, trials: list[_Trial]) -> list[str]:
        """The units that the same tags may be in, less those that come to the same reading."""
        meanings: dict[str, float] = {}
        for trial in trials:
            value = float(np.nanmedian(trial.slip.mend(self.values[trial.tags[0]])))
            if not any(np.isclose(value, other, rtol=0.02) for other in meanings.values()):
                meanings[trial.slip.meant] = value
        return list(meanings)

    def _evidence(self, trial: _Trial, mended: dict[str, Array], meanings: int) -> str | None:
        """The plainest rule that the slip mends, in words. None where that may be chance."""
        whole = [rule for rule in trial.mended if self._share(rule) > WHOLE]
        # One bound alone, or one that is missed narrowly, is met by almost any other unit.
        whole = [rule for rule in whole if not (rule.closely and self.broken([rule.closely], mended))]
        read, meant = (np.nanmedian(values[trial.tags[0]]) for values in (self.values, mended))
        is_slight = math.isclose(read, meant, rel_tol=SLIGHT)
        if not any(rule.impossible for rule in whole) and (is_slight or len(whole) < min(meanings, 2)):
            return None
        return self._sentence(min(whole, key=lambda rule: len(rule.tags)))

    def _trials(self, rules: list[Rule], settled: set[str]) -> Iterator[_Trial]:
        broken = self.broken(rules)
        suspects = [tag for tag in dict.fromkeys(tag for rule in broken for tag in rule.tags) if tag not in settled]
        for group in dict.fromkeys(group for tag in suspects for group in self._groups(tag, suspects)):
            own, sensor = [rule for rule in rules if set(rule.tags) & set(group)], self.plant.sensors[group[0]]
            before = [rule for rule in own if rule in broken]
            for slip in _slips(unit_of(sensor), str(sensor.measures), self.ambient):
                after = self.broken(own, {tag: slip.mend(self.values[tag]) for tag in group})
                # What stays broken must be some other tag's doing.
                if len(after) < len(before) and all(rule in before and set(rule.tags) - set(group) for rule in after):
                    yield _Trial(group, slip, [rule for rule in before if rule not in after])

    def _groups(self, tag: str, suspects: list[str]) -> Iterator[tuple[str, ...]]:
        """A tag alone, with its duplicates, and with its sisters too: a label is often copied along with its slip."""
        sensors, sensor = self.plant.sensors, self.plant.sensors[tag]
        alike = [t for t in sensors if (sensors[t].measures, sensors[t].unit) == (sensor.measures, sensor.unit)]
        twins = {t for t in alike if sensors[t].at == sensor.at}
        family = twins.union(*(sister_sensors(self.plant, twin) for twin in twins))
        for members in ({tag}, twins, family):
            yield tuple(t for t in alike if t in members and t in suspects)

    def unexplained(self, rules: list[Rule]) -> list[Doubt]:
        """One doubt for each tag that breaks several rules, and one for each rule that is left."""
        doubts, broken = [], self.broken(rules)
        while broken:
            counts = Counter(tag for rule in broken for tag in rule.tags)
            tag = next((rule.tags[0] for rule in broken if rule.impossible), max(counts, key=counts.__getitem__))
            own = sorted((rule for rule in broken if tag in rule.tags), key=lambda rule: not rule.impossible)
            broken = [rule for rule in broken if tag not in rule.tags]
            is_singled_out = own[0].impossible or any(tag != t and t not in r.tags for t in own[0].tags for r in own)
            doubts.append(
                Doubt(
                    kind="impossible" if own[0].impossible else "contradiction",
                    tags=[tag] if is_singled_out else list(own[0].tags),
                    message=" ".join(self._sentence(rule) for rule in own[:2]),
                    gross=own[0].impossible and self._share(own[0]) > WHOLE,
                )
            )
        return doubts

    def _share(self, rule: Rule) -> float:
        columns = [self.values[tag] for tag in rule.tags]
        return float(np.sum(rule.broken(*columns)) / np.isfinite(sum(columns)).sum())

    def _sentence(self, rule: Rule) -> str:
        """The rule in words, with the readings of the rows that break it as the export has them."""
        rows = rule.broken(*(self.values[tag] for tag in rule.tags))
        shown = []
        for tag in rule.tags:
            unit = unit_of(self.plant.sensors[tag])
            reading = np.median(unit.from_si(self.read[tag], self.ambient)[rows])
            shown.append(f"{tag} ({figure(reading, 4)} {unit.symbol})")
        when = "" if self._share(rule) > WHOLE else f", in {self._share(rule):.0%} of the record"
        return " ".join([shown[0], rule.says, *shown[1:]]) + f"{when}."


def _slips(unit: Unit, measure: str, ambient: Array) -> Iterator[Slip]:
    def meaning(other: Unit) -> Callable[[Array], Array]:
        return lambda values: other.to_si(unit.from_si(values, ambient), ambient)

    suffix = {"absolute": "", "gauge": "(g)", "vacuum": "(vac)"}
    others = []
    if measure == "pressure":
        others = [unit.change_symbol + suffix[name] for name in suffix if name != unit.reference]
    others += [symbol + suffix[unit.reference] for symbol in CONFUSED.get(measure, ())]
    for symbol in others:
        other = parse_unit(symbol, measure)
        if other.si_symbol == unit.si_symbol:
            kind = f"{other.reference} pressure, " if other.reference != unit.reference else ""
            yield Slip(kind + symbol, meaning(other))
    if measure != "temperature":
        for factor, size in ((1e3, "larger"), (1e-3, "smaller")):
            other = replace(unit, scale=unit.scale * factor)
            yield Slip(f"a unit a thousand times {size}", meaning(other))
