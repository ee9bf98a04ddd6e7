"""Fault patterns in the diagnostic space, where each deviation is divided by its noise amplitude."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sensors.arrays import Array
from sensors.errors import InputError

Boundary = Literal["none", "line", "spiral"]
Patterns = NDArray[np.float32]  # [class, pattern, variable]

NOISE = 1 / 3  # the standard deviation, since an amplitude is three of them
_MOST_DRAWS = 2**21


@dataclass(frozen=True)
class FaultClass:
    """A parameter's severity runs from 0 to 1 at its limit, or from -1 where it is two-sided."""

    name: str
    parameters: tuple[str, ...]
    limits: Array  # [parameter, variable]: the pattern of each parameter alone at its limit
    two_sided: NDArray[np.bool_]

    def severities(self, count: int, boundary: Boundary, uniform: Callable[[int], Array]) -> Array:
        """[count, parameter], spread evenly inside the boundary. `uniform(n)` gives n more points in the unit cube."""
        found, drawn = np.empty((0, len(self.parameters))), 0
        while len(found) < count:
            if drawn > _MOST_DRAWS:
                raise InputError(f"the {boundary} boundary leaves too little of the class '{self.name}' to draw from")
            cube = uniform(max(count, drawn))
            drawn += len(cube)
            tried = np.where(self.two_sided, 2 * cube - 1, cube)
            if boundary == "line":
                tried = _into_simplex(tried)
            found = np.concatenate([found, tried[self.reach(tried, boundary) <= 1 + 1e-9]])
        return found[:count]

    def reach(self, severities: Array, boundary: Boundary) -> Array:
        """How far each fault has gone towards the boundary, which lies at 1."""
        box = np.abs(severities).max(axis=1)
        if boundary == "line":
            return np.abs(severities).sum(axis=1)
        return np.maximum(box, _spiral_reach(severities, self.limits)) if boundary == "spiral" else box


def draw(classes: Sequence[FaultClass], boundary: Boundary, count: int, random: np.random.Generator) -> Patterns:
    """A learning or validation set: `count` noisy patterns of each class."""

    def clean(fault: FaultClass) -> Array:
        return fault.severities(count, boundary, lambda n: random.random((n, len(fault.limits)))) @ fault.limits

    patterns = np.array([clean(fault) for fault in classes], dtype=np.float32)
    return patterns + np.float32(NOISE) * random.standard_normal(patterns.shape, dtype=np.float32)


def _into_simplex(cube: Array) -> Array:
    """Maps the cube evenly onto the inside of the straight boundary, of which rejection would keep only 1 in n!."""
    dimensions = cube.shape[1]
    left = np.cumprod((1 - np.abs(cube)) ** (1 / np.arange(dimensions, 0, -1)), axis=1)
    return np.copysign(np.diff(left, axis=1, prepend=1.0), cube)


def _spiral_reach(severities: Array, limits: Array) -> Array:
    """The pattern's length over the spiral's, l = l1 + (l2 - l1) * alpha / alpha12.

    The boundary vector found for the parameters so far is the first base vector for the next one.
    """
    gram = limits @ limits.T
    lengths = np.sqrt(np.diag(gram))
    length, allowed = np.abs(severities[:, 0]) * lengths[0], np.full(len(severities), lengths[0])
    for k in range(1, len(limits)):
        size = np.abs(severities[:, k]) * lengths[k]
        overlap = severities[:, :k] @ gram[:k, k] * severities[:, k]
        # Never quite parallel, so that alpha / alpha12 takes its limit where the two point the same way.
        cosine = np.clip(overlap / (length * size + 1e-300), -1 + 1e-12, 1 - 1e-12)
        along, across = length + size * cosine, size * np.sqrt(1 - cosine**2)
        allowed = allowed + (lengths[k] - allowed) * np.arctan2(across, along) / np.arccos(cosine)
        length = np.hypot(along, across)
    return length / (allowed + 1e-300)
