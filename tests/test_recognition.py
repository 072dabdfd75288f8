"""The default episodes. What they share with the rules is in test_activities.py."""

from datetime import timedelta

import polars as pl
import pytest
from homes import analysed, at, bathroom_trip, busy, doing, on_day, plain_days, without

import hearthbeat

DAYS = plain_days(4)


def test_bedtime_and_rising_are_within_minutes():
    markers = on_day(analysed(DAYS).markers, 2)
    for name, truth in (("bedtime", at(1, "22:30")), ("rising", at(2, "07:00"))):
        assert abs(markers[name].replace(tzinfo=None) - truth) <= timedelta(minutes=10)
    assert (markers["meals"], markers["outings"], markers["night_bathroom_trips"]) == (3, 1, 1)


def test_a_day_without_data_is_unknown_and_never_sleep():
    result = analysed(without(plain_days(5), at(1, "22:30"), at(3, "07:00")))
    assert {doing(result, 2, f"{hour:02}:00")[0] for hour in range(24)} == {"unknown"}


def test_no_meal_is_made_up_on_a_day_without_the_kitchen():
    rows = [r for r in DAYS if r[1] != "Kitchen" or r[0].date() != at(2, "00:00").date()]
    result = analysed(rows)
    today = result.episodes.filter(pl.col("start").dt.date() == at(2, "00:00").date())
    assert not {"cook", "eat"} & set(today["activity"])
    assert on_day(result.markers, 2)["meals"] == 0


def test_being_found_by_a_visitor_is_not_coming_home():
    rows = [*without(DAYS, at(2, "13:01"), at(2, "15:31")), (at(2, "15:30"), "Front Door", None)]
    assert doing(analysed(rows), 2, "14:30")[0] == "other"


def test_a_whole_afternoon_without_moving_is_no_nap():
    assert doing(analysed(without(DAYS, at(2, "13:30"), at(2, "20:00"))), 2, "16:00")[0] != "sleep"


def test_a_collapse_at_breakfast_is_still_no_sleep_in_the_next_day_s_frame():
    result = analysed(without(DAYS, at(2, "07:23"), at(2, "20:00")))
    assert {doing(result, 2, clock)[0] for clock in ("09:00", "13:00", "19:00")} == {"other"}


def test_dozing_all_day_is_a_late_rising_and_naps_and_not_one_endless_night():
    trips = [row for hour in (10, 13, 16, 19, 22) for row in bathroom_trip(2, f"{hour}:30")]
    markers = on_day(analysed(without(DAYS, at(2, "04:00"), at(2, "23:00")) + trips).markers, 2)
    assert markers["rising"].hour == 10
    assert markers["nap_minutes"] > 6 * 60


def test_a_stray_firing_in_the_kitchen_does_not_end_the_night():
    assert doing(analysed([*DAYS, (at(2, "00:30"), "Kitchen", None)]), 2, "02:00")[0] == "sleep"


def test_every_night_trip_is_counted_however_brief():
    trips = [row for clock in ("00:20", "01:30", "04:40") for row in bathroom_trip(2, clock)[:2]]
    back = [(at(2, clock), "Bedroom", None) for clock in ("00:21:30", "01:31:30", "04:41:30")]
    assert on_day(analysed(DAYS + trips + back).markers, 2)["night_bathroom_trips"] == 4


def test_sitting_in_a_dining_room_after_cooking_is_eating():
    meal = (at(2, "18:32"), at(2, "19:40"))
    rows = [(t, "Dining room" if meal[0] <= t < meal[1] else s, v) for t, s, v in DAYS]
    assert doing(analysed(rows), 2, "19:30")[0] == "eat"


def test_sensor_names_make_no_difference():
    renamed = [(t, f"binary_sensor.{s.lower().replace(' ', '_')}", v) for t, s, v in DAYS]
    assert analysed(renamed).episodes.equals(analysed(DAYS).episodes)


def test_episodes_do_not_flicker(eventful):
    episodes = hearthbeat.analyze(eventful.events).episodes
    awake = episodes.filter(pl.col("activity").is_in(["eat", "leisure", "other"]))
    assert (awake["end"] - awake["start"] < timedelta(minutes=3)).mean() < 0.005
    assert len(episodes) < 42 * 60


@pytest.mark.parametrize("name", ["hh103", "hh110"])
def test_the_shipped_model_still_suits_the_inputs_that_it_is_given(real_data, name):
    """It was fitted on these homes, so this guards against a mismatch and measures nothing."""
    path = real_data / f"casas-hh/{name}.txt.gz"
    found, truth = (hearthbeat.analyze(path, episodes=e).episodes for e in ("model", "annotations"))
    minutes = pl.datetime_range(found["start"][0], found["end"][-1], "1m", eager=True)
    both = minutes.to_frame("start").join_asof(truth, on="start").join_asof(found, on="start")
    named = both.filter(~pl.col("activity").is_in(["other", "unknown"]))
    right = (pl.col("activity") == pl.col("activity_right")).mean().alias("recall")
    assert named.group_by("activity").agg(right)["recall"].mean() > 0.78


def test_a_night_without_one_movement_in_the_living_room_is_no_sleep():
    result = analysed(without(DAYS, at(1, "19:50"), at(2, "11:31")))
    assert "sleep" not in {doing(result, 2, clock)[0] for clock in ("00:30", "04:00", "09:00")}


def test_without_a_door_an_outing_is_no_nap():
    assert doing(analysed([r for r in DAYS if r[1] != "Front Door"]), 2, "10:45")[0] != "sleep"


def test_an_empty_bedroom_is_no_sleep_where_its_radar_is_the_only_sensor():
    states = (("07:05", "off"), ("22:25", "on"))
    result = analysed([(at(d, t), "Bedroom radar", v) for d in range(4) for t, v in states])
    assert [doing(result, 2, clock)[0] == "sleep" for clock in ("03:00", "15:00")] == [True, False]


def test_a_meal_that_runs_into_the_next_mealtime_is_one_meal():
    rows = without(DAYS, at(2, "12:26"), at(2, "18:31")) + busy(2, "12:30", "15:35", "Lounge", 6)
    rows += busy(2, "15:40", "16:10", "Kitchen") + busy(2, "16:12", "18:30", "Lounge", 6)
    assert on_day(analysed(rows).markers, 2)["meals"] == 2


def test_clocks_that_go_forward_at_the_end_of_the_day():
    rows = [(moment + timedelta(days=80), sensor, value) for moment, sensor, value in plain_days(6)]
    assert analysed(rows, timezone="America/Nuuk").days["status"].to_list() == ["learning"] * 6


def test_lying_under_a_kitchen_radar_is_not_hours_of_cooking():
    radar = [
        (at(d, t), "Kitchen radar", v)
        for d in range(2)
        for t, v in (("12:30", "on"), ("13:01", "off"))
    ]
    rows = without(DAYS, at(2, "12:40"), at(2, "20:00")) + radar
    assert (
        doing(analysed([*rows, (at(2, "12:30"), "Kitchen radar", "on")]), 2, "15:00")[0] == "other"
    )
