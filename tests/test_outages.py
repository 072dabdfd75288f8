"""Homes that fall silent together."""

from dataclasses import replace
from datetime import UTC, date, timedelta

import polars as pl
import pytest
from homes import at, plain_days, sent, table, without

import hearthbeat
from hearthbeat.watch.outages import shared_outages

DAYS = plain_days(24)
DOWN, UP = at(20, "13:10"), at(22, "09:00")


def fleet(*homes):
    parts = (
        table([(time + timedelta(minutes=n), *rest) for time, *rest in rows]).with_columns(
            home=pl.lit(f"h{n}")
        )
        for n, rows in enumerate(homes)
    )
    return pl.concat(parts)


def told(events):
    outages = shared_outages(hearthbeat.read(events).recordings)
    return sorted(name for name, own in outages.items() for outage in own if outage.is_told)


def test_an_outage_is_one_alert_a_home_and_its_days_are_no_data():
    result = hearthbeat.analyze(fleet(*[without(DAYS, DOWN, UP)] * 5, *[DAYS] * 5))
    assert result.alerts.select("home", "kind", "audience").rows() == [
        (f"h{n}", "outage", "both") for n in range(5)
    ]
    assert sent(result.alerts)[0].time <= DOWN + timedelta(hours=4.5)
    assert "not being watched" in sent(result.alerts)[0].message
    assert len(result.all_clears) == 5
    assert result.days.filter(home="h0")["status"][19:24].to_list() == [
        "usual",
        *["no-data"] * 3,
        "usual",
    ]


@pytest.mark.parametrize(("down", "up"), [(4, 0), (5, 6)])
def test_too_few_homes_are_no_outage(down, up):
    assert told(fleet(*[without(DAYS, DOWN, UP)] * down, *[DAYS] * up)) == []


def test_nor_are_nights_or_neighbours_who_go_out_together():
    assert told(fleet(*[without(DAYS, at(20, "10:01"), at(20, "19:00"))] * 6)) == []


def test_a_short_one_wakes_nobody():
    assert sent(hearthbeat.analyze(fleet(*[without(DAYS, DOWN, at(20, "16:30"))] * 6)).alerts) == []


def test_a_home_that_stays_silent_when_the_others_return_alarms():
    homes = [without(DAYS, DOWN, at(21, "09:00"))] * 6 + [without(DAYS, DOWN, at(23, "07:00"))]
    alerts = sent(hearthbeat.analyze(fleet(*homes)).alerts.filter(home="h6"))
    assert [alert.kind for alert in alerts] == ["outage", "stillness"]
    assert alerts[1].time < at(21, "13:00")


def test_an_outage_that_has_not_ended_is_told():
    result = hearthbeat.analyze(fleet(*[without(DAYS, DOWN, at(30, "00:00"))] * 5, DAYS))
    assert result.alerts["kind"].to_list() == ["outage"] * 5
    assert result.homes[0].present.state == "cannot-see"


@pytest.mark.parametrize("news_every", [1, 5, 10**6])
def test_live_an_outage_ends_however_late_its_news_comes(news_every):
    recordings = hearthbeat.read(fleet(*[without(DAYS, DOWN, at(20, "19:07"))] * 6)).recordings
    monitor, events, now = (
        hearthbeat.Monitor(recordings[0].home),
        recordings[0].events,
        at(20, "17:30").replace(tzinfo=UTC),
    )
    kinds, outages, fed = [], [], 0
    for tick in range(16):
        if tick % news_every == 0:
            so_far = [replace(r, events=r.events.filter(pl.col("time") < now)) for r in recordings]
            outages = shared_outages(so_far, now)["h0"]
        upto = events["time"].search_sorted(now)
        monitor.feed(events[fed:upto], now, outages)
        kinds += [a.kind for a in monitor.alerts] + ["clear"] * len(monitor.all_clears)
        fed, now = upto, now + timedelta(minutes=10)
    assert kinds == ["outage", "clear"]
    assert monitor.present().state == "up"


def test_the_tihm_outage(real_data):
    tihm = pl.read_csv(real_data / "tihm/Activity.csv.gz", try_parse_dates=True)
    result = hearthbeat.analyze(
        tihm.filter(pl.col("date").is_between(date(2019, 6, 4), date(2019, 6, 20)))
    )
    days = date(2019, 6, 15), date(2019, 6, 17)
    during = result.alerts.filter(pl.col("time").dt.date().is_between(*days))
    assert (
        during.filter(kind="outage")["home"].n_unique() == len(during.filter(kind="outage")) == 30
    )
    assert len(during.filter(kind="stillness")) <= 3  # before enough homes were overdue
    unwatched = result.days.filter(pl.col("date").is_between(*days)).join(
        during.filter(kind="outage"), on="home"
    )
    assert set(unwatched["status"]) == {"no-data"}
