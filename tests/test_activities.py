from functools import partial

import homes
import polars as pl
import pytest
from homes import at, busy, doing, on_day, plain_days, without

import hearthbeat

DAYS = plain_days(4)
by_rules = partial(homes.analysed, episodes="rules")


@pytest.fixture(params=["model", "rules"])
def analysed(request):
    return partial(homes.analysed, episodes=request.param)


def test_a_home_with_motion_and_doors_alone(analysed):
    result = analysed(DAYS)
    clocks = ("02:00", "03:02", "07:10", "07:30", "07:55", "09:00", "10:30", "23:00")
    assert [doing(result, 1, clock)[0] for clock in clocks] == [
        "sleep", "bathroom", "bathroom", "cook", "eat", "leisure", "away", "sleep",
    ]  # fmt: skip


def test_markers_of_a_plain_day():
    markers = on_day(by_rules(DAYS).markers, 1)
    times = {name: markers[name].replace(tzinfo=None) for name in ("bedtime", "rising", "lunch")}
    assert times == {"bedtime": at(0, "22:30"), "rising": at(1, "07:00"), "lunch": at(1, "12:30")}
    expected = {
        "sleep_minutes": 507, "night_bathroom_trips": 1, "naps": 0, "meals": 3, "outings": 1,
        "outing_minutes": 90, "bathroom_visits": 3, "night_heart_rate": None,
    }  # fmt: skip
    assert {name: markers[name] for name in expected} == expected


def test_a_marker_whose_room_has_no_sensor_is_missing_and_not_zero(analysed):
    markers = on_day(
        analysed([r for r in DAYS if r[1] not in ("Bathroom", "Front Door")]).markers, 1
    )
    assert (markers["night_bathroom_trips"], markers["outings"]) == (None, None)


def test_hourly_counts_by_zone(analysed):
    hours = analysed(DAYS).hours
    assert hours.filter(hour=7).select("bedroom", "bathroom", "kitchen", "hall").row(1) == (
        5,
        8,
        16,
        None,
    )
    assert hours["bedroom"].head(5).to_list() == [None, None, None, 2, 0]


def test_a_stray_firing_does_not_end_an_outing_but_walking_about_does(analysed):
    stray = [(at(1, "10:45"), "Lounge", None)]
    assert doing(analysed(DAYS + stray), 1, "11:00")[0] == "away"
    assert (
        doing(analysed([*DAYS, *stray, (at(1, "10:46"), "Kitchen", None)]), 1, "11:00")[0] != "away"
    )


@pytest.mark.parametrize("fell", ["11:32", "11:40", "13:30"])
def test_a_fall_after_coming_home_is_not_a_new_outing(analysed, fell):
    assert doing(analysed(without(DAYS, at(1, fell), at(3, "07:00"))), 1, "18:00")[0] == "unknown"


def test_vital_signs_rule_an_outing_out(analysed):
    beats = [
        (t, s, str(60 + t.minute % 7)) for t, s, _ in busy(1, "10:00", "11:30", "Heart rate", 5)
    ]
    assert doing(analysed(DAYS + beats), 1, "11:00")[0] != "away"


def test_a_night_between_two_visits_of_a_carer_is_not_an_outing(analysed):
    carer = [(at(1, "22:35"), "Front Door", None), (at(2, "06:55"), "Front Door", None)]
    assert doing(analysed(DAYS + carer), 2, "01:00")[0] == "sleep"


def test_stirring_for_under_twenty_minutes_does_not_split_a_sleep():
    assert doing(by_rules(DAYS + busy(1, "01:00", "01:15", "Bedroom", 1)), 1, "01:10")[0] == "sleep"
    assert doing(by_rules(DAYS + busy(1, "01:00", "01:25", "Bedroom", 1)), 1, "01:10")[0] == "other"


def test_sleep_starts_when_the_light_goes_out_and_dawn_does_not_end_it(analysed):
    light = [("05:00", "120"), ("12:00", "900"), ("20:00", "90"), ("23:20", "0")]
    result = analysed(DAYS + [(at(d, t), "Bedroom lux", lux) for d in range(4) for t, lux in light])
    asleep = [doing(result, 2, t)[0] == "sleep" for t in ("23:00", "23:30", "06:30")]
    assert asleep == [False, True, True]


def test_vitals_tell_the_bedroom_from_the_living_room(analysed):
    rows = without(DAYS, at(1, "22:10"), at(2, "02:59"))
    assert doing(analysed(rows), 2, "01:00") == ("sleep", "living")
    beats = busy(1, "22:12", "23:59", "Heart rate") + busy(2, "00:00", "02:58", "Heart rate")
    rows += [(time, sensor, str(60 + time.minute % 7)) for time, sensor, _ in beats]
    assert doing(analysed(rows), 2, "01:00") == ("sleep", "bedroom")


def test_lying_still_in_the_kitchen_since_lunch_is_neither_cooking_nor_sleep(analysed):
    result = analysed(without(DAYS, at(1, "13:01"), at(2, "03:00")))
    assert {doing(result, 1, clock)[0] for clock in ("14:00", "23:30")} == {"other"}


def test_annotations_can_be_the_episodes(write):
    labels = [
        ("07:00", "Meal_Preparation begin"),
        ("07:10", "Eating begin"),
        ("07:20", "Eating end"),
        ("07:30", "Meal_Preparation end"),
        ("08:00", "Leave_Home begin"),
        ("08:01", "Leave_Home end"),
        ("09:00", "Enter_Home begin"),
        ("09:01", "Enter_Home end"),
        ("09:30", "Relax"),
        ("10:00", ""),
    ]
    path = write("".join(f"2026-01-05 {t}:00 M001 ON {label}\n" for t, label in labels), "a.txt")
    result = hearthbeat.analyze(path, episodes="annotations")
    clocks = ("07:05", "07:15", "07:25", "07:45", "08:30", "09:45")
    assert [doing(result, 0, clock) for clock in clocks] == [
        ("cook", "Meal_Preparation"), ("eat", "Eating"), ("cook", "Meal_Preparation"),
        ("other", None), ("away", "Leave_Home"), ("leisure", "Relax"),
    ]  # fmt: skip
    with pytest.raises(hearthbeat.InputError, match="no activity labels"):
        homes.analysed(DAYS, episodes="annotations")


def test_episodes_join_up_without_overlap(eventful):
    episodes = hearthbeat.analyze(eventful.events).episodes
    assert (episodes["start"][1:] == episodes["end"][:-1]).all()
    assert (episodes["start"] < episodes["end"]).all()


@pytest.mark.parametrize("kit", ["full", "basic"])
def test_sleep_and_outings_match_what_the_simulated_person_did(kit):
    twin = hearthbeat.simulate(days=14, seed=5, kit=kit)
    found = hearthbeat.analyze(twin.events).episodes
    minutes = pl.DataFrame(
        {"start": pl.datetime_range(found["start"][0], found["end"][-1], "1m", eager=True)}
    )
    truth = twin.truth.cast({"start": found["start"].dtype})
    both = minutes.join_asof(truth, on="start").join_asof(found, on="start", suffix="_found")
    for activity in ("sleep", "away"):
        did, said = both["activity"] == activity, both["activity_found"] == activity
        assert (did & said).sum() / (did | said).sum() > 0.85
