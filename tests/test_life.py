"""Visits, cases, and what a carer declares. None of them may hide a person in trouble."""

from datetime import timedelta

import polars as pl
import pytest
from homes import FIRST, analysed, at, bathroom_trip, busy, on_day, plain_days, without

import hearthbeat

DAYS = plain_days(28)


def day(number):
    return FIRST + timedelta(days=number)


def statuses(result, first, last):
    return [on_day(result.days, n)["status"] for n in range(first, last + 1)]


def alerts(result, kind):
    return result.alerts.filter(kind=kind)["time"].dt.replace_time_zone(None).to_list()


def roaming(number, first, last):
    """Two other rooms fire in every minute, 20 seconds apart."""
    kitchen = busy(number, first, last, "Kitchen", 1)
    return kitchen + [(time + timedelta(seconds=20), "Bedroom", None) for time, *_ in kitchen]


def door(number, *clocks):
    return [(at(number, clock), "Front Door", None) for clock in clocks]


def night_trips(number):
    clocks = ("00:20", "01:05", "02:00", "04:00", "04:50", "05:40")
    return [row for clock in clocks for row in bathroom_trip(number, clock)]


def without_kitchen(rows, first, last):
    return [r for r in rows if r[1] != "Kitchen" or not day(first) <= r[0].date() <= day(last)]


def on_the_floor(rows, first, last):
    """One sensor still fires every two hours, so there is no long silence."""
    stirs = [r for n in range(first, last + 1) for r in busy(n, "00:30", "23:00", "Bathroom", 120)]
    return without(rows, at(first, "00:00"), at(last + 1, "00:00")) + stirs


@pytest.fixture
def with_plans(write):
    return lambda rows, text: analysed(rows, home=write(text, "home.toml"))


def test_a_day_that_is_unusual_only_through_a_visit_says_so():
    rows = DAYS + roaming(24, "14:01", "16:59") + door(24, "14:00", "17:00")
    result = analysed(rows)
    assert statuses(result, 24, 24) == ["watch"]
    assert "a visit (14:00–17:00)" in on_day(result.days, 24)["reasons"]
    assert result.alerts.is_empty()


@pytest.mark.parametrize(
    "doors", [(), ("14:00",), ("14:30", "15:00", "15:30", "16:00", "16:30"), ("08:30", "21:00")]
)
def test_pacing_is_no_visit_even_if_the_door_is_tried(doors):
    result = analysed(DAYS + roaming(24, "14:01", "16:59") + door(24, *doors))
    assert statuses(result, 24, 24) == ["unusual"]


def test_neither_is_company_in_the_night():
    result = analysed(DAYS + roaming(24, "01:01", "02:29") + door(24, "01:00", "02:30"))
    assert statuses(result, 24, 24) == ["unusual"]


def test_a_visit_does_not_excuse_a_bad_night():
    rows = DAYS + roaming(24, "14:01", "16:59") + door(24, "14:00", "17:00") + night_trips(24)
    assert statuses(analysed(rows), 24, 24) == ["unusual"]


VISITS = '[[visits]]\ndays = "Thursdays"\nfrom = "2pm"\nto = "17:00"'


def test_a_declared_visit_is_usual_on_its_weekday_if_somebody_came_in(with_plans):
    busy_days = [row for n in (17, 24, 26) for row in roaming(n, "14:01", "16:59")]
    result = with_plans(DAYS + busy_days + door(24, "14:00") + door(26, "14:00"), VISITS)
    assert [day(n).strftime("%a") for n in (17, 24, 26)] == ["Thu", "Thu", "Sat"]
    assert [statuses(result, n, n)[0] for n in (17, 24, 26)] == ["unusual", "usual", "unusual"]


def test_a_declared_visit_does_not_excuse_hours_in_the_bathroom(with_plans):
    rows = without(DAYS, at(24, "14:00"), at(24, "18:00")) + door(24, "13:40")
    result = with_plans(rows + busy(24, "14:00", "17:58", "Bathroom", 4), VISITS)
    assert statuses(result, 24, 24) != ["usual"]
    assert "bathroom" in on_day(result.days, 24)["reasons"]


def test_a_run_of_unusual_days_is_one_case_and_is_not_learned_meanwhile():
    result = analysed(without_kitchen(DAYS, 22, 26))
    assert statuses(result, 22, 27) == ["unusual"] * 5 + ["usual"]
    assert result.days["case_began"].drop_nulls().to_list() == [day(22)] * 5
    assert alerts(result, "unusual-day") == [at(23, "06:00")]


def test_another_kind_of_trouble_is_another_case():
    result = analysed(without_kitchen(DAYS, 22, 23) + night_trips(24))
    assert alerts(result, "unusual-day") == [at(23, "06:00"), at(25, "06:00")]


def test_a_lasting_change_is_learned_in_the_end():
    glances = [(at(number, "16:03"), "Kitchen", None) for number in range(25, 60)]
    result = analysed(without_kitchen(plain_days(60), 25, 59) + glances)
    assert set(statuses(result, 52, 58)) == {"usual"}


@pytest.mark.parametrize(
    "plans",
    [
        "",
        f"new_normal = {day(23)}",
        f"[[expected]]\nfrom = {day(20)}\nto = {day(27)}",
        f"[[away]]\nfrom = {day(24)}\nto = {day(27)}",
    ],
)
def test_next_to_no_movement_alerts_through_any_plan_and_any_open_case(with_plans, plans):
    result = with_plans(on_the_floor(without_kitchen(DAYS, 23, 23), 24, 26), plans)
    assert statuses(result, 24, 26) == ["unusual"] * 3
    assert alerts(result, "unusual-day")[-1] == at(25, "06:00")
    assert "Next to no movement" in result.alerts["message"][-1]


def test_an_expected_period_is_at_most_watch_and_is_not_learned(with_plans):
    rows = without_kitchen(plain_days(40), 15, 36)
    result = with_plans(rows, f"[[expected]]\nfrom = {day(15)}\nto = {day(35)}")
    assert statuses(result, 15, 36) == ["watch"] * 21 + ["unusual"]
    assert "marked as expected" in on_day(result.days, 15)["reasons"]
    assert alerts(result, "unusual-day") == [at(37, "06:00")]


def test_a_new_normal_is_learned_afresh(with_plans):
    result = with_plans(without_kitchen(DAYS, 15, 27), f"new_normal = [{day(15)}]")
    assert statuses(result, 14, 26) == ["usual"] + ["learning"] * 8 + ["usual"] * 4


AWAY = f"[[away]]\nfrom = {day(18)}\nto = {day(22)}"


def test_a_declared_absence_is_quiet_until_it_is_overdue(with_plans):
    on_time, late = (without(DAYS, at(18, "10:01"), at(n, "11:30")) for n in (22, 24))
    result = with_plans(on_time, AWAY)
    assert statuses(result, 18, 23) == ["away"] * 5 + ["usual"]
    assert result.alerts.is_empty()
    assert alerts(with_plans(late, AWAY), "not-back") == [at(23, "00:00")]


def test_an_early_return_ends_a_declared_absence(with_plans):
    rows = without(DAYS, at(18, "10:01"), at(19, "11:30"))
    result = with_plans(without(rows, at(21, "10:01"), at(25, "11:30")), AWAY)
    assert statuses(result, 20, 20) == ["usual"]
    assert alerts(result, "not-back")[0].date() == day(21)


def test_plans_are_for_the_home_that_they_name(write):
    settings = write(f"[[homes.b.away]]\nfrom = {day(2)}\nto = {day(3)}", "home.toml")
    events = pl.DataFrame({"home": ["a", "b"], "time": at(0, "09:00"), "sensor": "Kitchen"})
    homes = [recording.home for recording in hearthbeat.read(events, home=settings).recordings]
    assert [home.plans.is_away(day(2)) for home in homes] == [False, True]


def plans_of(write, text):
    events = write("time,sensor\n2026-01-05 09:00,Kitchen\n")
    return hearthbeat.read(events, home=write(text, "home.toml")).recordings[0].home.plans


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        (
            "[[away]]\nfrom=2026-02-01\nto=2026-02-03",
            '[Away]\nFrom="2026/2/1"\nTo=2026-02-03T12:00:00',
        ),
        ("new_normal=[2026-02-01]", '"New normal"="2026-02-01"'),
        (
            '[[visits]]\ndays="weekdays"\nfrom="09:00"\nto="13:30"',
            '[visits]\ndays="Mon-Wed, thurs, Friday"\nfrom="9am"\nto="1.30 PM"',
        ),
    ],
)
def test_plans_as_people_type_them(write, clean, typed):
    assert plans_of(write, typed) == plans_of(write, clean)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("[[away]]\nfrom=2026-02-01", "away.1.to: this must be given"),
        ("[[away]]\nfrom=2026-02-03\nto=2026-02-01", "ends before it starts"),
        ('new_normal="01/02/2026"', "year-month-day"),
        ('[sensors.Kitchen]\nnew_normal="2026-02-01"', "above the first"),
        ('[[visits]]\ndays="t"\nfrom="09:00"\nto="10:00"', "'t' is not a day"),
        ("[[visits]]\nfrom=9\nto=10", "a time in quotes"),
    ],
)
def test_plans_that_cannot_be_used_say_why(write, text, why):
    with pytest.raises(hearthbeat.InputError, match=why):
        plans_of(write, text)
