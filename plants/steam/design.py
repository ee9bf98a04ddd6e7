"""The rated heat balance, completed from what the plant file gives and made to close."""

from dataclasses import dataclass
from functools import cached_property

import networkx as nx

from plants.plant import Plant
from plants.steam import properties
from plants.steam.circuit import PASSAGES, VESSELS, Circuit
from plants.steam.diagram import Diagram
from plants.steam.reconciliation import Reconciliation
from sensors.errors import InputError


@dataclass(frozen=True)
class State:
    flow: float
    pressure: float
    enthalpy: float

    @cached_property
    def temperature(self) -> float:
        return float(properties.temperature(self.pressure, self.enthalpy))

    @cached_property
    def quality(self) -> float:
        return float(properties.quality(self.pressure, self.enthalpy))

    @cached_property
    def volume(self) -> float:
        return float(properties.volume(self.pressure, self.enthalpy))

    @property
    def steam(self) -> bool:
        return self.quality > 0.5


class Design(Circuit):
    """A circuit with the rated state of every line, at its upstream end."""

    def __init__(self, plant: Plant) -> None:
        super().__init__(plant)
        if not plant.has_design:
            raise InputError(
                f"{plant.source} has no design values, so it has no physics. Give its lines the rated heat balance, "
                "as in `design: {flow: 120 kg/s, pressure: 125 bar, temperature: 535 degC}`."
            )
        diagram = Diagram(self)
        balance = Reconciliation(diagram)
        self.pressures = diagram.pressures  # of each side, and of each passage's entrance
        self.doubts = diagram.doubts
        self.broken = balance.broken  # nodes whose balance does not close
        self.states = {
            line: State(balance.flow(line), self.pressures[self.start(line)], balance.enthalpy(line))
            for line in self.ends
        }

    def inflow(self, side: str) -> State:
        """All that enters a side, mixed."""
        streams = [self.states[line] for line in self.inlets[side]]
        flow = sum(stream.flow for stream in streams)
        enthalpy = sum(s.flow * s.enthalpy for s in streams) / flow if flow > 1e-6 else streams[0].enthalpy
        return State(flow, self.pressures[self.entrance(side)], enthalpy)

    def outflow(self, side: str) -> State:
        """The state of a side's main outlet."""
        return self.states[self.largest(self.outlets[side])]

    def largest(self, lines: list[str]) -> str:
        return max(lines, key=lambda line: self.states[line].flow)

    def steam_lines(self, lines: list[str], steam: bool = True) -> list[str]:
        return [line for line in lines if self.states[line].steam == steam]

    def is_drain(self, line: str) -> bool:
        return self.kind(self.start(line)) in VESSELS and not self.states[line].steam

    def upstream(self, line: str) -> list[str]:
        """The lines of the main stream, from this one back to where it leaves a source, turbine, boiler or drain."""
        path = [line]
        while self.kind(side := self.start(path[-1])) not in ("source", "turbine") and side not in self.boilers:
            feeder = self.largest(self.inlets[side])
            if self.is_drain(path[-1]) or feeder in path:
                break
            path.append(feeder)
        return path

    @cached_property
    def boilers(self) -> list[str]:
        return [s for s in self.of_kind("fired_heater") if self.outflow(s).steam and not self.inflow(s).steam]

    @cached_property
    def admissions(self) -> dict[str, list[str]]:
        """Each turbine's main stream, from its inlet back."""
        return {turbine: self.upstream(self.largest(self.inlets[turbine])) for turbine in self.of_kind("turbine")}

    @cached_property
    def supplies(self) -> list[str]:
        """The sources and boilers of live steam, largest first."""
        origins = {self.start(path[-1]) for turbine, path in self.admissions.items() if turbine not in self.drivers}
        feeders = [side for side in (*self.of_kind("source"), *self.boilers) if self.outflow(side).steam]
        found = [side for side in feeders if side in origins] or feeders
        if not found:
            raise InputError(f"{self.plant.where('nodes')}: no source or fired heater supplies steam to the cycle.")
        return sorted(found, key=lambda side: -self.outflow(side).flow)

    @cached_property
    def fed_by(self) -> dict[str, list[str]]:
        """For each side, the supplies of its own circuit. Cooling water has none."""
        fed_by: dict[str, list[str]] = {}
        for sides in nx.weakly_connected_components(self.graph):
            fed_by |= {side: [supply for supply in self.supplies if supply in sides] for side in sides}
        return fed_by

    @cached_property
    def main_supply(self) -> dict[str, str]:
        """For each side, the supply whose flow is its load. Units that share no steam each have their own."""
        return {side: (supplies or self.supplies)[0] for side, supplies in self.fed_by.items()}

    @cached_property
    def drivers(self) -> list[str]:
        """The turbines that drive a pump and no generator."""
        nodes = self.plant.nodes.values()
        pumps, generators = (
            {t for n in nodes if n.type == kind for t in n.driven_by} for kind in ("pump", "generator")
        )
        return [turbine for turbine in self.of_kind("turbine") if turbine in pumps - generators]

    @cached_property
    def undrawn_boiler(self) -> tuple[str, list[str]] | None:
        """Where a lone source and some sinks stand for the boiler: that source, and the feedwater lines to them."""
        sources = [side for side in self.supplies if self.kind(side) == "source"]
        leaving = self.steam_lines([line for side in self.of_kind("sink") for line in self.inlets[side]], steam=False)
        if len(sources) != 1:
            return None
        feedwater = [line for line in leaving if self.states[line].pressure > 0.9 * self.pressures[sources[0]]]
        is_whole = sum(self.states[line].flow for line in feedwater) > 0.5 * self.rated_flow(sources[0])
        return (sources[0], feedwater) if is_whole else None

    def rated_flow(self, side: str) -> float:
        """What a side sends on, from all its outlets."""
        return sum(self.states[line].flow for line in self.outlets[side])

    def pressure_ratio(self, line: str) -> float:
        return self.pressures[self.entrance(self.end(line))] / self.states[line].pressure

    def doubt(self, node: str, text: str) -> None:
        self.doubts.append(f"{self.plant.where('nodes', node)}: {node} {text}")

    def refusal(self, node: str, text: str) -> InputError:
        return InputError(f"{self.plant.where('nodes', node)}: {node} {text}")

    def is_passage(self, side: str) -> bool:
        return self.kind(side) in PASSAGES
