"""The search, on made-up signatures and a step of known cause."""

import numpy as np

from diagnostics.compare.courses import Course
from diagnostics.compare.deviations import Deviations
from diagnostics.compare.variation import Variation
from diagnostics.identify.candidates import Candidate
from diagnostics.identify.likelihood import Beside
from diagnostics.identify.selection import Scales
from plants.model import Fault


def candidate(at, *signature):
    fault, count = Fault("degradation", at, "efficiency"), len(signature)
    doubt = np.c_[np.full(count, 0.05), 0.08 * np.eye(count)]
    return Candidate(fault.kind, at, fault, np.array([signature], dtype=float), np.ones(count), doubt, 10, prior=1e-3)


def seen(*values):
    return Deviations([], np.array([values], dtype=float), np.zeros(1, int), Variation(np.eye(1), np.eye(len(values))))


def test_a_fault_claims_little_more_than_the_shift_that_it_explains():
    """Left free, its doubt would cancel a far larger size down to this shift, which is nothing like its own."""
    deviations = seen(0, 30, -30, 30)
    fit = Beside(deviations, []).fit(candidate("wrong", 10, 1, 1, 1), Course(np.ones(1)), 0)
    assert np.linalg.norm(fit.shift) < 2 * np.linalg.norm(deviations.values)


def test_two_causes_that_add_up_to_a_third_give_way_to_it():
    halves, whole = [candidate("a", 1, 0), candidate("b", 0, 1)], candidate("whole", 1, 1)
    scales = Scales(seen(20, 20), [*halves, whole], lambda first, second: 0.0)
    stuck = [Beside(scales.deviations, []).fit(half, Course(np.ones(1)), np.log(half.prior)) for half in halves]
    assert [fit.candidate for fit in scales._simplified(stuck, unnamed=True)] == [whole]
