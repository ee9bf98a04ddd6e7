from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from plants.model import POWER, Fault
from plants.simulation import Planted
from plants.usual import noise_of
from sensors.errors import InputError
from twin import Twin

PERFECT = {"noise": 0, "bias": 0, "wander": 0, "spikes": 0, "gaps": 0, "as_built": 0, "outage_days": 0}
WORK = 0.982 * (3437.3 - 3086.1 + 3538.1 - 2405.9) / 1000  # MW that 1 kg/s gives from the boiler to the condenser
twin_of = cache(Twin)


@cache
def perfect(plant):
    return record(plant, **PERFECT)[0]


def record(plant, **scenario):
    twin = twin_of(plant)
    simulation = twin.simulate(**{"days": 30, "step_minutes": 120} | scenario)
    return twin.read(simulation.export).values, simulation


@pytest.mark.parametrize("plant", ["reheat", "wwer1000", "turboshaft", "single-shaft"])
def test_a_perfect_record_reads_back_as_the_model_predicts(plant):
    model = twin_of(plant).model
    values = perfect(plant)[::5]
    assert list(values) == list(model.plant.sensors)
    expected = model.predict(values)
    np.testing.assert_allclose(values[list(model.outputs)], expected[list(model.outputs)], rtol=1.5e-3)
    share = expected[POWER] / model.predict(pd.DataFrame(index=[0]))[POWER][0]
    assert share.min() < 0.85 < 0.95 < share.max()


def test_interpolation_is_within_the_noise_and_knows_its_error():
    scenario = PERFECT | {"step_minutes": 15, "faults": ["lp_extraction_drain=2 kg/s over 3 days"]}
    quick, simulation = record("reheat", **scenario)
    exact, solved = record("reheat", exact=True, **scenario)
    assert solved.interpolation_error == 0 < simulation.interpolation_error < 0.5
    assert ((quick / exact - 1).std() < 3e-4).all()


@pytest.mark.parametrize("lowest", [0.65, 0.4])
def test_a_large_offtake_is_simulated_within_the_noise(lowest):
    plant = Path(__file__).parents[2] / "examples/industrial.yaml"
    scenario = PERFECT | {"days": 60, "step_minutes": 15, "load": (lowest, 1)}
    quick, exact = (record(plant, exact=exact, **scenario)[0] for exact in (False, True))
    noise = [noise_of(twin_of(plant).plant.sensors[tag].measures, exact[tag].max()) for tag in exact]
    assert (((quick - exact) ** 2).mean() ** 0.5 / noise).max() < 0.6


def test_a_load_that_the_governor_could_not_pass_is_noted():
    assert record("reheat")[1].notes == []
    assert "Governing valve would have to raise" in str(record("reheat", load=(0.8, 1.15))[1])


def test_a_seed_gives_one_record_and_two_units_can_share_a_site():
    first, again = (record("single-shaft", seed=3)[0] for _ in range(2))
    sister, stranger = record("single-shaft", seed=4, site_seed=3)[0], record("single-shaft", seed=4)[0]
    pd.testing.assert_frame_equal(first, again)
    assert 0 < (first - sister).P_gen.abs().median() < 0.3e6 < (first - stranger).P_gen.abs().median()
    assert (first - sister).T_amb.abs().median() < 1.5 < (first - stranger).T_amb.abs().median()


def test_a_leak_sets_in_at_its_onset_grows_and_costs_what_the_truth_says():
    steady = PERFECT | {"load": (1.0, 1.0)}
    healthy, _ = record("reheat", **steady)
    leaking, simulation = record("reheat", faults=["turbine_bypass=1.2 kg/s from 2024-01-11 over 10 days"], **steady)
    lost = (healthy - leaking).POWER / 1e6
    (truth,) = simulation.truth
    assert (
        truth.to_dict().items() >= {"kind": "leak", "from": "steam_header", "to": "condenser", "flow_kg_s": 1.2}.items()
    )
    assert truth.onset == pd.Timestamp("2024-01-11", tz="UTC")
    assert truth.lost_mw == pytest.approx(1.2 * WORK, rel=0.05)
    assert lost[:"2024-01-10"].abs().max() < 0.02
    assert lost["2024-01-16 00:00"] == pytest.approx(truth.lost_mw / 2, rel=0.05)
    assert lost["2024-01-22":].mean() == pytest.approx(truth.lost_mw, rel=0.03)


def test_a_barometer_that_reads_high_lifts_every_gauge_pressure_and_nothing_else():
    healthy = perfect("reheat")
    faulty, _ = record(
        "reheat", faults=["BARO=+2 kPa from day 0", Planted(Fault("sensor", "FEED_F", "gain"), 0.05, 0)], **PERFECT
    )
    change = (faulty - healthy).mean()
    assert change[["BARO", "DEA_P", "COND_P_A", "POWER"]].tolist() == pytest.approx([2000, 2000, 0, 0], abs=5)
    assert (faulty / healthy).FEED_F.mean() == pytest.approx(1.05, abs=1e-3)


def test_a_connection_follows_its_tag_and_leaves_the_mean():
    healthy = perfect("wwer1000")
    planted, simulation = record(
        "wwer1000", faults=["condenser3.heat_transfer=5% from day 10 following LP1_SEAL_P"], **PERFECT
    )
    change = (planted - healthy).C3_P
    assert simulation.truth[0].to_dict()["kind"] == "connection"
    assert change[:"2024-01-10"].abs().max() < 2
    assert change["2024-01-11":].corr(planted.LP1_SEAL_P) < -0.9
    assert abs(change.mean()) < 0.25 * change.std()


def test_connected_hotwells_stand_like_a_u_tube():
    values, _ = record("wwer1000", faults=["condenser3.heat_transfer=-40% from day 0"], **PERFECT)
    head = (values.C1_LEVEL - values.C3_LEVEL) * 9.81 * 1000
    assert head.min() > 200
    np.testing.assert_allclose(head, values.C3_P - values.C1_P, rtol=0.03)


def test_sensor_errors_scale_with_their_levels():
    def reading(**levels):
        return twin_of("single-shaft").simulate(**PERFECT | {"days": 300, "step_minutes": 120} | levels).export.T_c

    truth = reading()

    def error(**levels):
        return reading(**levels) - truth

    noise = error(noise=1)
    assert noise.std() == pytest.approx(0.22, rel=0.15)
    assert abs(noise.autocorr()) < 0.1 < 0.95 < error(wander=5).autocorr()
    assert error(wander=5).std() == pytest.approx(5 * error(wander=1).std(), rel=0.05)
    assert error(bias=1).std() < 0.01 < abs(error(bias=1).mean())
    assert 0 < (error(spikes=10).abs() > 5).mean() < 0.01
    assert 0 < error(gaps=10).isna().mean() < 0.05
    assert abs(error(as_built=1).mean()) > 0.05


def test_the_plant_stands_still_in_its_outage_and_summer_is_warm():
    values, simulation = record("single-shaft", days=365, outage_days=4, spikes=0)
    start, end = simulation.outage
    stopped = (values.index >= start) & (values.index < end)
    assert end - start == pd.Timedelta(days=4)
    assert values.P_gen[stopped].abs().max() < 1e6 < 25e6 < values.P_gen[~stopped].min()
    assert values.T_amb["2024-07"].mean() > values.T_amb["2024-01"].mean() + 10


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"faults": ["lp_extraction:condensor=1 kg/s"]}, "Did you mean 'condenser'"),
        ({"faults": ["condenser:hp_exhaust=1 kg/s"]}, "no lower"),
        ({"faults": ["condenser=-5%"]}, "condenser.heat_transfer"),
        ({"faults": ["condenser.heat_transfer=-0.2"]}, "in percent"),
        ({"faults": ["turbine_bypass=4"]}, "needs a unit"),
        ({"faults": ["turbine_bypass=-4 kg/s"]}, "negative"),
        ({"faults": ["turbine_bypass=1 kg/s from 2030-01-01"]}, "outside the record"),
        ({"faults": ["turbine_bypass=1 kg/s over a week"]}, "in days"),
        ({"faults": ["turbine_bypass=1 kg/s above 75"]}, "share of rated load"),
        ({"faults": ["turbine_bypass=1 kg/s following CW_F"]}, "cannot follow"),
        ({"faults": ["turbine_bypass=500 kg/s"]}, "no operating point"),
        ({"faults": ["FEED_T=2 bar"]}, "not a unit of temperature"),
        ({"days": 30_000, "step_minutes": 1}, "limit"),
        ({"days": float("nan")}, "two steps"),
        ({"load": (65, 100)}, "share of rated"),
        ({"noise": -1}, "zero or more"),
    ],
)
def test_bad_scenarios_are_refused(scenario, message):
    with pytest.raises(InputError, match=message):
        record("reheat", **scenario)
