import polars as pl
import pytest
from homes import plain_days, table
from polars.testing import assert_frame_equal

import hearthbeat
from hearthbeat.simulation.changes import CHANGES
from hearthbeat.simulation.personas import PERSONAS


def test_a_seed_fixes_the_home():
    one, same, other = (hearthbeat.simulate(days=3, seed=seed).events for seed in (1, 1, 2))
    assert_frame_equal(one, same)
    assert not one.equals(other)


@pytest.mark.parametrize("persona", PERSONAS)
def test_a_full_kit_has_every_kind_of_sensor_and_its_faults(persona):
    twin = hearthbeat.simulate(days=30, persona=persona)
    kinds = {
        "motion",
        "presence",
        "entrance",
        "contact",
        "light",
        "respiration",
        "heart-rate",
        "battery",
    }
    assert {sensor.kind for sensor in twin.home.sensors} == kinds
    assert "unavailable" in twin.events["value"]


def test_simulated_days_are_as_uneven_as_real_ones():
    # The ranges are those of the middle eight in ten TIHM homes; see docs/validation.md.
    homes = (hearthbeat.simulate(days=40, seed=seed, kit="basic").events for seed in range(4))
    daily = [home.group_by(pl.col("time").dt.date()).len()["len"] for home in homes]
    assert 259 < pl.Series([d.median() for d in daily]).median() < 530
    assert 0.156 < pl.Series([d.std() / d.mean() for d in daily]).median() < 0.324


@pytest.mark.parametrize(
    ("change", "status", "reason"),
    [
        ("late-rising", "unusual", "Up at 1"),
        ("night-trips", "unusual", "bathroom trips in the night"),
        ("night-wandering", "unusual", "More movement in the"),
        ("night-outing", "unusual", "between midnight and 05:00"),
        ("day-in-bed", "unusual", "No time in the kitchen"),
        ("skipped-meals", "unusual", "kitchen"),
        ("pacing", "unusual", "More movement in the"),
        ("visit", "watch", "seems to have been a visit"),
        ("collapse", "no-data", "nobody moved"),
        ("trip", "away", "Went out at 10:"),
        ("dead-sensor", "unusual", "sensor may also have failed"),
    ],
)
def test_a_change_written_into_any_home_shows_on_its_day(change, status, reason):
    (recording,) = hearthbeat.read(table(plain_days(30))).recordings
    changed = hearthbeat.change_home(recording, [(change, 21)])
    days = hearthbeat.analyze(changed.events, timezone="UTC").days
    assert set(days["status"][12:20]) == {"usual"}
    assert days["date"][20] == changed.changes["date"].item()
    assert days["status"][20] == status
    assert reason in days["reasons"][20]


def test_every_change_works_with_a_full_kit():
    twin = hearthbeat.simulate(
        days=25, changes=[(name, 2 + 2 * n) for n, name in enumerate(CHANGES)]
    )
    assert twin.changes["change"].to_list() == list(CHANGES)
    assert twin.events["time"].is_sorted()


def test_what_is_written_reads_back_the_same(eventful, tmp_path):
    eventful.write(tmp_path)
    from_file = hearthbeat.analyze(tmp_path / "events.csv", home=tmp_path / "home.toml")
    assert_frame_equal(from_file.days, hearthbeat.analyze(eventful.events).days)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("sulking", 1), "not one of the changes"),
        (("trip", 9), "days 1 to 2"),
        (("trip", 1), "trip needs a sensor"),
    ],
)
def test_a_change_that_cannot_be_made_says_why(change, message):
    (recording,) = hearthbeat.read(
        table([r for r in plain_days(2) if r[1] != "Front Door"])
    ).recordings
    with pytest.raises(hearthbeat.InputError, match=message):
        hearthbeat.change_home(recording, [change])
