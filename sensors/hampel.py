"""The steam paper's Hampel filter (its equations 14 and 15), exact and fast at any window."""

from statistics import NormalDist

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.ndimage import rank_filter

from sensors.arrays import Array, Mask
from sensors.errors import InputError

MAD_TO_SIGMA = 1 / NormalDist().inv_cdf(0.75)  # the paper's c, about 1.4826


def hampel(values: ArrayLike, window: int = 5000, factor: float = 5.0) -> Array:
    """A copy of one series in which each x with |x - median| >= c * factor * MAD is replaced by that median.

    Windows are centred, an even one with its extra sample before, and they shrink at both ends. Missing values stay
    missing and take no place in a window. The defaults are the paper's, and they erase real load drops.
    """
    filtered = np.array(values, dtype=float)
    if filtered.ndim != 1 or window < 1 or not factor > 0:
        raise InputError("the Hampel filter takes one series, a window of 1 or more and a factor above 0")
    present = np.isfinite(filtered)
    x = filtered[present]
    median = _moving_median(x, window)
    radius = np.abs(x - median) / (MAD_TO_SIGMA * factor)
    block = max(window // 6, 128)
    outlier = np.zeros(len(x), dtype=bool)
    for start in range(0, len(x), block):
        rows = slice(start, start + block)
        outlier[rows] = _mad_is_within(x, window, start, median[rows], radius[rows])
    filtered[present] = np.where(outlier, median, x)
    return filtered


def _moving_median(x: Array, window: int) -> Array:
    def shrinking(part: Array) -> Array:
        return pd.Series(part).rolling(window, center=True, min_periods=1).median().to_numpy()

    if len(x) <= 2 * window:
        return shrinking(x)
    middles = [rank_filter(x, rank, size=window) for rank in {(window - 1) // 2, window // 2}]
    median, half = (middles[0] + middles[-1]) / 2, window // 2
    median[:half] = shrinking(x[:window])[:half]
    median[len(x) - half :] = shrinking(x[-window:])[window - half :]
    return median


def _mad_is_within(x: Array, window: int, start: int, median: Array, radius: Array) -> Mask:
    """Whether MAD <= radius for a block of consecutive windows, which is so when most samples lie within the radius.

    The windows share all but a fringe of their samples. One sort of the shared part settles nearly every count.
    """
    first = np.arange(start, start + len(median)) - window // 2
    first, last = np.maximum(first, 0), np.minimum(first + window, len(x))
    half, low, high = (last - first) / 2, median - radius, median + radius
    begin, end = first[-1], max(first[-1], last[0])
    shared = np.sort(x[begin:end])
    inside = shared.searchsorted(high, "right") - shared.searchsorted(low, "left")

    open_ = np.flatnonzero((inside <= half) & (inside + 2 * half - len(shared) >= half) & (radius > 0))
    if len(open_):
        at = np.r_[first[0] : begin, end : last[-1]]
        fringe, row = x[at], open_[:, None]
        inside[open_] += ((fringe >= low[row]) & (fringe <= high[row]) & (at >= first[row]) & (at < last[row])).sum(1)
    within = inside > half
    for i in open_[inside[open_] == half[open_]]:  # an even window's MAD is the mean of one inside and one outside
        within[i] = np.median(np.abs(x[first[i] : last[i]] - median[i])) <= radius[i]
    return within
