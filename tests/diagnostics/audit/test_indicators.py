import pandas as pd
import pytest

from diagnostics.audit.indicators import indicators
from plants.loading import load_plant, parse_plant
from twin import Twin

REHEAT = Twin("reheat")


def at_rated(twin, faults=None, drop=()):
    readings = pd.DataFrame([twin.balance({}, faults or {}).sensors]).drop(columns=list(drop))
    return {(x.at, x.name): x for x in indicators(twin.model, readings)}


def test_they_return_what_the_heat_balance_was_drawn_with():
    found = at_rated(REHEAT)
    drawn = {
        ("LP heater", "terminal difference"): 3.0,
        ("HP heater", "terminal difference"): 1.5,
        ("HP heater", "drain difference"): 7.0,
        ("Condenser", "terminal difference"): 36.16 - 30.31,
        ("Condenser", "cleanliness"): 100,
        ("IP turbine", "section efficiency"): 90,
        ("LP stage group 1", "section efficiency"): 89,
    }
    assert {key: found[key].measured for key in drawn} == pytest.approx(drawn, abs=0.15)
    heat = 120 * (3437.3 - 995.1) + 105.27 * (3538.1 - 3086.1)
    assert found["Reheat unit", "heat rate"].measured == pytest.approx(heat / 147_000 * 3600, rel=1e-3)


def test_planted_faults_show_at_their_size():
    found = at_rated(REHEAT, {"condenser.heat_transfer": "-20 %", "ip.efficiency": "-3 %"})
    assert found["Condenser", "cleanliness"].measured == pytest.approx(80, abs=1)
    section, heat_rate = found["IP turbine", "section efficiency"], found["Reheat unit", "heat rate"]
    assert (section.measured, section.expected) == pytest.approx((87.3, 90), abs=0.2)
    assert heat_rate.measured > 1.005 * heat_rate.expected


def test_wet_steam_and_missing_sensors_give_none():
    assert not [key for key in at_rated(Twin("wwer1000")) if key[1] == "section efficiency"]
    assert ("Condenser", "cleanliness") not in at_rated(REHEAT, drop=["CW_OUT_T"])


def test_a_plant_in_fahrenheit_gets_its_own_units():
    head, sensors = load_plant("reheat").text.split("\nsensors:")
    found = at_rated(Twin(parse_plant(f"{head}\nsensors:{sensors.replace('degC', 'degF')}")))
    difference, heat_rate = found["HP heater", "drain difference"], found["Reheat unit", "heat rate"]
    assert (difference.unit, difference.measured) == ("degF", pytest.approx(12.6, abs=0.3))
    assert (heat_rate.unit, heat_rate.measured) == ("Btu/kWh", pytest.approx(8342 / 1.05506, rel=2e-3))


def test_a_gas_turbine_has_its_heat_rate():
    twin = Twin("single-shaft")
    (heat_rate,) = at_rated(twin).values()
    assert heat_rate.measured == pytest.approx(twin.balance().sensors["G_f"] * 48_000 / 42_000 * 3600)
