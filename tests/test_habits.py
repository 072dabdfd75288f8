from datetime import timedelta

import numpy as np
import pytest
from homes import FIRST, analysed, at, labelled, on_day, plain_days, without

import hearthbeat
from hearthbeat.activities.annotations import activity_of
from hearthbeat.activities.episodes import Intervals
from hearthbeat.detectors.broken_habits import BrokenHabits
from hearthbeat.routine.habits.diary import page
from hearthbeat.routine.habits.finding import find_habits
from hearthbeat.routine.habits.sentences import sentence

DAYS = plain_days(30)


def habits(days, live, seed=0):
    """`live` gives a day's rising and its (start, label) pairs, each of which lasts 20 minutes."""
    rng, pages = np.random.default_rng(seed), []
    for number in range(days):
        rising, steps = live(number, rng)
        starts, labels = map(np.array, zip(*sorted(steps), strict=True))
        activities = np.array([activity_of(label) for label in labels])
        own = Intervals(starts, starts + 20, activities, labels.astype(object))
        pages.append(page(FIRST + timedelta(days=number), own, np.nan, rising))
    return [sentence(habit) for habit in find_habits(pages)]


def test_a_step_that_follows_rising_is_tied_to_it_and_listed_once():
    def live(day, rng):
        rising = rng.uniform(300, 600)
        return rising, [(rising + (rng.uniform(31, 39) if day % 12 else 600), "Eat")]

    found = [habit for habit in habits(60, live) if not habit.startswith("Gets up")]
    assert found == ["“Eat” within 40 min of getting up, on 9 days in 10."]


def test_a_weekly_habit():
    def live(day, rng):
        outing = 600.0 if day % 7 == 1 else rng.uniform(420, 1300)
        return np.nan, [(outing, "Leave_Home")]

    assert habits(56, live) == ["Goes out on Tuesday mornings, in 8 weeks of 8."]


@pytest.mark.parametrize(
    ("weekdays", "named"),
    [((0, 1, 2, 3, 4), "weekday"), ((0, 3, 5), "Monday, Thursday and Saturday")],
)
def test_a_habit_of_several_weekdays_is_one_habit(weekdays, named):
    def live(day, _):
        return np.nan, [(600.0, "Leave_Home" if day % 7 in weekdays else "Other")]

    assert habits(56, live) == [f"Goes out on {named} mornings, each of {8 * len(weekdays)} times."]


@pytest.mark.parametrize("seed", range(10))
def test_a_life_led_at_random_has_no_habits(seed):
    def live(day, rng):
        counts = {"Toilet": 9, "Eat": 3, "Relax": 5, "Leave_Home": 1, "Dress": 2, "Phone": 1}
        labels = [label for label, mean in counts.items() for _ in range(rng.poisson(mean))]
        return np.nan, [(rng.uniform(420, 1380), label) for label in labels]

    assert habits(60, live, seed) == []


def test_a_habit_that_was_given_up_is_not_listed():
    assert habits(84, lambda day, _: (np.nan, [(500.0, "Dress" if day < 76 else "Other")])) == []


def test_a_broken_habit_is_the_reason():
    rows = without(DAYS, at(28, "07:05"), at(28, "13:05"))
    day = on_day(analysed(rows, method="habits").days, 28)
    assert day["status"] == "unusual"
    assert "Habit not seen: " in day["reasons"]
    assert on_day(analysed(DAYS, method="habits").days, 28)["score"] == 0


def without_kitchen(first, last):
    return [row for row in DAYS if row[1] != "Kitchen" or not first <= row[0] < last]


def broken(rows, step="meal", **options):
    """The habits of a step that day 28 did not keep."""
    days = [j.day for j in hearthbeat.analyze(labelled(rows), **options).homes[0].judged]
    detector = BrokenHabits()
    for day in days[:27]:
        detector.learn(day)
    return [evidence for evidence in detector.score(days[28]).evidence if evidence.what == step]


def test_a_habit_is_not_broken_while_its_sensor_is_down():
    missed = without_kitchen(at(28, "05:00"), at(28, "17:00"))
    down = [(at(28, "05:00"), "Kitchen", "unavailable")]
    assert len(broken(missed)) == 2
    assert broken(missed + down) == []
    assert broken(without_kitchen(at(27, "00:00"), at(30, "00:00"))) == []


def test_nor_is_it_where_the_fridge_outlives_the_kitchen_s_motion_sensor():
    fridge = [(at(day, "15:00"), "Fridge door", None) for day in range(30)]
    assert broken(without_kitchen(at(27, "00:00"), at(30, "00:00")) + fridge) == []


def test_a_labelled_habit_that_names_no_room_waits_for_every_main_room():
    missed = without_kitchen(at(28, "05:00"), at(28, "12:00"))
    down = [(at(28, "05:00"), "Kitchen", "unavailable")]
    assert broken(missed, "label:morning_meds", episodes="annotations")
    assert not broken(missed + down, "label:morning_meds", episodes="annotations")


def test_a_night_that_never_happened_breaks_its_habits():
    rows = without(DAYS, at(27, "18:31"), at(28, "11:31"))
    assert broken(rows, "bedtime")
    assert broken(rows, "rising")


def test_habits_are_in_the_tables_and_the_report(tmp_path):
    result = analysed(DAYS)
    result.write(tmp_path)
    assert any(habit.startswith("Goes out") for habit in result.habits["habit"])
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(habit in report for habit in result.habits["habit"] if "'" not in habit)
    assert (tmp_path / "habits.csv").read_text().startswith("home,habit,kept,days,chance\n")


def test_a_label_stays_text_in_the_report(tmp_path):
    events = labelled(DAYS)
    events = events.with_columns(events["label"].replace("Morning_Meds", "<img src=x>"))
    hearthbeat.analyze(events, episodes="annotations").write(tmp_path)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;img src=x&gt;" in report
    assert "<img" not in report
