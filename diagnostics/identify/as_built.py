"""Parts are never built or instrumented exactly alike. Against a likeness, those offsets take the place of wander."""

import numpy as np
import pandas as pd

from diagnostics.compare.deviations import Deviations, cell_means
from diagnostics.compare.variation import Variation
from diagnostics.identify.candidates import Candidate
from sensors.arrays import Rows

# As-built offsets, as a share of a typical fault of the same kind.
AS_BUILT = {"sensor": 0.2, "degradation": 0.3, "change": 0.4}
ACROSS_LOAD = 0.15  # share of an offset's variance that differs from one band of load to the next
COMMON = 1e4  # what all sisters share is no evidence


def against_likeness(
    residuals: pd.DataFrame, cell: Rows, candidates: list[Candidate], sets: list[list[str]]
) -> Deviations:
    """With `sets` of sisters, only their differences count. Without, the reference is one other unit."""
    tags, values = list(residuals.columns), cell_means(residuals.to_numpy(), cell)
    named = any(c.kind == "degradation" for c in candidates)
    built: dict[object, Candidate] = {}
    for candidate in candidates:  # one for each sensor and place, or for each of a part's parameters
        parameter = candidate.fault.parameter if candidate.fault and candidate.is_physical else None
        built.setdefault((candidate.identity, parameter), candidate)
    offsets = np.zeros((len(tags), len(tags)))
    for candidate in built.values():
        if candidate.kind in AS_BUILT:
            size = AS_BUILT[candidate.kind] * (0.3 if named and candidate.kind == "change" else 1) * candidate.typical
            ways = size * candidate.signature[0, :, None] * np.c_[candidate.pattern, candidate.doubt]
            offsets += ways @ ways.T * (1 if sets else 2)
    together = np.array([np.isin(tags, alike) for alike in sets]).reshape(len(sets), len(tags))
    common = together.T * (COMMON * together @ np.diag(offsets)) @ together
    cells = 1 - ACROSS_LOAD + ACROSS_LOAD * np.eye(len(values))
    return Deviations(tags, values, cell, Variation(cells, offsets + common))
