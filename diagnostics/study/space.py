"""The diagnostic space: an influence matrix, from the physics or from a maker, and each variable's noise."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from diagnostics.study.patterns import NOISE
from plants import balance
from plants.fault_words import size_unit
from plants.model import Fault
from plants.physics import build_model
from plants.plant import Plant
from plants.usual import noise_of
from sensors.errors import InputError
from sensors.exports.sheets import open_sheets, reading
from sensors.limits import HEAD_ROWS, check_size
from sensors.names import suggestion
from sensors.tags import TagList

LIMIT = 5.0  # percent
# In percent of the absolute reading. Any other tag has the noise that is typical of its kind of instrument.
AMPLITUDES = {"p_c": 1.5, "T_c": 2.5, "p_t": 1.5, "T_t": 1.5, "T_pt": 2.0, "G_f": 2.0}
UNKNOWN_AMPLITUDE = 2.0  # of a maker's variable that the physics does not predict


@dataclass(frozen=True)
class Space:
    matrix: pd.DataFrame  # [variable, parameter], in percent for each percent, kg/s or unit of bias
    amplitudes: dict[str, float]  # by variable, in percent
    faults: dict[str, Fault]  # by parameter
    limits: dict[str, float]  # by parameter, in its own unit
    borrowed: frozenset[str]  # the parameters that the physics added to a maker's matrix


def diagnostic_space(plant: Plant, matrix: str | Path | pd.DataFrame | None, noise: Mapping[str, float]) -> Space:
    """At the design point. A maker's `matrix` replaces the physics, which only adds the sensor faults that it lacks."""
    physics = balance.Matrix(plant, {}, {}, np.empty((0, 0)), {})
    if matrix is None or plant.has_design:
        physics = balance.matrix(build_model(plant), {})
    table, borrowed = physics.to_frame().dropna(how="all"), []
    if matrix is not None:
        with reading("the matrix" if isinstance(matrix, pd.DataFrame) else str(matrix)):
            given = _numbers(matrix if isinstance(matrix, pd.DataFrame) else _cells(matrix, plant))
        if set(given.index) <= set(table.index):
            boundary = (name for name, f in physics.faults.items() if f.kind == "sensor" and f.at not in table.index)
            borrowed = [name for name in boundary if name not in given]
        own = pd.DataFrame(np.eye(len(given)), given.index, given.index).drop(columns=given.columns, errors="ignore")
        table = pd.concat([given, own, table.reindex(given.index)[borrowed]], axis=1)
    if table.empty:
        raise InputError(f"{plant.name} has no sensor that its physics predicts, so there is nothing to classify")

    variables = list(table.index)
    for tag, amplitude in noise.items():
        if tag not in variables:
            raise InputError(f"noise: {tag!r} is not a monitored variable.{suggestion(tag, variables)}")
        if not 0 < amplitude < 100:
            raise InputError(f"the noise amplitude of {tag} must be above 0 and below 100 percent, not {amplitude:g}")
    amplitudes = {tag: noise.get(tag) or AMPLITUDES.get(tag) or _usual_amplitude(physics, tag) for tag in variables}
    faults = {name: physics.faults.get(name) or _unlisted(name, name in variables) for name in map(str, table.columns)}
    limits = {name: _limit(plant, fault) for name, fault in faults.items()}
    return Space(table, amplitudes, faults, limits, frozenset(borrowed))


def _unlisted(name: str, is_sensor: bool) -> Fault:
    """A maker's parameter that the physics does not know."""
    return Fault("sensor", name, "gain", two_sided=True) if is_sensor else Fault("degradation", name, name)


def _usual_amplitude(physics: balance.Matrix, tag: str) -> float:
    if not (usual := abs(physics.readings.get(tag, 0))):
        return UNKNOWN_AMPLITUDE
    return float(100 * noise_of(str(physics.plant.sensors[tag].measures), usual) / usual / NOISE)


def _limit(plant: Plant, fault: Fault) -> float:
    symbol, one = size_unit(plant, fault)
    return max(abs(fault.typical) / one, LIMIT if symbol == "%" else 0)


def _cells(path: str | Path, plant: Plant) -> pd.DataFrame:
    """A row for each variable and a column for each parameter."""
    head = next(open_sheets(path, TagList(plant.sensors))).head
    check_size(len(head), HEAD_ROWS - 1, "rows")
    cells = pd.DataFrame(list(zip_longest(*head, fillvalue=""))).T.map(str.strip)
    cells = cells.loc[(cells != "").any(axis=1), (cells != "").any(axis=0)]
    if min(cells.shape) < 2:
        raise InputError("a matrix needs a header of fault parameters, and a row for each monitored variable")
    values = cells.iloc[1:, 1:].map(lambda cell: cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    return pd.DataFrame(values.to_numpy(), list(cells.iloc[1:, 0]), list(cells.iloc[0, 1:]))


def _numbers(cells: pd.DataFrame) -> pd.DataFrame:
    cells = cells.rename(index=str, columns=str)
    for names in (cells.index, cells.columns):
        for name, repeated in zip(names, names.duplicated(), strict=True):
            if repeated or not (name and name.isprintable()):
                raise InputError(f"the name {name!r} is empty, unprintable or given twice")
    numbers = cells.apply(pd.to_numeric, errors="coerce").astype(float)
    for row, column in np.argwhere(~np.isfinite(numbers.to_numpy())):
        where = f"{cells.index[row]}, {cells.columns[column]}"
        raise InputError(f"the entry at {where} is {cells.iat[row, column]!r}, which is not a number")
    return numbers
