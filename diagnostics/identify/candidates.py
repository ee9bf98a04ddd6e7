"""Everything that could be wrong, each with its signature: what it would do to every tag in every cell.

The drawing and the learned models supply sensor faults and unnamed changes. Physics adds leaks and degradation.
"""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from diagnostics.compare.baseline import Baseline
from diagnostics.compare.deviations import cell_means
from diagnostics.places import Places
from diagnostics.prepare.samples import Samples, natural_scale
from plants.model import Fault
from sensors.arrays import Array

POINTS = 24  # operating points at which signatures are taken
# How many faults of each group to expect in one record. Its candidates share that evenly.
EXPECTED = {"closed line": 0.2, "intermittent": 0.3, "leak": 0.03, "degradation": 0.15, "sensor": 0.15, "change": 0.3}
CHANGE_BESIDE_PHYSICS = 0.02  # of the above, once physics can name most changes
GAIN_DOUBT, TAG_DOUBT = 0.05, 0.08  # a physical signature's relative error: overall, and tag by tag
Identity = tuple[str, str, str | None]


@dataclass(frozen=True, eq=False)
class Candidate:
    kind: str  # a finding's kind, or `intermittent` for a line that operators open and close
    at: str
    fault: Fault | None  # None for a change with no name
    signature: Array  # [cell, tag], per unit of size
    pattern: Array  # [tag]: the share of the signature that is expected
    doubt: Array  # [tag, any]: each column is one way in which the pattern may be off
    typical: float  # signed in the harmful direction
    harmful: float = 0.5  # prior that the size has the sign of `typical`
    largest: float = np.inf
    also: dict[Fault, float] = field(default_factory=dict)  # what comes with `fault`, per unit of its size
    prior: float = 1.0

    @property
    def to(self) -> str | None:
        return self.fault.to if self.fault else None

    @property
    def identity(self) -> Identity:
        return self.kind, self.at, self.to

    @property
    def is_physical(self) -> bool:
        return self.kind not in ("sensor", "change")

    def improves(self, size: float) -> bool:
        return self.harmful > 0.5 and size * self.typical < 0

    def faults_at(self, size: float) -> dict[Fault, float]:
        return {self.fault: size} | {fault: size * ratio for fault, ratio in self.also.items()} if self.fault else {}


def with_priors(candidates: list[Candidate]) -> list[Candidate]:
    groups = ["closed line" if c.kind == "leak" and c.fault and c.fault.line else c.kind for c in candidates]
    count = Counter(groups)
    expected = EXPECTED | {"change": EXPECTED["change"] * (CHANGE_BESIDE_PHYSICS if count["degradation"] else 1)}
    return [replace(c, prior=expected[group] / count[group]) for c, group in zip(candidates, groups, strict=True)]


class OperatingPoints:
    """A few points that stand for a record. Signatures are taken there, and spread over its cells."""

    def __init__(self, places: Places, samples: Samples, baseline: Baseline, cell: np.ndarray, tags: list[str]) -> None:
        self.places, self.samples, self.baseline, self.tags = places, samples, baseline, tags
        expected = baseline.expected[tags]
        point = _clusters(expected.to_numpy() / natural_scale(places.plant, expected).mean(axis=0))
        self.inputs = samples.inputs.groupby(point).mean()
        self.outputs = self._settled(self.inputs)
        self.scale = natural_scale(places.plant, self.outputs)
        self._mix = cell_means(np.eye(len(self.inputs))[point], cell)

    def over_cells(self, values: Array) -> Array:
        """From [point, tag] to [cell, tag]."""
        return self._mix @ values

    def responses(self, steps: list[Array]) -> Array:
        """[step, point, tag]: how the baseline answers each step of the inputs."""
        moved = self._settled(pd.concat([self.inputs + step for step in steps], ignore_index=True)).to_numpy()
        return np.nan_to_num(moved.reshape(len(steps), *self.outputs.shape) - self.outputs.to_numpy())

    def _settled(self, inputs: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self.baseline.settled(inputs), index=inputs.index, columns=self.baseline.tags)[self.tags]


def _clusters(rows: Array) -> np.ndarray:
    """Each row's cluster after a few rounds of k-means from evenly spaced starts, numbered with no gaps."""
    centres = rows[np.argsort(rows.sum(axis=1))[np.linspace(0, len(rows) - 1, POINTS).astype(int)]]
    for _ in range(8):
        cluster = np.unique(((centres**2).sum(axis=1) - 2 * rows @ centres.T).argmin(axis=1), return_inverse=True)[1]
        centres = cell_means(rows, cluster)
    return cluster
