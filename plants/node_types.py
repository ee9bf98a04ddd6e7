"""The kinds of node. This one table feeds the schema, the checks and the reference page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Ports = Mapping[str | None, Literal["in", "out", "through"]]  # which way lines may run; None is the node itself


@dataclass(frozen=True)
class DesignKey:
    """One design value of a node. The limits are in SI, and `above` is exclusive."""

    measure: str  # a key of sensors.units.MEASURES
    description: str
    above: float = 0.0
    at_most: float | None = None


@dataclass(frozen=True)
class NodeType:
    description: str
    ports: Ports = field(default_factory=lambda: {None: "through"})
    design: Mapping[str, DesignKey] = field(default_factory=dict)
    driven: bool = False  # turbines may turn its shaft
    barrier: bool = False  # sets its own outlet, so no flow path crosses it
    has_map: bool = False


_SHELL_AND_TUBES: Ports = {None: "through", "tubes": "through"}
_DRAINED: Ports = {None: "through", "drain": "out"}
_EFFICIENCY = DesignKey("fraction", "Isentropic efficiency", at_most=1)
_RECOVERY = DesignKey("fraction", "Outlet pressure over inlet pressure", at_most=1)
_SPEED = DesignKey("speed", "Shaft speed")

NODE_TYPES: Mapping[str, NodeType] = {
    "source": NodeType("Where steam, water, air or fuel enters the drawing", {None: "out"}, barrier=True),
    "sink": NodeType("Where flow leaves the drawing", {None: "in"}, barrier=True),
    "junction": NodeType("A header, an extraction point or a mixing point"),
    "valve": NodeType(
        "A governing, isolating or control valve",
        design={"position": DesignKey("fraction", "Opening at rated load", at_most=1)},
    ),
    "turbine": NodeType(
        "A turbine, or one stage group between extractions",
        design={"efficiency": _EFFICIENCY, "speed": _SPEED},
        has_map=True,
    ),
    "separator": NodeType("A moisture separator", _DRAINED),
    "expander": NodeType("A drain flash tank", _DRAINED),
    "heater": NodeType("A feedwater heater, or a reheater heated by steam", _SHELL_AND_TUBES),
    "fired_heater": NodeType("A boiler, or its superheater or reheater"),
    "condenser": NodeType("A surface condenser", _SHELL_AND_TUBES),
    "deaerator": NodeType("A direct-contact heater with its storage tank"),
    "pump": NodeType("A pump", driven=True, barrier=True),
    "seal": NodeType("A turbine's gland seals"),
    "generator": NodeType(
        "A generator, or any other driven load",
        {},
        {"power": DesignKey("power", "Rated output"), "speed": _SPEED},
        driven=True,
    ),
    "inlet": NodeType("A gas turbine's air intake", design={"pressure_recovery": _RECOVERY}),
    "compressor": NodeType(
        "A gas turbine's compressor",
        design={
            "pressure_ratio": DesignKey("fraction", "Outlet pressure over inlet pressure", above=1),
            "efficiency": _EFFICIENCY,
            "speed": _SPEED,
            "vane_position": DesignKey("position", "Position of the variable guide vanes, if it has them"),
        },
        driven=True,
        has_map=True,
    ),
    "combustor": NodeType(
        "A combustion chamber, fed by an air line and a fuel line",
        design={
            "exit_temperature": DesignKey("temperature", "Gas temperature at its outlet"),
            "heating_value": DesignKey("enthalpy", "The fuel's lower heating value"),
            "pressure_recovery": _RECOVERY,
            "efficiency": DesignKey("fraction", "Share of the fuel's heat that is released", at_most=1),
            "hydrogen_to_carbon": DesignKey("fraction", "Hydrogen atoms per carbon atom in the fuel", at_most=4),
        },
    ),
    "nozzle": NodeType(
        "A gas turbine's exhaust duct",
        design={"pressure_ratio": DesignKey("fraction", "Inlet pressure over ambient pressure", above=1)},
    ),
}
