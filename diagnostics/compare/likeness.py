"""Deviations from something built alike, for a plant with no healthy period of its own."""

import numpy as np
import pandas as pd

from diagnostics.compare.baseline import Baseline
from diagnostics.compare.deviations import load_bands
from diagnostics.prepare.samples import Samples
from plants.plant import Plant
from plants.sisters import sister_sets
from sensors.arrays import Mask, Rows

RECENT_DAYS = 30.0  # the present state is judged on at least this much running, or a third of the record
FEWEST_ROWS = 12


def from_sisters(plant: Plant, samples: Samples, baseline: Baseline) -> pd.DataFrame:
    """Each sister's readings less the median sister's, after allowing for the conditions that each one has."""
    shared = samples.inputs.copy()
    for alike in sister_sets(plant, list(shared.columns)):
        shared[alike] = shared[alike].median(axis=1).to_numpy()[:, None].repeat(len(alike), axis=1)
    levelled = samples.outputs - baseline.expected + baseline.settled(shared)
    sets = sister_sets(plant, baseline.tags)
    return pd.concat([levelled[s].sub(levelled[s].median(axis=1, skipna=False), axis=0) for s in sets], axis=1)


def recent_cells(samples: Samples, tested: Mask) -> Rows:
    """One cell for each band of load in the latest running."""
    share = max(1 / 3, RECENT_DAYS / samples.running_days(tested))
    recent = tested & (np.cumsum(tested[::-1])[::-1] <= share * tested.sum())
    bands = load_bands(samples)
    counts = np.bincount(bands[recent], minlength=bands.max() + 1)
    kept = counts >= min(FEWEST_ROWS, counts.max())
    return np.where(recent & kept[bands], np.cumsum(kept)[bands] - 1, -1)
