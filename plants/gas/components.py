"""The components of a gas path. Each is sized on the design stream that reaches it, and then run at any point.

A point is the weather and a set of named numbers, all zero at design: the unknowns that matching finds (speed, ratio,
firing, vanes), the `faults`, and the `constants` that adapt the generic laws to the engine as built.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from plants.gas import maps
from plants.gas.properties import HOTTEST, Gas, Values, burnt
from plants.plant import Plant
from plants.schema import AMBIENT
from sensors.errors import InputError

Key = tuple[str, str]  # a place and a quantity

_FLOW_PER_VANE_TRAVEL = 0.4  # closing the guide vanes by 10 % of their travel takes 4 % off the flow
_EXHAUST_GAMMA = 1.34


@dataclass(frozen=True)
class Stream:
    """The total state at one station."""

    flow: Values
    pressure: Values
    temperature: Values
    gas: Gas

    def corrected_flow(self, design: "Stream") -> Values:
        """As a share of design, like the speed of sound."""
        return self.flow / design.flow * design.pressure / self.pressure * self.sound_speed(design)

    def sound_speed(self, design: "Stream") -> Values:
        return np.sqrt(self.temperature * self.gas.constant / (design.temperature * design.gas.constant))


@dataclass
class Point:
    """One pass down the gas path: what it was given, and what the components found."""

    state: Mapping[Key, Values]
    last_turbine: str
    back_pressure: Values  # behind the last turbine
    mismatches: list[Values] = field(default_factory=list)
    readings: dict[Key, Values] = field(default_factory=dict)
    shaft_power: dict[str, Values] = field(default_factory=lambda: defaultdict(float))  # net, by turbine

    def __getitem__(self, key: Key) -> Values:
        return self.state.get(key, 0.0)


class Component:
    faults: ClassVar[Mapping[str, str]] = {}  # each parameter's symbol
    constants: ClassVar[Mapping[str, float]] = {}  # how far each may plausibly be from zero

    def __init__(self, plant: Plant, node: str, inflow: Stream, design: Point) -> None:
        self.plant, self.node, self.inflow = plant, node, inflow
        self.size(design)

    def size(self, design: Point) -> None:
        """Read the design values. `design` holds what the components upstream found at the design point."""
        raise NotImplementedError

    def run(self, stream: Stream, point: Point) -> Stream:
        raise NotImplementedError

    def design(self, key: str, above: float = 0.0, most: float = np.inf, default: float | None = None) -> float:
        value = self.plant.nodes[self.node].design.get(key, default)
        if value is None:
            raise self.refusal(f"needs a design value for {key}")
        if not above < value <= most:
            limit = f" and at most {most:g}" if most < np.inf else ""
            raise self.refusal(f"has a design {key} of {value:g} in SI units, which must be above {above:g}{limit}")
        return value

    def refusal(self, reason: str) -> InputError:
        return InputError(f"{self.plant.where('nodes', self.node)}: '{self.node}' {reason}")


class Inlet(Component):
    """A pressure loss that grows with the square of the corrected flow."""

    faults: ClassVar = {"pressure_recovery": "sigma"}
    constants: ClassVar = {"loss": 0.3}

    def size(self, design: Point) -> None:
        self.loss = 1 - self.design("pressure_recovery", above=0.5, most=1)

    def run(self, stream: Stream, point: Point) -> Stream:
        loss = self.loss * np.exp(point[self.node, "loss"]) * stream.corrected_flow(self.inflow) ** 2
        return replace(stream, pressure=stream.pressure * (1 - loss) * (1 + point[self.node, "pressure_recovery"]))


class Combustor(Inlet):
    """A pressure loss, and the fuel that it takes to reach the firing temperature."""

    faults: ClassVar = {**Inlet.faults, "efficiency": "eta"}
    constants: ClassVar = {**Inlet.constants, "heating_value": 0.03}

    def size(self, design: Point) -> None:
        super().size(design)
        self.temperature = self.design("exit_temperature", above=self.inflow.temperature, most=HOTTEST)
        self.heating_value = self.design("heating_value", above=1e7)
        self.heat = self.heating_value * self.design("efficiency", most=1, default=1.0)
        self.products = burnt(self.design("hydrogen_to_carbon", default=2.0))

    def run(self, stream: Stream, point: Point) -> Stream:
        temperature = self.temperature * np.exp(point[self.node, "firing"])
        heat = self.heat * np.exp(point[self.node, "heating_value"]) * (1 + point[self.node, "efficiency"])
        rise = stream.gas.enthalpy(temperature) - stream.gas.enthalpy(stream.temperature)
        fuel = point.readings[self.node, "fuel"] = stream.flow * rise / (heat - self.products.enthalpy(temperature))
        flow = stream.flow + fuel
        return Stream(
            flow, super().run(stream, point).pressure, temperature, stream.gas.mixed(self.products, fuel / flow)
        )

    def heat_input(self, point: Point) -> Values:
        return point.readings[self.node, "fuel"] * self.heating_value * np.exp(point[self.node, "heating_value"])


class Turbomachine(Component):
    """A compressor or turbine on the shaft that bears its turbine's name."""

    faults: ClassVar = {"capacity": "G", "efficiency": "eta"}
    constants: ClassVar = {
        **{"capacity_level": 0.03, "capacity_by_speed": 0.3, "capacity_by_ratio": 0.05},
        **{"efficiency_level": 0.02, "efficiency_by_speed": 0.15, "efficiency_by_ratio": 0.05},
    }

    def scale_map(self, shaft: str, ratio: float, generic: Callable[[float], maps.Map]) -> None:
        self.shaft, self.ratio, self.efficiency = shaft, ratio, self.design("efficiency", most=1)
        if table := self.plant.nodes[self.node].map:
            try:
                self.map = maps.tabulated(table.points, (table.design_speed, table.design_pressure_ratio), ratio)
            except ValueError as error:
                raise self.refusal(f"has a map that {error}") from error
        else:
            self.map = generic(ratio)

    def matched(self, stream: Stream, point: Point, ratio: Values, opening: Values = 1.0) -> Values:
        """The efficiency at this pressure ratio. Notes by how much the flow misses the map's."""
        speed = np.exp(point[self.shaft, "speed"]) / stream.sound_speed(self.inflow)
        log_speed, log_ratio = np.log(speed), np.log(ratio / self.ratio)

        def shift(parameter: str) -> Values:
            fault, level, by_speed, by_ratio = (
                point[self.node, parameter + suffix] for suffix in ("", "_level", "_by_speed", "_by_ratio")
            )
            return (1 + fault) * np.exp(level + by_speed * log_speed + by_ratio * log_ratio)

        flow, efficiency = self.map(speed, ratio / opening)
        point.mismatches.append(np.log(stream.corrected_flow(self.inflow) / (flow * opening * shift("capacity"))))
        return self.efficiency * efficiency * shift("efficiency")

    def worked(self, stream: Stream, point: Point, pressure: Values, work: Values) -> Stream:
        """The stream after `work` in J/kg has been done on it."""
        point.shaft_power[self.shaft] = point.shaft_power[self.shaft] - stream.flow * work
        return replace(stream, pressure=pressure, temperature=stream.gas.heated(stream.temperature, work))


class Compressor(Turbomachine):
    """Guide vanes shrink the map's flow and pressure ratio together."""

    constants: ClassVar = {**Turbomachine.constants, "vane_effect": 0.3}

    def size(self, design: Point) -> None:
        node = self.plant.nodes[self.node]
        self.scale_map(node.driven_by[0], self.design("pressure_ratio", above=1), maps.generic_compressor)
        self.vanes = self.design("vane_position") if "vane_position" in node.design else None

    def run(self, stream: Stream, point: Point) -> Stream:
        ratio, travel = self.ratio * np.exp(point[self.node, "ratio"]), point[self.node, "vanes"]
        if self.vanes:
            point.readings[self.node, "position"] = self.vanes + travel
        opened = _FLOW_PER_VANE_TRAVEL * np.exp(point[self.node, "vane_effect"]) * travel
        efficiency = self.matched(stream, point, ratio, np.exp(opened)) * np.exp(-0.3 * opened**2)
        work = stream.gas.isentropic_work(stream.temperature, ratio) / efficiency
        return self.worked(stream, point, stream.pressure * ratio, work)


class Turbine(Turbomachine):
    """The last turbine expands to the back pressure. Any other is sized to drive its compressors."""

    def size(self, design: Point) -> None:
        inflow, self.last = self.inflow, self.node == design.last_turbine
        ratio = inflow.pressure / design.back_pressure
        if not self.last:
            ideal = design.shaft_power[self.node] / inflow.flow / self.design("efficiency", most=1)
            fits = inflow.gas.isentropic_work(inflow.temperature, 1 / ratio) < ideal
            ratio = 1 / inflow.gas.isentropic_ratio(inflow.temperature, ideal) if fits else 0.0
        if ratio <= 1:
            raise self.refusal("has too little pressure to work with: check the efficiencies and the exit_temperature")
        self.scale_map(self.node, ratio, maps.generic_turbine)

    def run(self, stream: Stream, point: Point) -> Stream:
        ratio = stream.pressure / point.back_pressure if self.last else self.ratio * np.exp(point[self.node, "ratio"])
        work = stream.gas.isentropic_work(stream.temperature, 1 / ratio) * self.matched(stream, point, ratio)
        return self.worked(stream, point, stream.pressure / ratio, work)


class Nozzle(Component):
    """A fixed area that discharges to the atmosphere."""

    constants: ClassVar = {"area": 0.1}

    def size(self, design: Point) -> None:
        self.flow = _nozzle_flow(self.design("pressure_ratio", above=1))

    def run(self, stream: Stream, point: Point) -> Stream:
        ambient = point[AMBIENT, "pressure"]
        passed = _nozzle_flow(stream.pressure / ambient) / self.flow
        point.mismatches.append(np.log(stream.corrected_flow(self.inflow) / passed) - point[self.node, "area"])
        return replace(stream, pressure=ambient)


COMPONENTS: Mapping[str, type[Component]] = {
    "inlet": Inlet,
    "compressor": Compressor,
    "combustor": Combustor,
    "turbine": Turbine,
    "nozzle": Nozzle,
}


def _nozzle_flow(ratio: Values) -> Values:
    """Isentropic corrected flow, but for a constant factor. It stops rising when the nozzle chokes."""
    gamma = _EXHAUST_GAMMA
    ratio = np.minimum(ratio, ((gamma + 1) / 2) ** (gamma / (gamma - 1)))
    return np.sqrt(ratio ** (-2 / gamma) - ratio ** (-1 - 1 / gamma))
