"""Each kind of node, declared once: its variables, its constants from the design point, and its equations.

What closes the flows and pressures between them is left to `closure`, and outlet temperatures to `boundary`.
"""

import math
from collections.abc import Callable, Mapping

from plants.steam import laws, properties
from plants.steam.circuit import TUBES, node_of
from plants.steam.design import Design, State
from plants.steam.equations import Term, equal, plain, term
from plants.steam.flowsheet import Flowsheet, enthalpy, flow, pressure, vapour
from plants.steam.reconciliation import ENTHALPY_ROUNDING, GENERATOR_EFFICIENCY
from plants.steam.tables import ENTHALPY

PART_LOAD_LOSS = 0.15  # a stage group loses this share of its efficiency, times (1 - load)^2
BAUMANN = 0.5  # and this share of it for each unit of mean wetness above the design's
FLOW_EXPONENT = 0.4  # of UA: the tube film's 0.8, where that film is half of the resistance
LEAST_TERMINAL_DIFFERENCE = 1.0  # K


def lay_out(design: Design) -> Flowsheet:
    """Every node's equations, with the lines joined on."""
    sheet = Flowsheet(design=design)
    for side in design.sides:
        COMPONENTS[design.kind(side)](sheet, side)
    for line, (start, end) in design.ends.items():
        stream = sheet.add_flow(line, design.states[line].flow)
        carried = sheet.unknown(enthalpy(line), design.states[line].enthalpy, ENTHALPY)
        sheet.rows[f"{line}:state"] = equal(carried, sheet.carried(line))
        sheet.leave(start, stream, carried)
        sheet.enter(end, stream, carried)
    for supply in set(design.main_supply.values()):
        share = [plain(flow(line), -1 / design.rated_flow(supply)) for line in design.outlets[supply]]
        sheet.rows[f"{supply}:load"] = [plain(sheet.unknown(sheet.load(supply), 1.0, 1.0)), *share]
    _excuse_broken_balances(sheet)
    return sheet


def _excuse_broken_balances(sheet: Flowsheet) -> None:
    """A part whose design values do not balance keeps its imbalance, so that the rest of the plant keeps its design."""
    for name, terms in sheet.rows.items():
        place, _, row = name.rpartition(":")
        if (node := node_of(place)) in sheet.design.broken and row in ("mass", "energy", "mixing", "throttling"):
            imbalance = sheet.constant(f"{name} imbalance", -sheet.total(terms))
            terms.append(
                term(laws.product, imbalance, sheet.load(node)) if row in ("mass", "energy") else plain(imbalance)
            )


def area(inlet: State, outlet: float) -> float:
    """The constant of `laws.cone` that passes a rated flow."""
    return inlet.flow * math.sqrt(inlet.volume / inlet.pressure / (1 - (outlet / inlet.pressure) ** 2))


def work(sheet: Flowsheet, side: str) -> Term:
    """The power that the stream through a passage gives up."""
    return term(laws.heat_flow, flow(side), enthalpy(sheet.design.entrance(side)), enthalpy(side))


def generator(sheet: Flowsheet, name: str | None) -> list[Term]:
    """A generator's output. With no name, that of the turbines that drive nothing in the drawing."""
    design, nodes = sheet.design, sheet.design.plant.nodes
    driving = {turbine for node in nodes.values() for turbine in node.driven_by}
    turbines = [t for t in design.of_kind("turbine") if (t in nodes[name].driven_by if name else t not in driving)]
    shaft = turbines + [pump for pump in design.of_kind("pump") if set(nodes[pump].driven_by) & set(turbines)]
    efficiency = GENERATOR_EFFICIENCY
    if name and shaft and "power" in nodes[name].design:
        implied = nodes[name].design["power"] / sum(_rated_work(design, side) for side in shaft)
        efficiency = _clamped(design, name, "an efficiency", implied, 0.9, 1.0)
    constant = sheet.factor(f"{name}:efficiency", efficiency, 0.003)
    return [term(laws.shaft_power, *work(sheet, side).variables, constant) for side in shaft]


def heat_input(sheet: Flowsheet) -> list[Term] | None:
    """What the fired heaters add, and what it takes to raise a source's live steam from the feedwater."""
    design = sheet.design
    # One that takes heat out stands for a cooling tower or a consumer, and burns nothing.
    fired = [-work(sheet, side) for side in design.of_kind("fired_heater") if _rated_work(design, side) < 0]
    if not design.undrawn_boiler:
        return fired if set(design.supplies) <= set(design.boilers) else None
    source, feedwater = design.undrawn_boiler
    fed = enthalpy(design.largest(feedwater))
    return fired + [term(laws.heat_flow, flow(line), enthalpy(line), fed) for line in design.outlets[source]]


def _source(sheet: Flowsheet, side: str) -> None:
    sheet.add_state(side, sheet.design.outflow(side))


def _sink(sheet: Flowsheet, side: str) -> None:
    """Whatever reaches a sink has left the model."""


def _junction(sheet: Flowsheet, side: str) -> None:
    sheet.add_state(side, sheet.design.outflow(side))
    sheet.rows[f"{side}:mass"] = []
    sheet.mix(side, side)


def _passage(sheet: Flowsheet, side: str) -> None:
    """One stream from an entrance to an outlet. Leaks come in before it and go out after it."""
    design, entrance = sheet.design, sheet.design.entrance(side)
    sheet.add_state(entrance, design.inflow(side))
    sheet.add_state(side, design.outflow(side))
    through = sheet.add_flow(side, design.inflow(side).flow)
    sheet.rows[f"{entrance}:mass"], sheet.rows[f"{side}:mass"] = [-plain(through)], [plain(through)]
    sheet.mix(side, entrance)


def _valve(sheet: Flowsheet, side: str) -> None:
    _passage(sheet, side)
    sheet.rows[f"{side}:throttling"] = equal(enthalpy(sheet.design.entrance(side)), enthalpy(side))


def _tubes(sheet: Flowsheet, side: str) -> None:
    """Their shell heats them. With no flow in the shell they are a pipe."""
    (_passage if node_of(side) in sheet.design.sides else _valve)(sheet, side)


def _turbine(sheet: Flowsheet, side: str) -> None:
    _passage(sheet, side)
    design, entrance, unit = sheet.design, sheet.design.entrance(side), sheet.design.main_supply[side]
    inlet, outlet = design.inflow(side), design.outflow(side)
    if not inlet.flow:
        raise design.refusal(side, "has no design flow. Draw the lines of a standby machine as `normally: closed`.")
    entropy = properties.entropy(inlet.pressure, inlet.enthalpy)
    ideal = inlet.enthalpy - float(properties.isentropic_enthalpy(outlet.pressure, entropy))
    efficiency = _clamped(design, side, "an efficiency", (inlet.enthalpy - outlet.enthalpy) / ideal, 0.1, 1.0)
    wetness = sum(float(laws.wetness(state.pressure, state.enthalpy)) for state in (inlet, outlet)) / 2
    sheet.factor(f"{side}:capacity", area(inlet, outlet.pressure), 0.02)
    drop = term(
        laws.expansion,
        *(pressure(entrance), enthalpy(entrance), pressure(side), enthalpy(side)),
        sheet.factor(f"{side}:efficiency", efficiency, 0.015),
        sheet.load(side),
        sheet.constant(f"{side}:load_slope", 0.0, 0.03),
        sheet.constant(f"{unit}:part_load_loss", PART_LOAD_LOSS, 0.15),
        sheet.constant(f"{side}:rated_wetness", wetness),
        sheet.constant(f"{unit}:baumann", BAUMANN, 0.4),
        sheet.constant(f"{side}:rated_drop", ideal),
        sheet.constant(f"{side}:drop_slope", 0.0, 0.1),
    )
    sheet.rows[f"{side}:expansion"] = [*equal(enthalpy(entrance), enthalpy(side)), -drop]


def _pump(sheet: Flowsheet, side: str) -> None:
    _passage(sheet, side)
    design, entrance, nodes = sheet.design, sheet.design.entrance(side), sheet.design.plant.nodes
    inlet, outlet = design.inflow(side), design.outflow(side)
    volume = float(properties.volume(inlet.pressure, min(inlet.enthalpy, properties.liquid_enthalpy(inlet.pressure))))
    head, rise = outlet.pressure - inlet.pressure, outlet.enthalpy - inlet.enthalpy
    if head <= 0:
        design.doubt(side, "does not raise the pressure in the design values.")
    efficiency = volume * head / rise if head > 0 and rise > 0 else 1.0
    if not 0.2 <= efficiency <= 1 or rise <= 0:
        if abs(rise - volume * head) > 3 * ENTHALPY_ROUNDING:
            design.doubt(side, f"adds {rise / 1e3:.3g} kJ/kg, where {volume * head / 1e3:.3g} is ideal. It is clamped.")
        efficiency = min(max(efficiency, 0.2), 1.0)
    rated = sheet.constant(f"{side}:rated_flow", inlet.flow or 1.0)
    constants = sheet.factor(f"{side}:work", volume / efficiency, 0.05), flow(side), rated
    slope = sheet.constant(f"{side}:flow_slope", 0.0, 0.2)
    rises = term(laws.compression, pressure(entrance), pressure(side), *constants, slope)
    sheet.rows[f"{side}:compression"] = [*equal(enthalpy(entrance), enthalpy(side)), rises]

    turbines = [turbine for turbine in nodes[side].driven_by if turbine in design.drivers]
    pumps = [pump for pump in design.of_kind("pump") if set(nodes[pump].driven_by) & set(turbines)]
    if pumps[:1] == [side]:
        taken, given = (abs(sum(_rated_work(design, part) for part in parts)) for parts in (pumps, turbines))
        shaft = sheet.factor(
            f"{side}:shaft", _clamped(design, side, "a shaft efficiency", taken / given, 0.5, 1.1), 0.05
        )
        drive = [term(laws.shaft_power, *work(sheet, turbine).variables, shaft) for turbine in turbines]
        sheet.rows[f"{side}:shaft"] = drive + [work(sheet, pump) for pump in pumps]
        sheet.ties[f"{side}:shaft"] = [flow(part) for part in turbines + pumps]


def _vessel(sheet: Flowsheet, side: str, heat: list[Term] | None) -> None:
    """Water under its own steam. `heat` is what it gains besides its lines, or None if that is whatever it takes."""
    design = sheet.design
    drains, vents = (design.steam_lines(design.outlets[side], steam) for steam in (False, True))
    water = design.states[design.largest(drains)]
    sheet.add_state(side, water)
    sheet.rows[f"{side}:mass"] = []
    subcooling = float(properties.liquid_enthalpy(water.pressure)) - water.enthalpy
    sheet.rows[f"{side}:water"] = [plain(enthalpy(side)), -term(properties.liquid_enthalpy, pressure(side))]
    if abs(subcooling) > 1e-4 * water.enthalpy:
        sheet.rows[f"{side}:water"].append(_subcooling(sheet, side, subcooling))
    if vents:
        add_vapour(sheet, side, design.states[design.largest(vents)].quality)
    if heat is not None:
        sheet.rows[f"{side}:energy"] = heat
        through = [flow(tubes)] if (tubes := design.tubes(side)) else []
        sheet.ties[f"{side}:energy"] = [pressure(side), *map(flow, design.inlets[side] + vents), *through]


def add_vapour(sheet: Flowsheet, side: str, quality: float) -> None:
    rated = float(properties.wet_enthalpy(sheet.design.pressures[side], quality))
    steam = term(properties.wet_enthalpy, pressure(side), sheet.constant(f"{side}:quality", quality))
    sheet.rows[f"{side}:steam"] = [plain(sheet.unknown(vapour(side), rated, ENTHALPY)), -steam]


def _subcooling(sheet: Flowsheet, side: str, subcooling: float) -> Term:
    design, tubes = sheet.design, sheet.design.tubes(side)
    span = _saturation(design, side) - design.inflow(tubes).temperature if tubes else 0
    if subcooling < ENTHALPY_ROUNDING or span < 1:
        return plain(sheet.constant(f"{side}:subcooling", subcooling))
    cooling = sheet.factor(f"{side}:cooling", subcooling / span, 0.15)
    slope = sheet.constant(f"{side}:cooling_slope", 0.0, 0.3)
    return term(laws.subcooling, pressure(side), f"{tubes}:inlet_temperature", cooling, sheet.load(side), slope)


def _tank(sheet: Flowsheet, side: str) -> None:
    """A deaerator, separator or expander. One with nothing to part or to condense is a junction."""
    design = sheet.design
    lines = design.inlets[side] if design.kind(side) == "deaerator" else design.outlets[side]
    if design.steam_lines(lines) and design.steam_lines(design.outlets[side], steam=False):
        _vessel(sheet, side, [])
    else:
        _junction(sheet, side)


def _shell(sheet: Flowsheet, side: str) -> None:
    design, tubes = sheet.design, sheet.design.tubes(side)
    condenses = design.steam_lines(design.inlets[side]) and design.steam_lines(design.outlets[side], steam=False)
    if not tubes:
        (_vessel(sheet, side, None) if condenses else _junction(sheet, side))
        return
    inlet, entrance = design.inflow(tubes), design.entrance(tubes)
    cold = sheet.unknown(f"{tubes}:inlet_temperature", inlet.temperature, 250.0)
    sheet.rows[cold] = [plain(cold), -term(properties.temperature, pressure(entrance), enthalpy(entrance))]
    sheet.constant(f"{tubes}:rated_flow", inlet.flow or 1.0)
    sheet.constant(f"{side}:flow_exponent", FLOW_EXPONENT, 0.3)
    (_condensing_shell if condenses else _cooler)(sheet, side, tubes)


def _condensing_shell(sheet: Flowsheet, side: str, tubes: str) -> None:
    _vessel(sheet, side, [work(sheet, tubes)])
    design, saturation = sheet.design, _saturation(sheet.design, side)
    cold, warm = design.inflow(tubes).temperature, design.outflow(tubes).temperature
    if min(saturation, warm) <= cold:
        text = f"heats nothing: its tubes run from {cold - 273.15:.1f} to {warm - 273.15:.1f} degC"
        raise design.refusal(side, f"{text} under steam that condenses at {saturation - 273.15:.1f} degC.")
    superheated = any(design.states[line].quality > 1.01 for line in design.inlets[side])
    difference = saturation - warm
    if difference < (-5 if superheated else 0.1):
        design.doubt(side, f"has a terminal difference of {difference:z.1f} K, which no surface gives. It is clamped.")
    least = min(LEAST_TERMINAL_DIFFERENCE * (2 if superheated else 1), (saturation - cold) / 4)
    left, gain = (max(difference, least) / (saturation - cold), max(least - difference, 0) / (saturation - cold))
    weather = 0.01 if design.kind(side) == "condenser" else None
    transfer = term(
        laws.condensing,
        *(pressure(side), f"{tubes}:inlet_temperature", pressure(tubes), enthalpy(tubes), flow(tubes)),
        f"{tubes}:rated_flow",
        sheet.factor(f"{side}:heat_transfer", -math.log(left), 0.1),
        f"{side}:flow_exponent",
        sheet.constant(f"{side}:superheat_gain", gain, gain),
        sheet.load(side),
        sheet.constant(f"{side}:load_slope", 0.0, 0.2),
        sheet.constant(f"{side}:rated_temperature", cold),
        sheet.constant(f"{side}:temperature_slope", 0.0, weather),
    )
    sheet.rows[f"{side}:transfer"] = [transfer]


def _cooler(sheet: Flowsheet, side: str, tubes: str) -> None:
    """A shell in which nothing condenses: a separate drain cooler or desuperheater."""
    design, inside = sheet.design, f"{side}.inside"
    inlet, outlet, cold = design.inflow(side), design.outflow(side), design.inflow(tubes).temperature
    sheet.add_state(side, outlet)
    sheet.unknown(enthalpy(inside), inlet.enthalpy, ENTHALPY)
    sheet.rows[f"{side}:mass"], sheet.rows[f"{side}:energy"] = [], [work(sheet, tubes)]
    sheet.mix(side, inside)
    left = (outlet.temperature - cold) / (inlet.temperature - cold) if inlet.temperature > cold else 1.0
    units = sheet.factor(f"{side}:heat_transfer", -math.log(min(max(left, 0.01), 0.999)), 0.1)
    states = pressure(side), enthalpy(inside), enthalpy(side), f"{tubes}:inlet_temperature", flow(tubes)
    sheet.rows[f"{side}:transfer"] = [
        term(laws.cooling, *states, f"{tubes}:rated_flow", units, f"{side}:flow_exponent")
    ]


def _saturation(design: Design, side: str) -> float:
    return float(properties.saturation_temperature(design.pressures[side]))


def _rated_work(design: Design, side: str) -> float:
    return design.inflow(side).flow * (design.inflow(side).enthalpy - design.outflow(side).enthalpy)


def _clamped(design: Design, node: str, what: str, value: float, low: float, high: float) -> float:
    clamped = min(max(value, low), high)
    if abs(clamped - value) > 0.005:
        design.doubt(node, f"has {what} of {value:.1%} by the design values. {clamped:.0%} is used.")
    return clamped


COMPONENTS: Mapping[str, Callable[[Flowsheet, str], None]] = {
    "source": _source,
    "sink": _sink,
    "junction": _junction,
    "seal": _junction,
    "valve": _valve,
    "turbine": _turbine,
    "pump": _pump,
    "fired_heater": _passage,
    "separator": _tank,
    "expander": _tank,
    "deaerator": _tank,
    "heater": _shell,
    "condenser": _shell,
    TUBES: _tubes,
}
