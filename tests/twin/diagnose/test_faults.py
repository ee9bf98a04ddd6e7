"""With design values, planted faults are named, sized, dated and priced."""

import re

import pandas as pd
import pytest

from plants.loading import parse_plant
from twin import Twin

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ONSET = pd.Timestamp("2024-01-31", tz="UTC")  # day 30
LEAK = "cold_reheat_drain=1.5 kg/s"


@pytest.fixture(scope="module")
def reheat():
    return Twin("reheat")


@pytest.fixture(scope="module")
def simulate(reheat):
    def run(*faults, twin=reheat, **scenario):
        dated = [fault if " from " in fault else f"{fault} from day 30" for fault in faults]
        return twin.simulate(faults=dated, days=42, step_minutes=60, **scenario)

    return run


@pytest.fixture(scope="module")
def leaking(simulate):
    return simulate(LEAK)


@pytest.fixture(scope="module")
def healthy(diagnose, reheat, simulate):
    return diagnose(simulate().export, reheat)


def holds(finding, size):
    low, high = sorted(finding.size_interval)
    return low <= size <= high and high - low < 0.5 * abs(size)


def test_a_leak_is_named_sized_dated_and_priced(diagnose, reheat, leaking):
    (leak,) = diagnose(leaking.export, reheat, price=50, network="mlp").findings
    assert leak.identity == ("leak", "hp_exhaust", "condenser")
    assert leak.path == ["hp_exhaust", "cold_reheat_drain", "condenser"]
    assert leak.probability > 0.8
    assert holds(leak, 1.5)
    assert (leak.flow_kg_s, leak.flow_interval_kg_s, leak.size_unit) == (leak.size, leak.size_interval, "kg/s")
    assert abs(leak.onset - ONSET) < pd.Timedelta(days=1.5)
    assert leak.trend == "steady"
    assert leak.lost_mw == pytest.approx(leaking.truth[0].lost_mw, rel=0.15)
    assert leak.cost_per_day == pytest.approx(leak.lost_mw * 24 * 50)
    assert "cold_reheat_drain" in leak.explanation
    assert "cold_reheat_drain" in leak.next_check


def test_a_boundary_sensor_is_blamed_and_not_all_that_seems_to_move(diagnose, reheat, simulate):
    export = simulate().export
    export.loc[ONSET:, "STEAM_F"] *= 1.03
    (meter,) = diagnose(export, reheat).findings
    assert (meter.identity, meter.size_unit, meter.lost_mw) == (("sensor", "STEAM_F"), "%", 0)
    assert holds(meter, 3)


def test_three_faults_that_begin_together_are_separated(diagnose, reheat, simulate):
    planted = {
        "condenser.heat_transfer=-20%": (("degradation", "condenser"), -20),
        "FEED_T=+3 K": (("sensor", "FEED_T"), 3),
        "hp.efficiency=-3%": (("degradation", "hp"), -3),
    }
    export = simulate(*planted).export
    found = {finding.identity: finding for finding in diagnose(export, reheat).findings}
    assert set(found) == {identity for identity, _ in planted.values()}
    for identity, size in planted.values():
        assert holds(found[identity], size)
        assert abs(found[identity].onset - ONSET) < pd.Timedelta(days=1.5)


def test_a_change_that_no_fault_fits_is_not_forced_into_one(diagnose, reheat, simulate):
    export = simulate().export
    # No heater can do this: its shell pressure falls while its feedwater leaves hotter.
    export.loc[ONSET:, ["HPH_P", "FEED_T", "HPH_DRAIN_T"]] += [-1.0, 3.0, -4.0]
    findings = diagnose(export, reheat).findings
    assert [(finding.identity, finding.size) for finding in findings] == [(("change", "hp_heater"), None)]


def test_an_improvement_is_called_one(diagnose, reheat, simulate):
    (cleaned,) = diagnose(simulate("condenser.heat_transfer=+20%").export, reheat).findings
    assert (cleaned.at, cleaned.improvement) == ("condenser", True)
    assert cleaned.kind != "degradation"
    assert cleaned.lost_mw < 0
    assert "improve" in cleaned.explanation
    assert "leak" not in [cause.kind for cause in cleaned.alternatives]


def test_an_intermittent_line_that_opens_is_no_leak(diagnose, reheat, leaking):
    line = "cold_reheat_drain: {from: hp_exhaust, to: condenser, normally: "
    operated = Twin(parse_plant(reheat.plant.text.replace(line + "closed", line + "intermittent")))
    diagnosis = diagnose(leaking.export, operated)
    assert {finding.kind for finding in diagnosis.findings} <= {"change"}
    assert "cold_reheat_drain, which operators open and close" in str(diagnosis)


def test_nothing_found_says_what_could_have_been_seen(healthy, reheat):
    assert (healthy.verdict, healthy.findings) == ("nothing_found", [])
    closed = {name for name, line in reheat.plant.lines.items() if line.normally == "closed"}
    assert {limit.line for limit in healthy.detection_limits} == closed
    assert all(
        limit.flow_kg_s > 0 and limit.lost_mw > 0 and limit.line in str(healthy) for limit in healthy.detection_limits
    )
    # Nothing but the generator's meter sees what the last stage group does with its steam.
    assert any("LP stage group 2" in pair.first and "POWER" in pair.second for pair in healthy.lookalikes)
    assert healthy.sensor_advice.startswith("No one added")


def test_a_sensor_that_was_taken_away_is_the_one_advised(diagnose, reheat, simulate):
    blind = Twin(parse_plant(re.sub(r".* HP_OUT_T:.*\n", "", reheat.plant.text)))
    advice = diagnose(simulate(twin=blind).export, blind).sensor_advice
    assert advice.startswith("One more temperature sensor, on hp_out,")


def test_a_leak_a_little_over_the_detection_limit_shows(diagnose, healthy, reheat, simulate):
    (limit,) = (limit for limit in healthy.detection_limits if limit.line == "cold_reheat_drain")
    (finding,) = diagnose(simulate(f"cold_reheat_drain={1.5 * limit.flow_kg_s} kg/s").export, reheat).findings
    assert ("leak", "hp_exhaust", "condenser") in [cause.identity for cause in (finding, *finding.alternatives)]


def test_a_twin_unit_shows_a_leak_that_was_always_there(diagnose, reheat, simulate):
    other = simulate(seed=1, start="2022-01-10").export.drop(columns=["DEA_T", "COND_P_B"])
    export = simulate("cold_reheat_drain=5 kg/s from day 0").export
    diagnosis = diagnose(export, reheat, healthy_until=None, reference=other)
    (leak,) = diagnosis.findings
    assert (diagnosis.reference, leak.identity, leak.onset) == ("twin unit", ("leak", "hp_exhaust", "condenser"), None)
    assert leak.flow_kg_s == pytest.approx(5, rel=0.25)


def test_a_gas_turbine_goes_through_the_same_call(diagnose, simulate):
    engine = Twin("turboshaft")
    (finding,) = diagnose(simulate("compressor.efficiency=-3%", twin=engine).export, engine).findings
    assert (finding.identity, finding.parameter) == (("degradation", "compressor"), "efficiency")
    assert holds(finding, -3)
    planted = engine.balance(faults={"compressor.efficiency": "-3%"})
    assert finding.heat_rate_change_percent == pytest.approx(planted.heat_rate_change_percent, rel=0.2)
    assert "raising the heat rate by" in finding.explanation


def test_ask_calls_the_leaking_line_unexpected(reheat, leaking):
    question = "which lines influence the condenser"
    answer = reheat.ask(question, leaking.export, physics=True, healthy_until="2024-01-26", network="none")
    lines = {line.line: line for line in answer.lines}
    assert [name for name, line in lines.items() if line.verdict == "unexpected"] == ["cold_reheat_drain"]
    assert lines["cooling_in"].sensitivity < 0 < lines["turbine_bypass"].sensitivity


def test_duplicate_sensors_that_move_apart_are_both_named(diagnose, reheat, simulate):
    export = simulate().export
    export.loc[ONSET:, ["COND_P_A", "COND_P_B"]] += [8.0, -8.0]
    found = {finding.identity for finding in diagnose(export, reheat).findings}
    assert found == {("sensor", "COND_P_A"), ("sensor", "COND_P_B")}


@pytest.mark.parametrize("share", [-15, 15])
def test_a_change_of_unmetered_cooling_water_is_blamed_on_no_part(diagnose, reheat, simulate, share):
    unmetered = Twin(parse_plant(re.sub(r".*CW_F:.*\n", "", reheat.plant.text)))
    export = simulate(f"river.water_flow={share:+}%", twin=unmetered).export
    (finding,) = diagnose(export, unmetered).findings
    assert (finding.identity, finding.parameter) == (("change", "river"), "water_flow")
    assert holds(finding, share)
    metered = reheat.balance({"CW_F": f"{(1 + share / 100) * reheat.model.rated['CW_F']} kg/s"})
    assert unmetered.balance(faults={"river.water_flow": f"{share}%"}).power_mw == pytest.approx(metered.power_mw)
