import re
from datetime import timedelta

import numpy as np
import pytest
from homes import FIRST, analysed, at, bathroom_trip, plain_day, plain_days, without

from hearthbeat.routine.drift import DriftWatch
from hearthbeat.routine.watched import WATCHED
from hearthbeat.verdict.slow_change import describe_drift

NAMES = [figure.name for figure in WATCHED]
LEVELS = {"movement": 300, "night_trips": 1, "night_breathing_rate": 14, "night_heart_rate": 60}


def drifts(days, seed=0, **courses):
    """Each course lists days and the figure's level on them, with straight lines between."""
    rng, watch, found = np.random.default_rng(seed), DriftWatch(), []
    for number in range(days):
        figures = np.full(len(NAMES), np.nan)
        for name, level in LEVELS.items():
            level = np.interp(number, *zip(*courses.get(name, [(0, level)]), strict=True))
            noise = 0.12 if name == "movement" else 0.02
            seen = (
                rng.binomial(8, level / 8)
                if name == "night_trips"
                else rng.normal(1, noise) * level
            )
            figures[NAMES.index(name)] = seen
        found += watch.learn(FIRST + timedelta(days=number), figures)
    return found


def told(found):
    return [(drift.figure.name, drift.sign) for drift in found]


@pytest.mark.parametrize("seed", range(3))
def test_a_ramp_is_one_alert_by_its_end_with_its_start(seed):
    found = [
        d for d in drifts(200, seed, movement=[(60, 300), (88, 210)]) if d.figure.name == "movement"
    ]
    assert told(found) == [("movement", -1)]
    assert 60 < (found[0].noticed - FIRST).days <= 90
    assert 50 <= (found[0].since - FIRST).days <= 80


def test_steady_years_raise_few_alerts():
    assert sum(len(drifts(365, seed)) for seed in range(3)) <= 3


def test_a_decline_too_slow_for_the_rolling_reference_is_found_by_the_frozen_one():
    assert ("movement", -1) in told(drifts(500, movement=[(30, 300), (500, 215)]))


def test_a_few_bad_days_are_seldom_a_drift():
    course = [(60, 300), (61, 60), (63, 60), (64, 300)]
    assert (
        sum(("movement", -1) in told(drifts(90, seed, movement=course)) for seed in range(10)) <= 3
    )


def test_a_drift_that_grows_much_worse_alerts_again():
    found = drifts(130, movement=[(50, 300), (70, 220), (90, 220), (105, 80)])
    assert told(found).count(("movement", -1)) == 2
    assert found[-1].now < 180


def test_one_vital_sign_does_not_hide_another():
    found = drifts(
        120, night_breathing_rate=[(40, 14), (60, 17)], night_heart_rate=[(70, 60), (90, 68)]
    )
    assert {("night_breathing_rate", 1), ("night_heart_rate", 1)} <= set(told(found))


def test_a_recovery_is_no_alert():
    course = [(40, 300), (60, 200), (200, 200), (210, 300)]
    assert ("movement", 1) not in told(drifts(300, movement=course))


def test_a_step_is_dated_to_its_day():
    (drift,) = [
        d for d in drifts(100, night_heart_rate=[(69, 60), (70, 67)]) if d.figure.topic == "heart"
    ]
    assert abs((drift.since - FIRST).days - 70) <= 1
    assert re.fullmatch(r".* risen from 60 to 6[67] since mid-March\.", describe_drift(drift))


@pytest.fixture(scope="module")
def more_trips():
    """Up to two more a night, from the 25th day on."""
    rng = np.random.default_rng(0)
    extra = [
        row
        for day in range(25, 56)
        for clock in ("01:10", "04:40")
        if rng.random() < (day - 24) / 24
        for row in bathroom_trip(day, clock)
    ]
    return analysed(plain_days(56) + extra)


def test_more_night_trips_raise_one_alert_in_plain_words(more_trips):
    (message,) = more_trips.alerts.filter(kind="drift")["message"]
    assert re.fullmatch(
        r"Night bathroom trips have risen from 1 to [23] since .* (Jan|Febr)uary\.", message
    )


def test_the_report_shows_the_drift_as_it_stands_and_its_chart(more_trips, tmp_path, browser):
    more_trips.write(tmp_path)
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    assert "risen from 1 to 3" in page.inner_text("#summary")
    chart = page.locator("#trends details", has_text="Bathroom trips between")
    assert "Noticed on" in chart.inner_text()
    assert chart.locator(".plot .band").bounding_box()["width"] > 300


def test_weekday_effects_and_what_goes_with_bad_days():
    rows = []
    for day in range(70):
        own = plain_day(day)
        if day % 7 == 6:
            own = without(own, at(day, "09:59"), at(day, "11:31"))
        if day % 6 == 0:
            own = without(own, at(day, "06:00"), at(day, "07:50"))
            own += bathroom_trip(day, "01:00") + bathroom_trip(day, "05:00")
        rows += own
    trends = {trend.figure.name: trend for trend in analysed(rows).homes[0].trends}
    assert list(trends["outing_minutes"].weekdays) == [6]
    assert trends["night_trips"].weekdays == {}
    assert "rising" in [found.figure.name for found in trends["night_trips"].on_bad_days]
