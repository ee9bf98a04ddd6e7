"""A long record from a few hundred solved points: a plant's answer to load, weather and faults is smooth."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from plants.model import Array, Faults, PlantModel

Rows = NDArray[np.intp]

CANDIDATES = 4000  # rows among which the points to solve are chosen
POINTS_PER_TERM = 3
CHECKS = 100
CHUNK = 20_000
LOAD_KNOTS = np.linspace(-1, 1, 9)[1:-1]  # let the fit bend where steam turns wet or a fault sets in


def _solve_rows(model: PlantModel, inputs: Array, faults: Faults, rows: Rows | slice) -> Array:
    sizes = {fault: np.asarray(size)[rows] if np.ndim(size) else size for fault, size in faults.items()}
    return model.solve(inputs[rows], sizes)


def solve_all(model: PlantModel, inputs: Array, faults: Faults) -> Array:
    chunks = (slice(start, start + CANDIDATES) for start in range(0, len(inputs), CANDIDATES))
    return np.vstack([_solve_rows(model, inputs, faults, rows) for rows in chunks])


def interpolate(
    model: PlantModel,
    inputs: Array,
    faults: Faults,
    main: Sequence[Array],
    sizes: Sequence[Array],
    rest: Sequence[Array],
) -> tuple[Array, Array] | None:
    """`model.solve` for every row, and each column's RMS error on rows that were not fitted.

    Everything that varies must follow from `main` (the load, then the weather), the faults' `sizes` and the `rest`.
    None where solving every row is no dearer, or where some points do not converge, which a fit would hide.
    """
    series, rng = [*main, *sizes, *_unlike(rest, main)], np.random.default_rng(0)
    middle, reach = np.array([((x.max() + x.min()) / 2, np.ptp(x) / 2 or 1.0) for x in series]).T

    def scaled(rows: Rows | slice) -> Array:
        return (np.column_stack([x[rows] for x in series]) - middle) / reach

    points = POINTS_PER_TERM * _terms(scaled(slice(1)), len(sizes)).shape[1]
    if len(inputs) <= 2 * points + CHECKS:
        return None
    checks, drawn = np.split(rng.choice(len(inputs), min(CANDIDATES, len(inputs)), replace=False), [CHECKS])
    # Rare rows, such as the extremes and a fault's brief growth, must be among those solved.
    growing = [np.flatnonzero(np.diff(size)) for size in sizes]
    rare = [rng.choice(rows, 200) for rows in growing if len(rows)] + [[x.argmin(), x.argmax()] for x in series]
    candidates = np.setdiff1d(np.concatenate([drawn, *rare]), checks)
    fitted = candidates[_most_telling(_terms(scaled(candidates), len(sizes)), points, rng)]
    solved = _solve_rows(model, inputs, faults, np.concatenate([checks, fitted]))
    if np.isnan(solved).any():
        return None
    weights = np.linalg.lstsq(_terms(scaled(fitted), len(sizes)), solved[CHECKS:], rcond=1e-7)[0]
    values = np.empty((len(inputs), solved.shape[1]), order="F")
    for start in range(0, len(inputs), CHUNK):
        rows = slice(start, start + CHUNK)
        values[rows] = _terms(scaled(rows), len(sizes)) @ weights
    return values, np.sqrt(np.mean((values[checks] - solved[:CHECKS]) ** 2, axis=0))


def _unlike(series: Sequence[Array], known: Sequence[Array]) -> list[Array]:
    """Those that vary and do not merely repeat another, as three cooling water temperatures do."""
    some = slice(None, None, len(known[0]) // CANDIDATES + 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        likeness = np.abs(np.corrcoef([x[some] for x in (*known, *series)]))
    return [x for i, x in enumerate(series, len(known)) if np.ptp(x) > 0 and not (likeness[i, :i] > 0.99999).any()]


def _terms(x: Array, faults: int) -> Array:
    """A spline in load, bent by the weather and by each fault, and the lesser variables' first effects."""
    load, heat, *others = x.T
    sizes, one = others[:faults], np.ones(len(x))
    curve = [one, load, load**2, *(np.maximum(load - knot, 0) ** 2 for knot in LOAD_KNOTS)]
    terms = [a * b for a in (one, heat, heat**2, *sizes) for b in curve]
    terms += [a * b for a in (heat**3, heat**4, *(size * heat for size in sizes)) for b in curve[:3]]
    terms += [size**2 * b for size in sizes for b in (load, heat, size)]
    terms += [a * b for a, b in combinations(sizes, 2)]
    terms += [a * b for a in others for b in (one, load, curve[2], heat, a)]
    return np.array(terms).T


def _most_telling(terms: Array, count: int, rng: np.random.Generator) -> Rows:
    """Rows drawn by their leverage, so that the edges of operation are pinned as well as its middle."""
    directions, strengths, _ = np.linalg.svd(terms, full_matrices=False)
    leverage = (directions[:, strengths > 1e-7 * strengths[0]] ** 2).sum(axis=1)
    return np.argsort(rng.random(len(terms)) / leverage)[:count]
