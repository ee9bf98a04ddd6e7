"""A steam cycle as a `PlantModel`."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd

from plants.model import Fault, Faults, PlantModel
from plants.plant import Plant
from plants.steam import properties
from plants.steam.boundary import Boundary, given
from plants.steam.circuit import node_of
from plants.steam.closure import close
from plants.steam.components import generator, heat_input, lay_out
from plants.steam.design import Design
from plants.steam.equations import Sums, Term, plain, term
from plants.steam.faults import plausible_faults, sensor_faults, size_of, with_faults
from plants.steam.flowsheet import enthalpy, flow, pressure
from plants.steam.objections import of_flows, of_temperatures
from plants.steam.problem import Problem
from plants.steam.readings import place_of, reading, state_at
from plants.steam.refinement import Refinement
from sensors.arrays import Array, Rows
from sensors.errors import InputError

KEPT_PROBLEMS = 16


class SteamCycle(PlantModel):
    def __init__(self, plant: Plant) -> None:
        self.plant, self.design = plant, Design(plant)
        self.sheet = sheet = lay_out(self.design)
        self.powers = {name: generator(sheet, name) for name, node in plant.nodes.items() if node.type == "generator"}
        boundary = Boundary(sheet, self.powers)
        boundary.set_temperatures()
        close(sheet, boundary)
        read = {tag: reading(sheet, s, self.powers) for tag, s in plant.sensors.items() if self._predicts(tag)}
        total = [part for terms in (*self.powers.values(), generator(sheet, None)) for part in terms]
        self.outputs = tuple(tag for tag, terms in read.items() if terms)
        self.readings = [*(terms for terms in read.values() if terms), total]
        used = sheet.prune(self.readings)
        self.inputs = tuple(tag for tag in plant.sensors if given(tag) in used)
        self.rated = {tag: boundary.rated(tag) for tag in self.inputs}
        sheet.values |= {given(tag): value for tag, value in self.rated.items()}
        self.offsets, self.gains = np.zeros(len(self.readings)), np.ones(len(self.readings))
        self._problems: dict[tuple[Fault, ...], Problem] = {}
        self._settle()
        expected = dict(zip(self.outputs, self.solve(self.rated_point, {})[0, :-1].tolist(), strict=True))
        self.faults = (*plausible_faults(sheet), *sensor_faults(plant, {**self.rated, **expected}))

    @property
    def rated_point(self) -> Array:
        """The inputs at rated, as one row of `boundary`."""
        return np.array([[self.rated[tag] for tag in self.inputs]])

    def doubts(self) -> list[str]:
        return list(self.design.doubts)

    def solve(self, boundary: Array, faults: Faults) -> Array:
        return self._evaluate(self.readings, boundary, faults) * self.gains + self.offsets

    def derivatives(self, boundary: Array, faults: Sequence[Fault], around: Faults) -> tuple[Array, Array]:
        slopes = self.slopes(boundary, [*map(size_of, faults), *map(given, self.inputs)], around, faults)[1]
        slopes *= self.gains[:, None]
        return slopes[:, :, : len(faults)], slopes[:, :, len(faults) :]

    def slopes(
        self, boundary: Array, constants: Sequence[str], around: Faults, faults: Sequence[Fault] = ()
    ) -> tuple[Array, Array]:
        """The true readings [point, reading], and their derivatives by some constants [point, reading, constant]."""
        present, whole = self._problem(tuple(around)), self._problem(tuple(dict.fromkeys((*around, *faults))))
        readings, places = Sums(self.readings, whole.system.index), whole.system.places(constants)
        values = np.full((len(boundary), len(self.readings)), np.nan)
        slopes = np.full((*values.shape, len(constants)), np.nan)
        for points, states in self._states(boundary, around):
            states = whole.adopt(present, states)
            values[points], slopes[points] = readings(states).T, whole.solver.derivatives(states, readings, places)
        return values, slopes

    def refined(self, healthy: pd.DataFrame) -> Self:
        """It also learns each sensor's offset and gain, so that `predict` gives what this plant's sensors read."""
        fit = Refinement(self, healthy)
        model, (offsets, gains) = self.with_constants(fit.constants(fit.moves)), fit.calibration()
        model.offsets, model.gains = np.append(offsets, 0), np.append(gains, 1)
        model._settle()
        return model

    def perturbed(self, seed: int, scale: float = 1.0) -> Self:
        """The plant as it might have been built: each constant and law is off by about half of its prior's spread."""
        random, constants = np.random.default_rng(seed), {}
        for name, (spread, relative) in sorted(self.sheet.priors.items()):
            if not name.startswith(given("")):  # a meter's calibration is no part of the plant
                change, value = scale * spread / 2 * random.normal(), self.sheet.values[name]
                constants[name] = value * np.exp(change) if relative else value + change
        model = self.with_constants(constants)
        model._settle()
        return model

    def with_constants(self, constants: Mapping[str, float]) -> Self:
        model = copy.copy(self)
        model.sheet, model._problems = self.sheet.copy(), {}
        model.sheet.values |= constants
        return model

    def heat_input(self, boundary: Array, faults: Faults) -> Array:
        """To the water and steam, so the boiler's own losses are not in it."""
        terms = heat_input(self.sheet)
        return self._evaluate([terms], boundary, faults)[:, 0] if terms else np.full(len(boundary), np.nan)

    def objections(self, point: Array, faults: Faults) -> list[str]:
        rows = {name: [plain(name)] for name in self.sheet.scales}
        sensors = {tag: self.plant.sensors[tag] for tag in self.inputs}
        held = {tag: reading(self.sheet, s, {}) or [] for tag, s in sensors.items() if s.measures == "temperature"}
        values = dict(zip(rows | held, self._evaluate([*(rows | held).values()], point, faults)[0], strict=True))
        temperatures = {tag: (point[0, self.inputs.index(tag)], values[tag]) for tag in held}
        return [*of_temperatures(temperatures), *of_flows(self.design, values)]

    def lines(self, boundary: Array, faults: Faults) -> dict[str, dict[str, Array]]:
        """For each line that carries flow, its state at its upstream end and its `end_pressure`, at each point."""
        rows = {}
        for line in self.design.ends:
            state = state_at(self.design, line)
            rows[line] = {
                "flow": plain(flow(line)),
                "pressure": plain(state[0]),
                "enthalpy": plain(state[1]),
                "temperature": term(properties.temperature, *state),
                "end_pressure": plain(state_at(self.design, line, "downstream")[0]),
            }
        columns = iter(self._evaluate([[part] for row in rows.values() for part in row.values()], boundary, faults).T)
        return {line: {quantity: next(columns) for quantity in row} for line, row in rows.items()}

    def sensitivity(self, node: str) -> dict[str, float]:
        """The per cent change of a node when a line delivers 1 % more, or a closed one has a typical leak.

        The change is of a generator's power, of another node's pressure or, where that is held, of its flow. It is
        taken at rated load. The strongest line comes first, and lines with no effect are left out.
        """
        design, leaks = self.design, [fault for fault in self.faults if fault.line]
        sheet = with_faults(self.sheet, leaks)
        steps = {fault.line or "": (size_of(fault), fault.typical) for fault in leaks}
        for line, state in design.states.items():
            steps[line] = sheet.constant(f"{line}:surplus", 0.0), 0.01 * state.flow
            sheet.enter(design.end(line), steps[line][0], enthalpy(line))
        rows = [self.powers.get(node, []), [plain(flow(line)) for line in design.inlets[node] or design.outlets[node]]]
        if pressure(node) in sheet.values:
            rows[0] = [plain(pressure(node))]
        problem, (names, sizes) = Problem(sheet, []), zip(*steps.values(), strict=True)
        sums = Sums(rows, problem.system.index)
        slopes = problem.solver.derivatives(problem.rated[:, None], sums, problem.system.places(names))[0]
        for row, slope in zip(rows, slopes, strict=True):
            changes = dict(zip(steps, (100 * slope * sizes / (sheet.total(row) or 1)).tolist(), strict=True))
            if felt := [line for line, change in changes.items() if abs(change) > 1e-6]:
                return {line: changes[line] for line in sorted(felt, key=lambda line: -abs(changes[line]))}
        return {}

    def _predicts(self, tag: str) -> bool:
        """Not a boundary sensor, nor one on a part whose design balance is broken or on a line that leaves it."""
        sensor = self.plant.sensors[tag]
        place = place_of(self.design, sensor) or ""
        side = self.design.start(place) if place in self.design.ends else place
        return not sensor.boundary and node_of(side) not in self.design.broken

    def _settle(self) -> None:
        """Solve the rated point, from which every other starts."""
        problem = self._problem(())
        state = problem.solver.solve(problem.rated[:, None], problem.rated)[:, 0]
        if np.isnan(state[0]):
            stated = [line for line in self.design.ends if self.design.line(line).law]
            hint = f"Check the law of {', '.join(stated)}." if stated else " ".join(self.design.doubts[:3])
            where = self.plant.where("lines", *stated[:1])
            raise InputError(f"{where}: the model has no solution at rated load. {hint}".strip())
        self.sheet.values |= {name: float(state[problem.system.index[name]]) for name in self.sheet.scales}
        problem.rated = state

    def _problem(self, faults: tuple[Fault, ...]) -> Problem:
        if faults not in self._problems:
            if len(self._problems) >= KEPT_PROBLEMS:
                self._problems.clear()
            knowns = [*map(given, self.inputs), *map(size_of, faults)]
            self._problems[faults] = Problem(with_faults(self.sheet, faults), knowns)
        return self._problems[faults]

    def _states(self, boundary: Array, faults: Faults) -> Iterator[tuple[Rows, Array]]:
        sizes = [np.broadcast_to(np.asarray(size, dtype=float), len(boundary)) for size in faults.values()]
        return self._problem(tuple(faults)).states(np.column_stack([boundary, *sizes]))

    def _evaluate(self, rows: list[list[Term]], boundary: Array, faults: Faults) -> Array:
        sums = Sums(rows, self._problem(tuple(faults)).system.index)
        values = np.full((len(boundary), len(rows)), np.nan)
        for points, states in self._states(boundary, faults):
            values[points] = sums(states).T
        return values
