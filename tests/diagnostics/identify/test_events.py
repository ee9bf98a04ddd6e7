from types import SimpleNamespace

import numpy as np
import pytest

from diagnostics.compare.variation import Variation
from diagnostics.identify.events import cancels


def cause(at, *shift):
    return SimpleNamespace(candidate=SimpleNamespace(identity=at), shift=np.tile(shift, (4, 1)))


@pytest.mark.parametrize(("shift", "expected"), [((-9, 2), True), ((9, 2), False), ((0, 9), False), ((-2, 0), False)])
def test_two_causes_cancel_if_little_of_their_sum_is_left(shift, expected):
    inquiry = SimpleNamespace(variation=Variation(np.eye(4), np.eye(2)))
    assert cancels(inquiry, cause("compressor", *shift), cause("meter", 10, 0)) == expected
