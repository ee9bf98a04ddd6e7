"""The figures that engineers already watch, measured beside expected.

Each is one formula, applied to the readings and to the model's prediction of the same tags at the same boundary.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diagnostics.findings import Indicator
from plants.model import PlantModel
from plants.plant import Plant
from plants.steam import properties as water
from plants.taps import Outlet, is_gas_turbine, lines_from, lines_into, phase_at, tags_at
from sensors.arrays import Array
from sensors.units import unit_of

ROWS = 200
DRY = 10.0  # K of superheat, below which a temperature says too little about the enthalpy
BTU_PER_KJ = 0.947817


@dataclass(frozen=True)
class _Formula:
    name: str
    at: str
    unit: str
    needs: list[list[str]]  # for each argument, the tags that read it
    of: Callable[..., Array]
    relative: bool = False  # shown as a percent of expected


def indicators(model: PlantModel, readings: pd.DataFrame) -> list[Indicator]:
    """Medians over `readings`, which are SI and of a running plant, for whatever its sensors allow."""
    plant, measured = model.plant, readings.dropna(axis=1, how="all")
    measured = measured.dropna(subset=[tag for tag in model.inputs if tag in measured])
    measured = measured.iloc[:: len(measured) // ROWS + 1]
    if measured.empty:
        return []
    expected = model.predict(measured).join(measured[[tag for tag in model.inputs if tag in measured]])
    known = set(measured.columns) & set(expected.columns)
    sensors = _Sensors(plant, known)
    if is_gas_turbine(plant):
        formulas = [*_fuel_heat_rate(sensors)]
    else:
        formulas = [*_steam_heat_rate(sensors, model, measured), *_sections(sensors), *_exchangers(sensors)]
    found = []
    for formula in formulas:
        if not all(formula.needs):
            continue
        with np.errstate(all="ignore"):
            both = np.array(
                [
                    formula.of(*(frame[tags].mean(axis=1, skipna=False).to_numpy() for tags in formula.needs))
                    for frame in (measured, expected)
                ]
            )
        both = both[:, np.isfinite(both).all(axis=0)]
        if both.shape[1] > len(measured) / 4:
            seen, due = np.median(100 * both / both[1] if formula.relative else both, axis=1)
            found.append(Indicator(name=formula.name, at=formula.at, unit=formula.unit, measured=seen, expected=due))
    return found


@dataclass(frozen=True)
class _Sensors:
    plant: Plant
    usable: set[str]

    def at(self, outlet: Outlet, measure: str) -> list[str]:
        """Those at one end of the outlet's lines, the near end if it has any."""
        tags = [tag for tag in tags_at(self.plant, outlet, measure) if tag in self.usable]
        return [tag for tag in tags if self.plant.sensors[tag].end == self.plant.sensors[tags[0]].end]

    def of(self, measure: str) -> list[str]:
        return [tag for tag, s in self.plant.sensors.items() if s.measures == measure and tag in self.usable]

    def feeds(self, node: str, port: str | None = None) -> list[Outlet]:
        return [(line.source, line.source_port) for line in lines_into(self.plant, node, port).values()]

    def along(self, outlet: Outlet, measure: str) -> list[str]:
        """Those at an outlet, or else upstream of it through headers that only one line feeds."""
        feeds = self.feeds(*outlet)
        is_header = self.plant.nodes[outlet[0]].type == "junction" and len(feeds) == 1
        return self.at(outlet, measure) or (self.along(feeds[0], measure) if is_header else [])

    def heat_rate_unit(self) -> tuple[str, float]:
        """And how many of it make a ratio of one. A plant that reads Fahrenheit counts in Btu."""
        in_fahrenheit = any(unit_of(self.plant.sensors[tag]).scale != 1 for tag in self.of("temperature"))
        return ("Btu/kWh", 3600 * BTU_PER_KJ) if in_fahrenheit else ("kJ/kWh", 3600.0)

    def output(self) -> list[str]:
        nodes = self.plant.nodes
        generators = [node for node in nodes if nodes[node].type == "generator"]
        return [tag for tag in self.of("power") if [self.plant.sensors[tag].at] == generators]


def _exchangers(sensors: _Sensors) -> Iterator[_Formula]:
    plant = sensors.plant
    for node_id, node in plant.nodes.items():
        tubes_in = sensors.feeds(node_id, "tubes")
        outlet = sensors.at((node_id, "tubes"), "temperature")
        if node.type not in ("heater", "condenser") or len(tubes_in) != 1:
            continue
        inlet, shell, where = sensors.along(tubes_in[0], "temperature"), sensors.at((node_id, None), "pressure"), ""
        steam = [feed for feed in sensors.feeds(node_id) if phase_at(plant, feed) == "steam"]
        if not shell and node.type == "heater" and steam:
            shell, where = sensors.along(steam[0], "pressure"), " (at supply pressure)"
        if not inlet + outlet:
            continue
        label, unit = plant.label(node_id), unit_of(plant.sensors[(outlet + inlet)[0]])
        yield _Formula(
            f"terminal difference{where}",
            label,
            unit.change_symbol,
            [shell, outlet],
            lambda p, t, scale=unit.scale: (water.saturation_temperature(p) - t) / scale,
        )
        if node.type == "condenser":
            yield _Formula("cleanliness", label, "%", [shell, inlet, outlet], _transfer_units, relative=True)
        else:
            drain = [t for t in sensors.at((node_id, None), "temperature") if plant.sensors[t].at in plant.lines]
            yield _Formula(
                "drain difference",
                label,
                unit.change_symbol,
                [drain, inlet],
                lambda d, t, scale=unit.scale: (d - t) / scale,
            )


def _transfer_units(pressure: Array, inlet: Array, outlet: Array) -> Array:
    """UA over the cooling water's heat capacity rate, which is the same in measured and expected."""
    steam = water.saturation_temperature(pressure)
    return np.log((steam - inlet) / (steam - outlet))


def _sections(sensors: _Sensors) -> Iterator[_Formula]:
    """From each place with a pressure and a temperature back to the one before, if turbines lie between."""
    plant = sensors.plant
    for node_id, node in plant.nodes.items():
        if node.type != "turbine":
            continue
        after = [(x.target, None) for x in lines_from(plant, (node_id, None)).values()]
        ends: list[Outlet] = [(node_id, None), *(end for end in after if plant.nodes[end[0]].type == "junction")]
        end = _state(sensors, ends)
        outlet: Outlet = (node_id, None)
        turbines, start = [], None
        while end and not start and plant.nodes[outlet[0]].type in ("turbine", "junction", "valve"):
            turbines += [outlet[0]] if plant.nodes[outlet[0]].type == "turbine" else []
            if len(feeds := sensors.feeds(outlet[0])) != 1:
                break
            outlet = feeds[0]
            before = sensors.feeds(outlet[0]) if plant.nodes[outlet[0]].type == "junction" else []
            start = _state(sensors, [outlet, *before[: len(before) == 1]])
        if start and end:
            span = " to ".join(dict.fromkeys(plant.label(turbine) for turbine in (turbines[-1], turbines[0])))
            yield _Formula("section efficiency", span, "%", start + end, _efficiency)


def _state(sensors: _Sensors, outlets: list[Outlet]) -> list[list[str]]:
    """The pressure and temperature tags of one body of steam, or nothing if either is lacking."""
    tags = [
        next(filter(None, (sensors.at(at, measure) for at in outlets)), []) for measure in ("pressure", "temperature")
    ]
    return tags if all(tags) else []


def _efficiency(p_in: Array, t_in: Array, p_out: Array, t_out: Array) -> Array:
    h_in, h_out = water.enthalpy(p_in, t_in, True), water.enthalpy(p_out, t_out, True)
    ideal = water.isentropic_enthalpy(p_out, water.entropy(p_in, h_in))
    is_dry = (t_in > water.saturation_temperature(p_in) + DRY) & (t_out > water.saturation_temperature(p_out) + DRY)
    return np.where(is_dry, 100 * (h_in - h_out) / (h_in - ideal), np.nan)


def _fuel_heat_rate(sensors: _Sensors) -> Iterator[_Formula]:
    plant, (symbol, one) = sensors.plant, sensors.heat_rate_unit()
    burners = [node for node in plant.nodes if "heating_value" in plant.nodes[node].design]
    if len(burners) == 1:
        fuel_lines = [k for k, x in lines_into(plant, burners[0]).items() if plant.nodes[x.source].type == "source"]
        fuel = [tag for tag in sensors.of("mass_flow") if plant.sensors[tag].at in fuel_lines]
        value = plant.nodes[burners[0]].design["heating_value"]
        yield _Formula("heat rate", plant.name, symbol, [fuel, sensors.output()], lambda m, w: one * value * m / w)


def _steam_heat_rate(sensors: _Sensors, model: PlantModel, measured: pd.DataFrame) -> Iterator[_Formula]:
    """Gross turbine heat rate. Flows and pressures are the model's, and temperatures are read where they can be."""
    plant, states = sensors.plant, model.lines(model.true_inputs(measured, {}), {})
    lines = {line_id: plant.lines[line_id] for line_id in states}
    outlets = {line_id: (line.source, line.source_port) for line_id, line in lines.items()}
    kinds = {line_id: (plant.nodes[line.source].type, plant.nodes[line.target].type) for line_id, line in lines.items()}

    # Each line's enthalpy counts with a flow: positive as it leaves a source of heat, negative as it enters one.
    flows = {k: states[k]["flow"] for k in lines if kinds[k][0] == "fired_heater"}
    for k in lines:
        if kinds[k][1] == "fired_heater":
            flows[k] = flows.get(k, 0) - states[k]["flow"]
    raised = {k: states[k]["flow"] for k in lines if kinds[k][0] == "source" and phase_at(plant, outlets[k]) == "steam"}
    returned = [
        k
        for k in lines
        if kinds[k][1] == "sink" and kinds[k][0] != "condenser" and phase_at(plant, outlets[k]) == "water"
    ]
    if raised and not returned:
        return
    if raised:
        feedwater = max(returned, key=lambda k: np.nanmedian(states[k]["flow"]))
        flows |= raised | {feedwater: -np.sum(list(raised.values()), axis=0)}

    def is_wet(k: str) -> bool:
        return bool(0 < np.nanmedian(water.quality(states[k]["pressure"], states[k]["enthalpy"])) < 1.01)

    read = {k: tags for k in flows if (tags := sensors.along(outlets[k], "temperature")) and not is_wet(k)}
    symbol, one = sensors.heat_rate_unit()

    def heat_rate(power: Array, *temperatures: Array) -> Array:
        enthalpies = {k: states[k]["enthalpy"] for k in flows} | {
            k: water.enthalpy(states[k]["pressure"], t, phase_at(plant, outlets[k]) == "steam")
            for k, t in zip(read, temperatures, strict=True)
        }
        return one * sum(flows[k] * enthalpies[k] for k in flows) / power

    if flows:
        yield _Formula("heat rate", plant.name, symbol, [sensors.output(), *read.values()], heat_rate)
