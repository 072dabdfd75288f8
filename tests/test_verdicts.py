import re
from datetime import date, timedelta

import polars as pl
import pytest
from homes import analysed, at, bathroom_trip, busy, on_day, plain_days, table, without

import hearthbeat

DAYS = plain_days(24)


def verdict(rows, day=20, **options):
    row = on_day(analysed(rows, **options).days, day)
    return row["status"], row["reasons"]


def test_a_routine_is_learned_and_then_usual():
    days = analysed(DAYS).days
    assert days["status"].to_list() == ["learning"] * 8 + ["usual"] * 16
    assert days["score"].is_null().to_list() == [True] * 8 + [False] * 16
    assert days["provisional"].to_list() == [False] * 8 + [True] * 13 + [False] * 3


def test_getting_up_late():
    rows = without(DAYS, at(20, "04:00"), at(20, "11:45")) + busy(
        20, "11:40", "11:44", "Bedroom", 1
    )
    status, reasons = verdict(rows)
    assert status == "unusual"
    assert re.match(r"Up at 11:4\d; usually 07:0\d\.", reasons)


def test_many_bathroom_trips_in_the_night():
    clocks = ("00:20", "01:05", "02:00", "04:00", "04:50", "05:40")
    status, reasons = verdict(DAYS + [row for clock in clocks for row in bathroom_trip(20, clock)])
    assert status == "unusual"
    assert "7 bathroom trips in the night; usually 1." in reasons


def test_an_unused_kitchen_names_both_explanations():
    rows = [row for row in DAYS if row[1] != "Kitchen" or row[0].date() != at(20, "00:00").date()]
    status, reasons = verdict(rows)
    assert status == "unusual"
    assert "kitchen" in reasons
    assert "sensor may also have failed" in reasons


def test_a_racing_heart_alone_makes_a_day_unusual():
    beats = [
        (time, sensor, str(58 + time.minute % 7 + 35 * (day == 20)))
        for day in range(24)
        for time, sensor, _ in busy(day, "00:00", "06:50", "Heart rate", 5)
    ]
    status, reasons = verdict(DAYS + beats)
    assert status == "unusual"
    assert "Heart rate of 96 a minute in the night; usually 61." in reasons


def test_bedtimes_either_side_of_midnight_are_close():
    late = [(t + timedelta(minutes=80 + 20 * (t.day % 2)), s, v) for t, s, v in DAYS]
    result = analysed(late)
    assert set(result.markers["bedtime"].drop_nulls().dt.hour()) == {23, 0}
    assert set(result.days["status"][14:-1]) == {"usual"}


def test_a_day_without_data_is_never_usual():
    result = analysed(without(DAYS, at(19, "12:00"), at(21, "15:00")))
    assert [on_day(result.days, d)["status"] for d in (19, 20, 21, 22)] == [
        *["no-data"] * 3,
        "usual",
    ]
    assert on_day(result.markers, 20)["meals"] is None
    assert result.episodes.filter(activity="unknown").height == 1


def test_an_export_that_stops_at_noon_is_not_a_still_afternoon():
    result = analysed([row for row in DAYS if row[0] < at(20, "12:00")])
    assert on_day(result.days, 20)["status"] == "no-data"
    assert result.alerts.is_empty()


def test_stillness_while_the_sensors_are_heard_is_unusual():
    beats = [
        (t, s, "90") for d in range(24) for t, s, _ in busy(d, "00:00", "23:00", "Battery", 60)
    ]
    assert verdict(without(DAYS, at(20, "13:30"), at(21, "15:00")) + beats)[0] == "unusual"


def test_light_readings_without_motion_data_are_no_data():
    light = [
        (t, s, str(t.hour * 9))
        for d in range(-5, 1)
        for t, s, _ in busy(d, "00:00", "23:00", "Hall lux", 60)
    ]
    assert set(analysed(light + DAYS).days["status"].head(5)) == {"no-data"}


def test_a_trip_is_away():
    result = analysed(without(DAYS, at(18, "10:01"), at(21, "11:30")))
    assert [on_day(result.days, d)["status"] for d in range(18, 23)] == [*["away"] * 4, "usual"]


@pytest.mark.parametrize("change_day", [date(2026, 3, 29), date(2026, 10, 25)])
def test_a_clock_change_is_nothing_unusual(change_day):
    shift = change_day - at(20, "00:00").date()
    result = analysed([(t + shift, s, v) for t, s, v in DAYS], timezone="Europe/London")
    assert set(result.days["status"][12:]) == {"usual"}
    assert result.alerts.is_empty()
    in_changed_hour = result.hours.filter(date=change_day, hour=1)["bedroom"].item()
    assert in_changed_hour == (None if change_day.month == 3 else 0)


def test_every_flagged_day_has_reasons_and_high_sensitivity_flags_more(eventful):
    normal, high = (
        hearthbeat.analyze(eventful.events, sensitivity=s).days for s in ("normal", "high")
    )
    flagged = pl.col("status").is_in(["unusual", "watch"])
    assert high.filter(flagged)["reasons"].str.contains("; usually ").fill_null(False).all()
    assert set(normal.filter(flagged)["date"]) <= set(high.filter(flagged)["date"])
    least = [days.filter(flagged)["score"].min() for days in (high, normal)]
    unflagged = [days.filter(status="usual")["score"].max() for days in (high, normal)]
    assert unflagged[0] < 3.0 <= least[0]
    assert unflagged[1] < 3.4 <= least[1]


def test_few_ordinary_days_are_called_unusual():
    twins = (hearthbeat.simulate(seed=seed, kit="basic") for seed in range(100, 106))
    days = pl.concat(hearthbeat.analyze(twin.events).days for twin in twins).drop_nulls("score")
    assert (days["status"] == "unusual").mean() < 1 / 20


def test_days_without_movement_are_never_usual_and_never_learned():
    beats = [
        (t, s, "90") for d in range(40) for t, s, _ in busy(d, "00:00", "23:00", "Battery", 60)
    ]
    for fell in (3, 20):
        days = analysed([row for row in DAYS if row[0] < at(fell, "13:00")] + beats).days
        assert set(days["status"][fell + 1 :]) == {"unusual"}


def test_a_home_that_stops_while_others_go_on_is_pointed_out(tmp_path):
    homes = {"a": DAYS, "b": [row for row in DAYS if row[0] < at(21, "13:00")]}
    result = hearthbeat.analyze([table(r).with_columns(home=pl.lit(n)) for n, r in homes.items()])
    result.write(tmp_path)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert [home.home.name for home in result.fallen_silent] == ["b"]
    assert report.index("No movement since 12:58 on Mon 26 January") < report.index(">a</a>")
