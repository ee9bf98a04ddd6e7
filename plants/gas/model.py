"""A gas turbine as a plant model: which sensors drive it, how it is matched off design, and how it can fail."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Self

import numpy as np
import pandas as pd

from plants.gas.components import Combustor, Key, Point
from plants.gas.engine import Engine
from plants.gas.properties import Values
from plants.model import Fault, Faults, PlantModel
from plants.plant import Plant
from plants.schema import AMBIENT
from sensors.arrays import Array
from sensors.errors import InputError

State = dict[Key, Values]

_BLOCK = 1024  # points solved together, few enough to stay in the cache
_STEP, _TOLERANCE, _LONGEST_MOVE, _ITERATIONS = 1e-7, 1e-9, 0.25, 30
_FIT_ROWS, _FIT_ITERATIONS = 600, 10
_INDEPENDENT_ROWS = 60  # slow drift ties a record's rows together, so that they tell as much as about this many
_GAIN_SPREAD = 0.005  # of a healthy sensor's calibration
_SUFFIXES = {"inlet": "in", "compressor": "c", "combustor": "cc", "turbine": "t"}


class GasTurbine(PlantModel):
    """Steady matching of the components by their mass, energy and shaft balances."""

    def __init__(self, plant: Plant) -> None:
        self.plant, self.engine = plant, Engine(plant)
        self._weather, self._demands, self._read = _roles(plant, self.engine)
        driving = {tag: key for key, tags in (self._weather | self._demands).items() for tag in tags}
        design = self.engine.design | self.engine.weather
        self.inputs = tuple(tag for tag in plant.sensors if tag in driving)
        self.outputs = tuple(self._read)
        self.rated = {tag: float(design[driving[tag]]) for tag in self.inputs}
        gains = (Fault("sensor", t, "gain", name=t, typical=0.03, two_sided=True) for t in self.outputs + self.inputs)
        self.faults = (*_degradations(self.engine), *gains)
        self._unknowns = self.engine.unknowns + _controls(self.engine, self._demands)
        self._constants: dict[Key, float] = {}

        at_design = self._state(np.array([list(self.rated.values())]), {})
        jacobian = self._linearised(at_design, self._unknowns)[1][0, : len(self._unknowns)]
        if not np.isfinite(jacobian).all() or np.linalg.cond(jacobian) > 1e6:
            tags = ", ".join(tag for tags in self._demands.values() for tag in tags)
            raise InputError(
                f"{plant.where('sensors')}: the boundary sensors {tags} do not fix the engine's operating point. "
                "Mark what its control holds, such as the power, a speed or the exhaust temperature"
            )

    def doubts(self) -> list[str]:
        return self.engine.doubts()

    def solve(self, boundary: Array, faults: Faults) -> Array:
        return np.concatenate([values for _, values in self._matched(boundary, faults)])

    def derivatives(self, boundary: Array, faults: Sequence[Fault], around: Faults) -> tuple[Array, Array]:
        keys = [*(self._key(fault) for fault in faults), *((tag, "reading") for tag in self.inputs)]
        slopes = np.concatenate([self._slopes(state, keys) for state, _ in self._matched(boundary, around)])
        return slopes[..., : len(faults)], slopes[..., len(faults) :]

    def heat_input(self, boundary: Array, faults: Faults) -> Array:
        """By the fuel's lower heating value."""
        parts = self.engine.components.values()
        points = (self._run(state) for state, _ in self._matched(boundary, faults))
        return np.concatenate([sum(p.heat_input(point) for p in parts if isinstance(p, Combustor)) for point in points])

    def refined(self, healthy: pd.DataFrame) -> Self:
        """Fits map levels and slopes, losses and sensor gains, each held near zero by how far it may plausibly be."""
        rows = healthy.dropna(subset=[tag for tag in self.inputs if tag in healthy])
        rows = rows.iloc[:: max(1, len(rows) // _FIT_ROWS)]
        boundary, measured = self.true_inputs(rows, {}), rows.reindex(columns=self.outputs).to_numpy(dtype=float)
        spreads = self.engine.constants | {(tag, "calibration"): _GAIN_SPREAD for tag in self.outputs}
        keys, spread, fitted = list(spreads), np.array(list(spreads.values())), np.zeros(len(spreads))
        least_noise = 1e-4 * np.array([self.engine.design[key] for key in self._read.values()])
        model = copy(self)
        model._constants = {}
        for _ in range(_FIT_ITERATIONS):
            blocks = list(model._matched(boundary, {}))
            misfit = measured - np.concatenate([values for _, values in blocks])[:, :-1]
            slopes = np.concatenate([model._slopes(state, keys) for state, _ in blocks])[:, :-1] * spread
            fitted = _improved(fitted, misfit, slopes, least_noise)
            model._constants = dict(zip(keys, fitted * spread, strict=True))
        return model

    def perturbed(self, seed: int, scale: float = 1.0) -> Self:
        random, model = np.random.default_rng(seed), copy(self)
        model._constants = {key: random.normal(0, scale * spread / 2) for key, spread in self.engine.constants.items()}
        return model

    def _key(self, fault: Fault) -> Key:
        if fault.kind != "degradation" or fault not in self.faults:
            raise InputError(f"a gas turbine has no such fault: {fault.kind} of {fault.parameter} at '{fault.at}'")
        return fault.at, fault.parameter

    def _state(self, boundary: Array, faults: Faults) -> State:
        """What is given at each point, with the unknowns at design."""
        state: State = {(tag, "reading"): column for tag, column in zip(self.inputs, boundary.T, strict=True)}
        state |= {self._key(fault): np.full(len(boundary), size, dtype=float) for fault, size in faults.items()}
        return state | {key: np.zeros(len(boundary)) for key in self._unknowns}

    def _run(self, state: State) -> Point:
        weather = self.engine.weather | {key: _mean(state, tags) for key, tags in self._weather.items()}
        with np.errstate(all="ignore"):
            point = self.engine.run(weather | self._constants | state)
        point.readings |= weather
        return point

    def _equations(self, state: State) -> Array:
        """[mismatches + outputs + power, ...]"""
        engine, point = self.engine, self._run(state)
        readings = point.readings
        missed = [(readings[key] - _mean(state, tags)) / engine.design[key] for key, tags in self._demands.items()]
        outputs = [readings[key] * (1 + point[tag, "calibration"]) for tag, key in self._read.items()]
        return np.stack(np.broadcast_arrays(*point.mismatches, *missed, *outputs, readings[engine.load, "power"]))

    def _linearised(self, state: State, keys: Sequence[Key]) -> tuple[Array, Array]:
        """The equations [point, equation] and their slopes [point, equation, key], from one pass with every nudge."""
        steps = np.array([_STEP * (abs(self.rated[at]) or 1) if name == "reading" else _STEP for at, name in keys])
        nudges = np.c_[np.zeros(len(keys)), np.diag(steps)][..., None]
        present = self._constants | state
        values = self._equations(state | {key: present.get(key, 0.0) + nudges[i] for i, key in enumerate(keys)})
        return values[:, 0].T, (values[:, 1:] - values[:, :1]).transpose(2, 0, 1) / steps

    def _matched(self, boundary: Array, faults: Faults) -> Iterator[tuple[State, Array]]:
        """Block by block, the state that Newton's method finds and its values [point, outputs + power]."""
        whole, n = self._state(boundary, faults), len(self._unknowns)
        for start in range(0, max(1, len(boundary)), _BLOCK):
            state = {key: values[start : start + _BLOCK] for key, values in whole.items()}
            left = np.arange(min(_BLOCK, len(boundary) - start))
            for _ in range(_ITERATIONS):
                values, slopes = self._linearised({key: v[left] for key, v in state.items()}, self._unknowns)
                move = _solved(slopes[:, :n], -values[:, :n, None])[..., 0]
                length = np.abs(move).max(axis=1)
                for key, change in zip(self._unknowns, move.T, strict=True):
                    state[key][left] += change / np.maximum(1, length / _LONGEST_MOVE)
                left = left[length > 1e-6]  # a step squares the error, so what is left after this one is tiny
                if not left.size:
                    break
            values = self._equations(state).T
            failed = ~(np.abs(values[:, :n]).max(axis=1) < _TOLERANCE) | np.isnan(values).any(axis=1)
            values[failed] = state[self._unknowns[0]][failed] = np.nan
            yield state, values[:, n:]

    def _slopes(self, state: State, keys: Sequence[Key]) -> Array:
        """[point, outputs + power, key], with the unknowns following so that the engine stays matched."""
        n = len(self._unknowns)
        slopes = self._linearised(state, [*self._unknowns, *keys])[1]
        return slopes[:, n:, n:] - slopes[:, n:, :n] @ _solved(slopes[:, :n, :n], slopes[:, :n, n:])


def _mean(state: State, tags: list[str]) -> Values:
    return sum(state[tag, "reading"] for tag in tags) / len(tags)


def _improved(fitted: Array, misfit: Array, slopes: Array, least_noise: Array) -> Array:
    """One Gauss-Newton step on constants with a unit normal prior, from `misfit` [row, tag], which may hold NaN."""
    # Weighing by the misfit that is left makes the first steps cautious, and Cauchy weights pass over spikes.
    noise = np.fmax(1.5 * pd.DataFrame(misfit).abs().median().to_numpy(), least_noise)
    with np.errstate(all="ignore"):
        share = _INDEPENDENT_ROWS / max(_INDEPENDENT_ROWS, len(misfit))
        weight = np.sqrt(share / (1 + (misfit / noise / 3) ** 2)) / noise
        lhs, rhs = np.nan_to_num(slopes * weight[..., None]).reshape(-1, len(fitted)), np.nan_to_num(misfit * weight)
    move = np.linalg.solve(lhs.T @ lhs + np.eye(len(fitted)), lhs.T @ rhs.ravel() - fitted)
    return fitted + move / max(1, np.abs(move).max())


def _solved(matrices: Array, sides: Array) -> Array:
    # The nudge to the diagonal keeps one singular point from failing all the others.
    return np.asarray(np.linalg.solve(matrices + 1e-13 * np.eye(matrices.shape[1]), sides), dtype=float)


def _roles(plant: Plant, engine: Engine) -> tuple[dict[Key, list[str]], dict[Key, list[str]], dict[str, Key]]:
    """The tags of each weather quantity and of each demand on the control, and what every other tag reads."""
    weather: dict[Key, list[str]] = {}
    demands: dict[Key, list[str]] = {}
    read: dict[str, Key] = {}
    outside = {AMBIENT, plant.lines[engine.path[0]].source, engine.path[0]}
    intake = set(outside)  # up to the compressor, where the air is as warm and as moist as outside
    for line in engine.path:
        intake |= {line, plant.lines[line].source}
        if plant.nodes[plant.lines[line].target].type == "compressor":
            break
    for tag, sensor in plant.sensors.items():
        place, measure = sensor.at or "", sensor.measures or ""
        if sensor.derived_from:
            continue
        is_weather = place == AMBIENT or (sensor.boundary and place in (outside if measure == "pressure" else intake))
        if is_weather and (AMBIENT, measure) in engine.weather:
            weather.setdefault((AMBIENT, measure), []).append(tag)
        elif (place, measure) not in engine.design:
            if sensor.boundary and place in engine.shafts and measure in ("speed", "position"):
                key = "speed" if measure == "speed" else "vane_position"
                raise InputError(f"{plant.where('nodes', place)}: '{place}' needs a design {key}, for the sensor {tag}")
        elif sensor.boundary:
            demands.setdefault((place, measure), []).append(tag)
        else:
            read[tag] = place, measure
    return weather, demands, read


def _controls(engine: Engine, demands: Mapping[Key, list[str]]) -> list[Key]:
    """One lever for each demand. A lever that none calls for stays at design."""
    plant, load_shaft = engine.plant, engine.turbines[-1]
    levers = [(node, "firing") for node in engine.components if plant.nodes[node].type == "combustor"]
    levers += [(node, "vanes") for node in engine.components if (node, "position") in engine.design]
    own = [(place, "vanes") for place, measure in demands if measure == "position"]
    if any(measure == "speed" and engine.shafts[place] == load_shaft for place, measure in demands):
        own.append((load_shaft, "speed"))
    levers = own + [lever for lever in levers if lever not in own]
    if len(demands) > len(levers):
        raise InputError(
            f"{plant.where('sensors')}: {', '.join(tags[0] for tags in demands.values())} are all boundary sensors, "
            "but the engine cannot hold so many. Its fuel holds one, guide vanes (vane_position) one more, and the "
            "load its own speed"
        )
    return levers[: len(demands)]


def _degradations(engine: Engine) -> Iterator[Fault]:
    """Named as is usual, such as G_c and eta_pt, or by the node where several play the same part."""
    types = {node: engine.plant.nodes[node].type for node in engine.components}
    suffixes = {node: _SUFFIXES.get(kind, node) for node, kind in types.items()}
    if list(engine.shafts.values()).count(engine.turbines[-1]) == 2:  # only itself and the load
        suffixes[engine.turbines[-1]] = "pt"
    count = Counter(suffixes.values())
    for node, component in engine.components.items():
        for parameter, symbol in component.faults.items():
            name = f"{symbol}_{suffixes[node] if count[suffixes[node]] == 1 else node}"
            burns = (types[node], parameter) in (("turbine", "capacity"), ("combustor", "pressure_recovery"))
            yield Fault("degradation", node, parameter, name=name, two_sided=burns)
