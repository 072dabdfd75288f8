"""`analyze` on hourly counts."""

from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hearthbeat

FIRST = datetime(2026, 3, 9)
ROOMS = ("Bedroom", "Bathroom", "Kitchen", "LivingRoom", "OutsideDoor")
HOUR = pl.col("time").dt.hour()


def counts(days=30):
    rng, hours = np.random.default_rng(0), np.arange(24 * days) % 24
    awake = (hours >= 7) & (hours <= 22)
    rates = (
        3 + 9 * awake,
        0.2 + 14 * awake,
        40 * np.isin(hours, (7, 12, 18)),
        25 * awake,
        4 * (hours == 10),
    )
    times = [FIRST + timedelta(hours=n) for n in range(len(hours))]
    return pl.DataFrame({"time": times} | dict(zip(ROOMS, map(rng.poisson, rates), strict=True)))


def changed(table, first, last, value=0, rooms=ROOMS):
    within = pl.col("time").is_between(*(FIRST + timedelta(hours=n) for n in (first, last)), "left")
    return table.with_columns(
        pl.when(within).then(value).otherwise(room).alias(room) for room in rooms
    )


def test_a_day_without_the_kitchen_is_told_in_firings(tmp_path):
    table = changed(counts(), 25 * 24, 26 * 24, rooms=["Kitchen"])
    result = hearthbeat.analyze(table, timezone="Europe/London")
    (day,) = result.days.filter(status="unusual").rows(named=True)
    assert day["date"] == date(2026, 4, 3)
    assert day["reasons"].startswith("No movement in the kitchen")
    assert result.markers["rising"].null_count() == 30
    result.write(tmp_path)
    assert "only hourly counts" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("hour", "kind", "status"), [(14, "stillness", "no-data"), (11, "not-back", "away")]
)
def test_a_home_that_falls_silent_alerts_the_next_morning(hour, kind, status):
    result = hearthbeat.analyze(changed(counts(), 25 * 24 + hour, 26 * 24 + 8))
    first = result.alerts.row(0, named=True)
    assert (first["kind"], first["time"].isoformat()) == (kind, "2026-04-04T06:00:00+00:00")
    assert result.days["status"][25] == status


def test_missing_rows_are_not_a_trip():
    gap = pl.col("time").is_between(datetime(2026, 4, 1, 11), datetime(2026, 4, 4))
    assert set(hearthbeat.analyze(counts().filter(~gap)).days["status"][23:26]) == {"no-data"}


def test_a_later_outage_changes_no_earlier_day():
    short, long = (changed(counts(), 25 * 24 + 19, 26 * 24 + hour) for hour in (8, 23))
    assert_frame_equal(*(hearthbeat.analyze(table).days.head(26) for table in (short, long)))


@pytest.mark.parametrize(
    "saved",
    [
        lambda t: t.with_columns(pl.col(*ROOMS).replace(0, None)),
        lambda t: t.select(
            Date=pl.col("time").dt.date(),
            Time=pl.col("time").dt.to_string("%H:%M"),
            **t[ROOMS].to_dict(),
        ),
        lambda t: t.select(date=pl.col("time").dt.date(), hour=HOUR, **t[ROOMS].to_dict()),
    ],
)
def test_counts_as_spreadsheets_save_them(write, saved):
    table = changed(counts(12), 10 * 24, 11 * 24, rooms=["Kitchen"])
    clean, other = (hearthbeat.analyze(write(t.write_csv())).days for t in (table, saved(table)))
    assert_frame_equal(other, clean)


def test_what_counts_cannot_do_is_refused_in_words(write):
    with pytest.raises(hearthbeat.InputError, match="--method markers needs events"):
        hearthbeat.analyze(counts(2), method="markers")
    with pytest.raises(hearthbeat.InputError, match="zero or empty"):
        hearthbeat.analyze(changed(counts(2), 0, 48))
    with pytest.raises(hearthbeat.InputError, match="has activity intervals"):
        hearthbeat.analyze(write("start,end,label\n2026-01-05 09:00,2026-01-05 10:00,Cook\n"))


def test_years_of_real_counts_keep_the_rate(real_data):
    days = hearthbeat.analyze(sorted((real_data / "casas-counts").iterdir())).days
    rates = days.drop_nulls("score").group_by("home").agg((pl.col("status") == "unusual").mean())
    assert len(rates) == 2
    assert rates["status"].max() <= 1 / 30


def test_rooms_without_a_single_count_are_refused_in_words(write):
    rows = "".join(f"2026-01-05 {hour:02}:00,3\n" for hour in range(24))
    with pytest.raises(hearthbeat.InputError):
        hearthbeat.analyze(write(f"time,Total,Kitchen,Bedroom\n{rows}"))
