"""The paper's power of predictors (its equations 10 to 13).

It calls them Shapley values, but they sum absolute changes, so they are not additive and an input without any effect
still scores through its companions. Here they are called perturbation power.
"""

from itertools import combinations
from math import comb

import numpy as np

from diagnostics.learning.shapley import Model, Values
from sensors.errors import InputError

SIZES = (-1.5, -1.0, -0.5, 0.5, 1.0, 1.5)  # in z-scores; the paper has six and does not list them
MOST_COALITIONS = 500_000


def perturbation_power(model: Model, centre: Values, sizes: tuple[float, ...] = SIZES, largest: int = 3) -> Values:
    """[input, ...], with 1 for the strongest input of each output.

    Every coalition of up to `largest` inputs is moved from `centre` by each of `sizes`, and the absolute change in the
    output counts for each of its members.
    """
    inputs = len(centre)
    counts = range(1, min(largest, inputs) + 1)
    if not 0 < sum(comb(inputs, n) for n in counts) <= MOST_COALITIONS:
        raise InputError(f"coalitions of up to {largest} of {inputs} inputs must number 1 to {MOST_COALITIONS:,}")
    one = np.eye(inputs, dtype=bool)
    members = np.concatenate([one[np.array(list(combinations(range(inputs), n)))].any(axis=1) for n in counts])
    weights = np.concatenate([np.full(comb(inputs, n), 1 / (n * comb(inputs, n))) for n in counts])  # equation 10
    usual = model(centre[None])
    powers = (np.tensordot(members.T * weights, abs(model(centre + size * members) - usual), axes=1) for size in sizes)
    return _by_largest(np.sum([_by_largest(power) for power in powers], axis=0))  # equation 13


def _by_largest(powers: Values) -> Values:
    largest = powers.max(axis=0)
    return powers / np.where(largest > 0, largest, 1)
