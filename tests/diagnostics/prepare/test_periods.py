from datetime import date

import numpy as np
import pandas as pd
import pytest

from diagnostics.prepare.periods import parse_periods, under_test, within
from sensors.errors import InputError


def utc(text):
    return pd.Timestamp(text, tz="UTC")


@pytest.mark.parametrize(
    ("until", "spans", "expected"),
    [
        ("2024-07-01", [], [(None, utc("2024-06-30 22:00"))]),
        (date(2024, 1, 5), [], [(None, utc("2024-01-04 23:00"))]),
        ("2024-07-01T06:00Z", [], [(None, utc("2024-07-01 06:00"))]),
        (None, "2024-01-02 .. 2024-07-01", [(utc("2024-01-01 23:00"), utc("2024-06-30 22:00"))]),
        (None, ["..2024-01-02", "2024-02-02.."], [(None, utc("2024-01-01 23:00")), (utc("2024-02-01 23:00"), None)]),
        (None, [(date(2024, 1, 2), utc("2024-01-09"))], [(utc("2024-01-01 23:00"), utc("2024-01-09"))]),
        (None, ["02.01.2024..09.01.2024"], [(utc("2024-01-01 23:00"), utc("2024-01-08 23:00"))]),
        (None, [], []),
    ],
)
def test_dates_are_in_the_plants_zone_unless_they_name_one(until, spans, expected):
    assert parse_periods(until, spans, "Europe/Prague") == expected


@pytest.mark.parametrize(
    ("span", "cause"),
    [
        ("2024-01-02", "FROM..TO"),
        ("..", "FROM..TO"),
        ("2024-01-02..2024-01-03..2024-01-04", "FROM..TO"),
        ("2024-02-01..2024-01-01", "ends before it starts"),
        ("spring..2024-06-01", "'spring' is not a date"),
    ],
)
def test_a_bad_period_is_refused_with_its_cause(span, cause):
    with pytest.raises(InputError, match=cause):
        parse_periods(None, [span], "UTC")


def test_a_period_holds_its_start_and_not_its_end():
    days = pd.date_range("2024-01-01", periods=8, tz="UTC")
    periods = parse_periods("2024-01-02", ["2024-01-04..2024-01-06", "2024-01-08.."], "UTC")
    assert days[within(days, periods)].day.tolist() == [1, 4, 5, 8]
    assert not within(days, []).any()


@pytest.mark.parametrize(
    ("healthy", "tested"), [("HH..", "..TT"), (".H.H..", "....TT"), ("..HH", "TT.."), ("..", "TT")]
)
def test_what_follows_the_healthy_time_is_tested_or_else_what_came_before(healthy, tested):
    assert under_test(np.array(list(healthy)) == "H").tolist() == [row == "T" for row in tested]
