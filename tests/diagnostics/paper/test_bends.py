import numpy as np
import pandas as pd
import pytest

from diagnostics.paper.bends import Bends, Curve, find_bend
from sensors.errors import InputError

TIMES = pd.date_range("2024-01-01", periods=6000, freq="15min", tz="UTC")


def curve(shape, seed=0, lowest=600):
    """A backpressure with noise, slow wander, and weather that it follows."""
    rng = np.random.default_rng(seed)
    weather = pd.Series(np.repeat(rng.normal(size=60), 100), TIMES)
    load = pd.Series(rng.uniform(lowest, 1050, len(TIMES)) - 15 * weather, TIMES)
    wander = 0.03 * np.repeat(rng.normal(size=15), 400)
    return Curve(load, shape(load) + 0.3 * weather + wander + 0.05 * rng.normal(size=len(TIMES)), weather)


def straight(load):
    return 3 + 0.004 * load


@pytest.mark.parametrize("knee", [720, 800, 900])
def test_a_planted_change_of_slope_is_found_where_it_is(knee):
    bend = find_bend("p", "kPa", curve(lambda load: straight(load) + 0.006 * np.maximum(load - knee, 0)))
    assert bend.sharp
    assert bend.load == pytest.approx(knee, abs=15)
    assert bend.load_from <= bend.load <= bend.load_to
    assert (bend.slope_below, bend.slope_above) == pytest.approx((0.004, 0.010), rel=0.1)


@pytest.mark.parametrize("shape", [straight, lambda load: (load / 400) ** 2, lambda load: np.exp(load / 500)])
def test_a_smooth_curve_has_no_sharp_one(shape):
    bends = [find_bend("p", "kPa", curve(shape, seed)) for seed in range(4)]
    assert not any(bend.found if shape is straight else bend.sharp for bend in bends)


def test_a_plain_curve_is_said_to_bend_and_a_straight_line_is_not():
    bends = [find_bend("p", "kPa", curve(shape)) for shape in (lambda load: (load / 400) ** 2, straight)]
    bent, unbent = Bends(bends, "MW", "change of slope").summary.splitlines()
    assert "it bends, but at no clear load" in bent
    assert "no change of slope" in unbent


def test_units_with_their_own_loads_and_bias_part_at_the_planted_load():
    def spoiled(load):
        return np.exp(load / 500) + 0.4 + 0.005 * np.maximum(load - 800, 0)

    bend = find_bend("p", "kPa", curve(spoiled), curve(lambda load: np.exp(load / 500), seed=1, lowest=550))
    assert bend.load == pytest.approx(800, abs=15)
    assert bend.at_lowest == pytest.approx(0.4, abs=0.08)


@pytest.mark.parametrize("gain", [1.0, 1.2])
def test_units_that_never_differ_or_always_do_have_no_parting(gain):
    assert not find_bend("p", "kPa", curve(lambda load: gain * straight(load) + 0.4), curve(straight, seed=1)).found


def test_too_little_change_of_load_is_refused():
    with pytest.raises(InputError, match="range of load"):
        find_bend("p", "kPa", curve(straight, lowest=1040))
    one_ramp = pd.Series(np.linspace(600, 1000, len(TIMES)), TIMES)
    with pytest.raises(InputError, match="recur"):
        find_bend("p", "kPa", Curve(one_ramp, straight(one_ramp)))
