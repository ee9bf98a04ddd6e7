"""Where a quantity leaves its course against load (the paper's section 5.1 and Figures 5 and 6).

A quantity changes its slope where it leaves a straight line. Two units or sisters part ways where their difference
leaves a constant, which sensor bias may give it. Sensors wander for days, so the uncertainty comes from resampling
long stretches of the record.
"""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from diagnostics.paper.tables import Table
from sensors.arrays import Array
from sensors.errors import InputError

BINS, FEWEST_BINS = 24, 10
STRETCHES, FEWEST_STRETCHES, RESAMPLES = 16, 5, 200
LEAST_RANGE = 0.1  # of the highest load
TOP = 0.96  # of the highest load. Beyond it the valves are wide open, and the weather sets the power
ARM = 2  # bins on either side of a knee
LEAST_SIZE = 0.02  # of the quantity's own change over the range of load: a sound turbine's curves bow by half that
STANDARD_ERRORS = 6.0  # more than usual, since the knee is chosen to make the most of the noise
WIDEST_INTERVAL = 0.25  # of the range of load
CUBICS = 0.0, 0.25, 0.5  # smooth curves: a parabola, and with these cubic terms the like of an exponential
CURVED = 0.0, 0.25, 0.5, 0.75  # how much of the departure may be a parabola's; all of it would leave no knee


@dataclass(frozen=True)
class Curve:
    """One quantity against load, row by row on a time index, in the units to show."""

    load: pd.Series
    values: pd.Series
    weather: pd.Series | float = 0.0  # the temperature of the cooling water or the air


@dataclass(frozen=True)
class Bend:
    quantity: str
    found: bool
    load: float | None  # of the knee, with its 90 % interval
    load_from: float | None
    load_to: float | None
    sharp: bool | None  # of a quantity that bends: whether a knee fits clearly better than a smooth curve
    slope_below: float  # the mean on each side of the best knee, found or not, per unit of load
    slope_above: float
    departure: float  # from the course below that knee, at the highest load
    at_lowest: float  # the quantity at the lowest and highest load
    at_highest: float
    unit: str


@dataclass(frozen=True)
class Bends(Table):
    bends: list[Bend]
    load_unit: str
    meaning: str

    @property
    def summary(self) -> str:
        return "\n".join(map(self._sentence, self.bends))

    def _sentence(self, bend: Bend) -> str:
        course = f"It goes from {bend.at_lowest:.3g} at the lowest load to {bend.at_highest:.3g} {bend.unit}"
        if not bend.found:
            seen = f"no {self.meaning} stands out" if bend.sharp is None else "it bends, but at no clear load"
            return f"{bend.quantity}: {seen}. {course}."
        interval = f"{bend.load_from:.4g} to {bend.load_to:.4g}"
        doubt = ", though a smooth curve fits about as well" if bend.sharp is False else ""
        knee = f"{self.meaning} at {bend.load:.4g} {self.load_unit} (90 %: {interval}){doubt}"
        return f"{bend.quantity}: {knee}. {course}."

    def details(self) -> dict[str, Any]:
        return {"load_unit": self.load_unit}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(asdict, self.bends)).astype(dict.fromkeys(("load", "load_from", "load_to"), float))


def find_bend(quantity: str, unit: str, curve: Curve, other: Curve | None = None, seed: int = 0) -> Bend:
    """Where `curve` changes its slope or, given `other`, where it parts from that. Beyond the knee it may curve."""
    loads, levels = by_load([curve, other] if other else [curve], seed)
    means = levels[0] - levels[1] if other else levels[0]
    spread = means.std(axis=0)
    weights = 1 / (spread + np.median(spread) + 1e-12)
    x = (loads - loads[0]) / np.ptp(loads)

    def fit(shape: Array, sloped: bool = other is None) -> Array:
        """[3, resample]: the squared error, the slope of the straight part, and the size of `shape`."""
        design = np.column_stack([np.ones_like(x), sloped * x, shape]) * weights[:, None]
        terms = np.linalg.pinv(design) @ (means * weights).T
        return np.array([np.sum((design @ terms - (means * weights).T) ** 2, axis=0), terms[1], terms[2]])

    knees, curved = (grid.reshape(-1, 1) for grid in np.meshgrid(np.linspace(x[1], x[-1 - ARM], 80), CURVED))
    beyond = np.maximum(x - knees, 0) / (1 - knees)
    shapes = (1 - curved) * beyond + curved * beyond**2
    fits = np.array([fit(shape) for shape in shapes])
    best = fits[:, 0].argmin(axis=0)
    errors, slopes, departures = fits[best, :, np.arange(len(best))].T
    at = loads[0] + knees[best, 0] * np.ptp(loads)
    low, high = np.quantile(at, [0.05, 0.95])
    # Sound parts differ in proportion to load, so a parting too must stand out from a straight line.
    bow = fit(shapes[best[0]], sloped=True)[2] * np.max(x - shapes[best[0]])  # the furthest from its chord
    is_bent = abs(bow[0]) > max(STANDARD_ERRORS * bow.std(), 1e-9 * abs(means).max())
    is_large = abs(departures[0] if other else bow[0]) > LEAST_SIZE * np.ptp(levels[0][0])
    is_located = low >= loads[ARM] and high - low <= WIDEST_INTERVAL * np.ptp(loads)
    found = bool(is_bent and is_large and is_located)
    smooth_errors = np.min([fit(x**2 + cubic * x**3)[0] for cubic in CUBICS], axis=0)
    return Bend(
        quantity,
        found,
        load=float(at[0]) if found else None,
        load_from=float(low) if found else None,
        load_to=float(high) if found else None,
        sharp=found and bool(np.mean(errors < smooth_errors) >= 0.9) if is_bent and is_large and not other else None,
        slope_below=float(slopes[0] / np.ptp(loads)),
        slope_above=float(slopes[0] / np.ptp(loads) + departures[0] / (loads[-1] - at[0])),
        departure=float(departures[0]),
        at_lowest=float(means[0, 0]),
        at_highest=float(means[0, -1]),
        unit=unit,
    )


def by_load(curves: list[Curve], seed: int = 0) -> tuple[Array, list[Array]]:
    """Loads that all the curves reach, and each one's mean there as [resample, load]. The first is the record's own."""
    tables = [pd.DataFrame({"load": c.load, "value": c.values, "weather": c.weather}).dropna() for c in curves]
    low, high = max(t["load"].quantile(0.002) for t in tables), TOP * min(t["load"].quantile(0.99) for t in tables)
    if not high - low > LEAST_RANGE * abs(high):
        raise InputError(f"a course against load needs a common range of load of at least {LEAST_RANGE:.0%}")
    edges = np.linspace(low, high, BINS + 1)
    centres, usual_weather = (edges[1:] + edges[:-1]) / 2, tables[0]["weather"].mean()
    length = max((table.index[-1] - table.index[0]) / STRETCHES for table in tables)
    cells = []
    for table in tables:
        table = table[table["load"].between(low, high)]
        bins = np.digitize(table["load"], edges[1:-1])
        stretch = (table.index - tables[0].index[0]) // length
        cells.append(_levelled(table, bins, centres, usual_weather).groupby([stretch, bins]).mean().unstack())
    kept = [b for b in range(BINS) if all(b in cell and cell[b].count() >= FEWEST_STRETCHES for cell in cells)]
    if len(kept) < FEWEST_BINS:
        raise InputError(
            f"a course against load needs {FEWEST_BINS} of {BINS} steps of load to recur through the record, "
            f"and {len(kept)} do. Give a longer record, with more changes of load"
        )
    # The Bayesian bootstrap: it weights stretches instead of drawing them, so no bin is ever left empty.
    stretches = pd.concat(cells).index.unique()
    weights = np.random.default_rng(seed).exponential(size=(1 + RESAMPLES, len(stretches)))
    weights[0] = 1
    means = [_without_wander(cell[kept]).reindex(stretches).to_numpy() for cell in cells]
    return centres[kept], [weights @ np.nan_to_num(mean) / (weights @ np.isfinite(mean)) for mean in means]


def _levelled(table: pd.DataFrame, bins: NDArray[np.intp], centres: Array, usual_weather: float) -> pd.Series:
    """Each value as it would be at its bin's centre and in the usual weather."""
    x, warmer = (centres[bins] - centres.mean()) / np.ptp(centres), table["weather"].to_numpy() - usual_weather
    terms = pd.DataFrame(np.column_stack([table["load"] - centres[bins], warmer, warmer * x, warmer**2, warmer**2 * x]))
    within = terms - terms.groupby(bins).transform("mean")
    return table["value"] - terms.to_numpy() @ np.linalg.lstsq(within, table["value"])[0]


def _without_wander(means: pd.DataFrame) -> pd.DataFrame:
    """[stretch, bin], less each stretch's own offset, which would otherwise enter just the bins that it met."""
    for _ in range(4):
        means = means.sub((means - means.mean()).mean(axis=1), axis=0)
    return means
