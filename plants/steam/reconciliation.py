"""Design flows and enthalpies that close every balance, as near as can be to those given.

One weighted least-squares problem fills in what was left out and spreads what was rounded. Its standard test for gross
errors (each equation's multiplier over that multiplier's deviation) finds a mistyped value or a broken balance.
"""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from plants.steam import laws, properties
from plants.steam.circuit import FLASHING, PASSAGES, SHELLS, TUBES, VESSELS, node_of
from plants.steam.diagram import Diagram
from plants.steam.equations import Jacobian, Sums, Term, equal, plain, term
from plants.steam.tables import ENTHALPY
from sensors.arrays import Array
from sensors.errors import InputError

GENERATOR_EFFICIENCY, PUMP_EFFICIENCY, TURBINE_EFFICIENCY = 0.985, 0.8, 0.85
TERMINAL_DIFFERENCE, COOLING_WATER_RISE, COOLING_WATER = 3.0, 10.0, 293.15  # K
ENTHALPY_ROUNDING, FLOW_ROUNDING = 1e3, 0.003
DOUBTFUL, BROKEN = 3.5, 10.0  # in deviations of the rounding
MOST_MISTAKES = 15
WEAK = 1.0  # the deviation of a custom that has been set aside


class Basis(Enum):
    """Why an equation should hold."""

    BALANCE = auto()
    IDENTITY = auto()  # two lines leave one place
    GIVEN = auto()
    CUSTOM = auto()  # such as a saturated drain: holds unless the given values say otherwise
    GUESS = auto()  # such as a turbine's efficiency: counts only where nothing else does, and is reported
    NOTHING = auto()  # keeps the problem solvable; where it counts, a value is missing


@dataclass
class Row:
    basis: Basis
    place: str  # a balance's node, or a line
    what: str
    terms: list[Term]
    target: float
    scale: float  # of its terms
    deviation: float  # as a share of the scale


class Reconciliation:
    def __init__(self, diagram: Diagram) -> None:
        self.diagram, self.circuit, self.plant = diagram, diagram.circuit, diagram.plant
        self.broken: set[str] = set()
        self.rows: list[Row] = []
        flows = {line: diagram.flow(line) for line in self.circuit.ends}
        steam = [flow for line, flow in flows.items() if flow and diagram.steam[line]]
        self.typical = max(steam or [flow or 0 for flow in flows.values()]) or 1.0
        start = {}
        for line, flow in flows.items():
            start[f"{line}.flow"] = self.typical / 2 if flow is None else flow
            start[f"{line}.enthalpy"] = self._first_enthalpy(line)
            self._add_line(line, flow)
        for side in self.circuit.sides:
            self._add_side(side)
        self._add_shafts()
        self.index = {name: i for i, name in enumerate(start)}
        self.sums = Sums([row.terms for row in self.rows], self.index)
        self.jacobian = Jacobian(self.sums, range(len(start)))
        self.scales = np.tile([self.typical, ENTHALPY], len(flows))
        self.start = self.values = np.array(list(start.values()), dtype=float)
        self._close()

    def flow(self, line: str) -> float:
        flow = float(self.values[self.index[f"{line}.flow"]])
        return flow if flow > 1e-7 * self.typical else 0.0

    def enthalpy(self, line: str) -> float:
        return float(self.values[self.index[f"{line}.enthalpy"]])

    def _first_enthalpy(self, line: str) -> float:
        saturated = properties.wet_enthalpy(self.diagram.pressure(line), self.diagram.steam[line])
        return self.diagram.enthalpies.get(line, float(saturated))

    def _add_line(self, line: str, flow: float | None) -> None:
        by_flow, by_enthalpy = [plain(f"{line}.flow")], [plain(f"{line}.enthalpy")]
        start, end = (self.circuit.kind(side) for side in self.circuit.ends[line])
        if flow is not None:
            rounding = FLOW_ROUNDING * flow + min(3e-4 * self.typical, 0.03 * flow)
            self.rows.append(
                Row(Basis.GIVEN, line, "flow", by_flow, flow, self.typical, rounding / self.typical + 1e-8)
            )
        elif start == end == "condenser" and self.diagram.steam[line]:
            self.rows.append(Row(Basis.CUSTOM, line, "flow", by_flow, 0.0, self.typical, 1e-5))
        else:
            self.rows.append(Row(Basis.NOTHING, line, "flow", by_flow, self.typical / 2, self.typical, 1e4 * WEAK))
        first = self._first_enthalpy(line)
        if line in self.diagram.enthalpies:
            self._assume(Basis.GIVEN, line, "enthalpy", by_enthalpy, first)
        elif start in VESSELS:
            self._assume(Basis.CUSTOM, line, "saturation", by_enthalpy, first)
        else:
            self._assume(Basis.NOTHING, line, "enthalpy, temperature or quality", by_enthalpy, first)

    def _assume(self, basis: Basis, place: str, what: str, terms: list[Term], enthalpy: float) -> None:
        deviation = {Basis.IDENTITY: 1e-7, Basis.GUESS: 10 * WEAK, Basis.NOTHING: 1e4 * WEAK}.get(
            basis, ENTHALPY_ROUNDING / ENTHALPY
        )
        self.rows.append(Row(basis, place, what, terms, enthalpy, ENTHALPY, deviation))

    def _balance(self, side: str, what: str, terms: list[Term], scale: float) -> None:
        self.rows.append(Row(Basis.BALANCE, node_of(side), what, terms, 0.0, scale, 1e-7))

    def _heat(self, side: str) -> list[Term]:
        """What flows into a side, less what flows out."""
        inlets, outlets = self.circuit.inlets[side], self.circuit.outlets[side]
        carried = {line: term(laws.product, f"{line}.flow", f"{line}.enthalpy") for line in inlets + outlets}
        return [carried[line] for line in inlets] + [-carried[line] for line in outlets]

    def _add_side(self, side: str) -> None:
        kind, inlets, outlets = self.circuit.kind(side), self.circuit.inlets[side], self.circuit.outlets[side]
        if kind == "sink":
            return
        leaders: dict[bool, str] = {}
        for line in outlets:
            leader = leaders.setdefault(kind in VESSELS and self.diagram.steam[line], line)
            if leader != line:
                self._assume(Basis.IDENTITY, line, "enthalpy", equal(f"{line}.enthalpy", f"{leader}.enthalpy"), 0.0)
        if kind != "source":
            flows = [plain(f"{line}.flow") for line in inlets] + [-plain(f"{line}.flow") for line in outlets]
            self._balance(side, "mass", flows, self.typical)
        tubes = self.circuit.tubes(side)
        if kind in ("junction", "valve", "seal") and len(inlets) == 1:
            self._balance(side, "energy", equal(f"{inlets[0]}.enthalpy", f"{outlets[0]}.enthalpy"), ENTHALPY)
        elif kind in ("junction", "valve", "seal", "deaerator", *FLASHING) or (kind in SHELLS and tubes):
            self._balance(
                side, "energy", self._heat(side) + (self._heat(tubes) if tubes else []), self.typical * ENTHALPY
            )
        elif kind in (*PASSAGES, "source") and not any(line in self.diagram.enthalpies for line in outlets):
            self._add_usual_outlet(side, kind, outlets[0])

    def _add_usual_outlet(self, side: str, kind: str, line: str) -> None:
        pressure, steam, own = self.diagram.pressures[side], self.diagram.steam[line], [plain(f"{line}.enthalpy")]
        if kind in ("source", "fired_heater"):
            usual = float(properties.enthalpy(pressure, COOLING_WATER, steam))
            if self.circuit.line(line).design.temperature or not steam:
                self._assume(Basis.GUESS, line, "dry saturated steam" if steam else "water at 20 degC", own, usual)
            return
        feeder = self.circuit.inlets[side][0]
        inlet, enthalpy = self.diagram.pressures[self.circuit.entrance(side)], self._first_enthalpy(feeder)
        rise = equal(f"{line}.enthalpy", f"{feeder}.enthalpy")
        if kind == "pump":
            volume = properties.volume(inlet, min(enthalpy, properties.liquid_enthalpy(inlet)))
            self._assume(Basis.CUSTOM, line, "pump", rise, float(volume) * (pressure - inlet) / PUMP_EFFICIENCY)
        elif kind == "turbine":
            ideal = float(properties.isentropic_enthalpy(pressure, properties.entropy(inlet, enthalpy))) - enthalpy
            self._assume(Basis.GUESS, line, "a turbine efficiency near 85 %", rise, TURBINE_EFFICIENCY * ideal)
        elif kind == TUBES and self.circuit.kind(node_of(side)) == "condenser":
            self._assume(Basis.GUESS, line, "a cooling water rise of 10 K", rise, 4180 * COOLING_WATER_RISE)
        elif kind == TUBES and node_of(side) in self.circuit.sides:
            outlet = properties.saturation_temperature(self.diagram.pressures[node_of(side)]) - TERMINAL_DIFFERENCE
            usual = float(properties.enthalpy(pressure, outlet, steam))
            self._assume(Basis.GUESS, line, "a terminal difference of 3 K", own, usual)

    def _add_shafts(self) -> None:
        """A shaft's power can imply a wet exhaust's enthalpy, or a driving turbine's flow."""
        nodes, scale = self.plant.nodes, self.typical * ENTHALPY
        for name, node in nodes.items():
            turbines = [turbine for turbine in node.driven_by if turbine in self.circuit.sides]
            if not turbines or (node.type == "generator" and "power" not in node.design):
                continue
            pumps = [pump for pump in self.circuit.of_kind("pump") if set(nodes[pump].driven_by) & set(turbines)]
            if pumps[:1] == [name] or node.type == "generator":
                work = [part for side in turbines + pumps for part in self._heat(side)]
                power = node.design.get("power", 0.0) / GENERATOR_EFFICIENCY
                self.rows.append(Row(Basis.CUSTOM, name, "shaft", work, power, scale, 0.005))

    def _close(self) -> None:
        """Set aside the worst offender until the rest agree. Mild offenders are reported, then share the error."""
        deviations = np.array([row.deviation for row in self.rows])
        offence, reliance = self._solve(deviations)
        # A shaft's efficiency is only assumed, so its balance must not move values that are known without it.
        if spare := [i for i, row in enumerate(self.rows) if row.what == "shaft" and reliance[i] < 0.9]:
            deviations[spare] = WEAK
            offence, reliance = self._solve(deviations)
        mistakes: dict[int, bool] = {}  # whether each is mild
        while (worst := offence.max()) > (DOUBTFUL if len(mistakes) < MOST_MISTAKES else BROKEN):
            i = self._culprit(offence)
            if len(mistakes) == 2 * MOST_MISTAKES or deviations[i] >= WEAK:
                first = self._report(next(iter(mistakes), i))
                raise InputError(f"{first} The design values are too far from balancing to make a model.")
            if self.rows[i].basis is Basis.CUSTOM:
                deviations[i] = WEAK
            else:
                deviations[i], mistakes[i] = 100 * WEAK, worst < BROKEN
            offence, reliance = self._solve(deviations)
        self._report_assumptions(reliance)
        for i, mild in mistakes.items():
            row, outcome = self.rows[i], "The difference is spread." if mild else "The latter is used."
            if row.basis is Basis.BALANCE and not mild:
                self.broken.add(row.place)
                outcome = "It is left out of the model."
            self.diagram.doubts.append(f"{self._report(i)} {outcome}")
            deviations[i] = row.deviation if mild else deviations[i]
        if any(mistakes.values()):
            self._solve(deviations)
        for line in self.circuit.ends:
            if (flow := self.values[self.index[f"{line}.flow"]]) < -1e-4 * self.typical:
                text = f"would have to carry {flow:.4g} kg/s, against its direction. Check the design values around it."
                raise InputError(self.diagram.about(line, text))

    def _report_assumptions(self, reliance: Array) -> None:
        for row, relied_on in zip(self.rows, reliance, strict=True):
            if row.basis is Basis.NOTHING and relied_on > 0.02:
                raise InputError(self.diagram.about(row.place, f"needs a design {row.what}: no balance implies it."))
            if row.basis is Basis.GUESS and relied_on > 0.3:
                text = f"has no design state, so {row.what} is assumed."
                self.diagram.doubts.append(self.diagram.about(row.place, text))

    def _culprit(self, offence: Array) -> int:
        """Among equally good explanations: a custom, else a lone given value, else a balance."""
        nearly = offence.max() ** 2 - max(4, 1e-3 * offence.max() ** 2)
        tied = [int(i) for i in np.argsort(-offence) if offence[i] ** 2 > nearly]
        customs, given, balances = (
            [i for i in tied if self.rows[i].basis is basis] for basis in (Basis.CUSTOM, Basis.GIVEN, Basis.BALANCE)
        )
        return (customs or (given if len(given) == 1 else balances) or given or tied)[0]

    def _report(self, i: int) -> str:
        row = self.rows[i]
        factor, unit = {self.typical: (1, "kg/s"), ENTHALPY: (1e-3, "kJ/kg")}.get(row.scale, (1e-6, "MW"))
        given, implied = row.target * factor, float(self.sums(self.values[:, None])[i, 0]) * factor
        if row.place not in self.circuit.ends:
            text = f"the {row.what} balance of {row.place} is out by {abs(implied - given):.3g} {unit}."
            return f"{self.plant.where('nodes', row.place)}: {text}"
        text = f"has a design {row.what} of {given:.6g} {unit}, but the balances imply {implied:.6g}."
        return self.diagram.about(row.place, text)

    def _solve(self, deviations: Array) -> tuple[Array, Array]:
        """Gauss-Newton steps. Returns how far each row offends, and how much the solution relies on it, from 0 to 1."""
        count = len(self.rows)
        scales, targets = np.array([(row.scale, row.target) for row in self.rows]).T
        self.values = self.start.copy()
        for _ in range(30):
            state = self.values[:, None]
            jacobian = next(self.jacobian(state)) * self.scales / scales[:, None]
            lu = splu(sparse.block_array([[sparse.diags_array(deviations**2), jacobian], [jacobian.T, None]]).tocsc())
            solution = lu.solve(np.r_[(targets - self.sums(state)[:, 0]) / scales, np.zeros(len(self.values))])
            self.values = self.values + solution[count:] * self.scales
            if np.abs(solution[count:]).max() < 1e-8:
                break
        blocks = ((first, min(256, count - first)) for first in range(0, count, 256))
        precision = np.concatenate([lu.solve(np.eye(lu.shape[0], n, -first)).diagonal(-first) for first, n in blocks])
        offence = np.abs(solution[:count]) / np.sqrt(np.maximum(precision, 1e-2))
        return offence, 1 - deviations**2 * precision
