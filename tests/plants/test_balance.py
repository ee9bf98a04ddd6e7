import json
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from plants.loading import parse_plant
from sensors.errors import InputError
from twin import Twin
from twin.cli import app

INDUSTRIAL = Path(__file__).parents[2] / "examples/industrial.yaml"
twin_of = cache(Twin)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_wwer1000_lies_inside_the_ranges_of_the_steam_paper():
    result = twin_of("wwer1000").balance()
    tables = {
        "LP2_SUPPLY_P_L": (0.3876, 0.6327),
        "LP2_IN_T_L": (242.4, 250.9),
        "LP2_EXT3_P": (59.77, 86.62),
        "LP2_EXT3_P_V": (56.64, 84.72),
        "LP2_EXT2_P": (-30.89, -2.03),
        "LP2_EXT1_P": (-75.30, -61.83),
        "LP2_SEAL_P": (3.3472, 12.896),
        "LP2_SUCTION_T": (142.2, 148.3),
        "LP2_OUT_T_R": (34.81, 49.55),
        "C2_T": (28.93, 47.02),
        "C2_P": (-96.49, -89.83),
    }
    values = result.to_frame().value
    assert [tag for tag, (low, high) in tables.items() if not low <= values[tag] <= high] == []
    assert result.power_mw == pytest.approx(1086, rel=5e-4)


@pytest.mark.parametrize("plant", ["reheat", "wwer1000"])
def test_the_built_in_heat_balances_raise_no_doubt(plant):
    assert twin_of(plant).check().warnings == []


def test_values_are_read_in_their_own_units_and_gauge_rests_on_the_barometer():
    settings = "--set", "STEAM_P=120 bar(g)", "--set", "BARO=900 hPa", "--set", "STEAM_F=324 t/h"
    result = json.loads(run("balance", "reheat", *settings, "--json"))
    assert result["sensors"]["STEAM_P"] == pytest.approx(120.9e5)
    assert result["lines"]["main_steam"]["flow"] == pytest.approx(90)
    assert result["sensors"]["HP_IN_P"] == pytest.approx(0.75 * 120e5, rel=0.02)  # Stodola's law


def test_a_closed_line_and_its_two_ends_name_the_same_leak():
    twin = twin_of("reheat")
    by_line = twin.balance({}, {"lp_extraction_drain": "3.6 t/h"})
    assert by_line.sensors == twin.balance({}, {"lp_extraction:condenser": "1 kg/s"}).sensors
    assert by_line.lost_mw == pytest.approx(0.982 * (2799.8 - 2405.9) / 1000, rel=0.25)  # the work that 1 kg/s forgoes
    assert "Leak of 1 kg/s from LP extraction to Condenser" in str(by_line)


@pytest.mark.parametrize(
    ("readings", "message"),
    [
        ({"POWER": "100 MW"}, "not a boundary sensor"),
        ({"STEAM_FF": "1 t/h"}, "Did you mean 'STEAM_F'"),
        ({"STEAM_F": "300"}, "STEAM_F: 300 needs a unit"),
        ({"STEAM_F": "-300 t/h"}, "below"),
        ({"STEAM_F": "30000 kg/s"}, "no operating point"),
    ],
)
def test_bad_readings_are_refused(readings, message):
    with pytest.raises(InputError, match=message):
        twin_of("reheat").balance(readings)


def test_a_gas_turbine_matrix_is_percent_per_percent(tmp_path):
    result = json.loads(run("matrix", "turboshaft", "--json", "--out", tmp_path / "matrix.csv"))
    twin = twin_of("turboshaft")
    fouled = twin.balance({}, {"G_c": "-0.1 %"})
    assert result["matrix"]["p_c"]["G_c"] == pytest.approx(
        (fouled.sensors["p_c"] / fouled.healthy["p_c"] - 1) / -0.001, rel=0.01
    )
    assert result["matrix"]["T_t"]["T_t"] == pytest.approx(1)
    assert result["linearisation_error"]["T_t"] < 1e-9 < result["linearisation_error"]["eta_c"] < 0.1
    assert pd.read_csv(tmp_path / "matrix.csv", index_col="variable").G_c["p_c"] == pytest.approx(
        result["matrix"]["p_c"]["G_c"]
    )


def test_a_steam_matrix_states_its_units_and_stays_narrow():
    twin = twin_of("reheat")
    matrix = twin.matrix()
    name = next(name for name, fault in matrix.faults.items() if fault.line == "turbine_bypass")
    assert matrix.to_dict()["units"][name].endswith("per kg/s")
    assert matrix.to_frame()[name]["POWER"] == pytest.approx(-100 * 1.456 / 147, rel=0.05)  # its whole expansion
    assert max(map(len, str(matrix).splitlines())) < 130
    assert all("condenser" in name for name in twin.matrix(only=["Condenser"]).faults)


@pytest.mark.parametrize("name", ["record.csv", "record.parquet"])
def test_a_simulated_file_reads_back(tmp_path, name):
    fault = "eta_c=-3% from day 2"
    result = json.loads(run("simulate", "single-shaft", "-o", tmp_path / name, "--days", 5, "--fault", fault, "--json"))
    twin = twin_of("single-shaft")
    assert result["faults"][0]["onset"] == "2024-01-03T00:00:00+00:00"
    pd.testing.assert_frame_equal(
        twin.read(tmp_path / name).values, twin.read(twin.simulate(days=5, faults=[fault]).export).values
    )


@pytest.mark.parametrize(
    ("plant", "readings", "warning"),
    [
        ("reheat", {"STEAM_F": "140 kg/s"}, "Governing valve would have to raise the pressure"),
        ("reheat", {"STEAM_T": "200 degC"}, "STEAM_T is on the wrong side of saturation, so 327.8 degC is used"),
        ("reheat", {"CW_IN_T": "-10 degC"}, "ice at CW_IN_T"),
        (INDUSTRIAL, {"FT120": "390 klb/h"}, "da_steam would have to carry"),
    ],
)
def test_what_no_real_plant_could_do_is_said(plant, readings, warning):
    assert twin_of(plant).balance().warnings == []
    assert warning in str(twin_of(plant).balance(readings))
    assert warning in str(twin_of(plant).matrix(readings, only="efficiency"))


def test_a_set_tag_that_drives_nothing_is_named():
    spare = "  SPARE_F: {at: hp_inlet, measures: mass_flow, unit: kg/s, boundary: true}\n"
    result = Twin(parse_plant(twin_of("reheat").plant.text + spare)).balance({"SPARE_F": "60 kg/s", "BARO": "1 bar"})
    assert result.power_mw == pytest.approx(twin_of("reheat").balance().power_mw)
    assert [warning.split(".")[0] for warning in result.warnings] == ["Setting SPARE_F changes nothing"]


def opened():
    """The reheat unit, with a source and a sink in place of its boiler, and a way out for steam."""
    text = twin_of("reheat").plant.text.replace("to: boiler,", "to: economizer,")
    nodes = "boiler: {type: source}\n  economizer: {type: sink}\n  sky: {type: sink}"
    return Twin(parse_plant(text.replace("boiler: {type: fired_heater, name: Boiler}", nodes)))


def test_an_open_drawing_that_loses_its_water_is_named():
    assert opened().balance({"STEAM_F": "80 kg/s"}, {"turbine_bypass": "8 kg/s"}).warnings == []
    (warning,) = opened().balance({}, {"steam_header:sky": "8 kg/s"}).warnings
    assert "supplies 120 kg/s of steam, but gets 112 kg/s" in warning


def test_heat_input_is_that_of_the_heat_balance_whether_or_not_the_boiler_is_drawn():
    boiler, reheater = 120 * (3437.3 - 995.0), 105.27 * (3538.1 - 3086.1)  # kW, from the steam tables
    for twin in (twin_of("reheat"), opened()):
        assert twin.balance().heat_input_mw == pytest.approx((boiler + reheater) / 1000, rel=2e-3)


def test_an_engine_that_holds_its_power_pays_in_fuel():
    twin = twin_of("single-shaft")
    worn = twin.balance({}, {"eta_cc": "-2 %"})
    fault = next(fault for fault in twin.model.faults if fault.name == "eta_cc")
    assert "as when healthy" in str(worn)
    assert worn.heat_rate_change_percent == pytest.approx(100 / 0.98 - 100, rel=0.1)
    assert 100 * twin.model.heat_rate_change({fault: -0.02}) == pytest.approx(worn.heat_rate_change_percent)


def test_an_idling_engine_has_no_heat_rate():
    idle = twin_of("single-shaft").balance({"P_gen": "0 MW"}, {"eta_c": "-3 %"})
    assert idle.heat_input_mw > 0
    assert idle.heat_rate_change_percent is None


def test_a_mistyped_setting_is_refused_by_name():
    with pytest.raises(InputError, match="Did you mean 'step_minutes'"):
        twin_of("turboshaft").simulate(step_minute=5)
    with pytest.raises(InputError, match="Did you mean 'repeats'"):
        twin_of("turboshaft").study(repeat=5)
