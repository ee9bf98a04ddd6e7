"""A flowsheet made ready to solve: its layout, its rated state, and a first guess for any other."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from plants.steam import properties
from plants.steam.equations import Sums, System, plain
from plants.steam.flowsheet import Flowsheet, flow, pressure, vapour
from plants.steam.solver import Solver
from sensors.arrays import Array, Rows

CELLS = 4_000_000  # variables times points that are held at once
LEAST_LOAD = 0.02


class Problem:
    def __init__(self, sheet: Flowsheet, knowns: Sequence[str]) -> None:
        """`knowns` are the constants that differ from point to point."""
        self.sheet, self.system = sheet, System(sheet)
        self.solver = Solver(self.system, [name for name in sheet.scales if name.endswith(":pressure")])
        self.rated = self.system.state(sheet.values)
        self.knowns = self.system.places(knowns)
        self.supplies = list(dict.fromkeys(sheet.design.main_supply.values()))

    def states(self, knowns: Array) -> Iterator[tuple[Rows, Array]]:
        """For `knowns` [point, known]: the numbers of some points that converged, and their states, batch by batch."""
        finite = np.flatnonzero(np.isfinite(knowns).all(axis=1))
        estimates = 1 + self._load_slopes @ (knowns[finite] - self.rated[self.knowns]).T
        order = np.argsort(estimates.sum(axis=0))
        order = order[(estimates[:, order] > LEAST_LOAD).all(axis=0)]
        count = max(CELLS // len(self.rated), 64)
        for first in range(0, len(order), count):
            batch = order[first : first + count]
            states = self._guess(estimates[:, batch])
            states[self.knowns] = knowns[finite[batch]].T
            states = self.solver.solve(states, self.rated)
            solved = ~np.isnan(states[0])
            yield finite[batch[solved]], np.compress(solved, states, axis=1)

    def adopt(self, other: "Problem", states: Array) -> Array:
        """Another problem's solved states, laid out for this one, whose extra faults are at zero."""
        index, adopted = self.system.index, np.repeat(self.rated[:, None], states.shape[1], axis=1)
        adopted[self.system.places(other.system.index)] = states[list(other.system.index.values())]
        for side in self.sheet.design.sides:
            if vapour(side) in index and vapour(side) not in other.system.index:
                adopted[index[vapour(side)]] = properties.vapour_enthalpy(adopted[index[pressure(side)]])
        return adopted

    @cached_property
    def _load_slopes(self) -> Array:
        loads = Sums([[plain(self.sheet.load(supply))] for supply in self.supplies], self.system.index)
        return self.solver.derivatives(self.rated[:, None], loads, self.knowns)[0]

    def _guess(self, loads: Array) -> Array:
        """The rated state, with each unit's flows and steam pressures scaled to its load."""
        design, states = self.sheet.design, np.repeat(self.rated[:, None], loads.shape[1], axis=1)
        for supply, load in zip(self.supplies, loads, strict=True):
            names = [self.sheet.load(supply)]
            for side in (side for side in design.sides if design.fed_by[side][:1] == [supply] and design.outlets[side]):
                names += map(flow, design.outlets[side])
                if design.outflow(side).steam or f"{side}:water" in self.sheet.rows:
                    names += pressure(side), pressure(design.entrance(side))
            vacua = self.system.places(map(pressure, design.of_kind("condenser")))
            states[np.setdiff1d(self.system.places(names), vacua)] *= load
        return states
