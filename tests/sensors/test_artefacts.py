import numpy as np
import pandas as pd
import pytest

from sensors import artefacts


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("decimals", [0, 6])
def test_spikes_are_all_the_readings_far_from_the_moving_median(monkeypatch, seed, decimals):
    monkeypatch.setattr(artefacts, "NEARBY", ())
    rng = np.random.default_rng(seed)
    x = np.round(100 + np.convolve(rng.standard_cauchy(2000), np.ones(1 + seed % 3), "same"), decimals)
    x[[0, -1]] += 200
    median = pd.Series(np.pad(x, 3, "reflect")).rolling(7).median().to_numpy()[6:]
    expected = np.flatnonzero(np.abs(x - median) > 1.5 * artefacts.usual_step(x) + 1e-6)
    assert len(expected) > 20
    assert artefacts.find_spikes(x, 1.5).tolist() == expected.tolist()
