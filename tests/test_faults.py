"""Faults that real sensors and their logs have, each with the result that it must give."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import dialects
import numpy as np
import polars as pl
import pytest
from homes import FIRST, analysed, at, every, on_day, plain_days, sent, table, with_states, without

from hearthbeat import analyze, read
from hearthbeat.sources.events import is_activity

ROWS = with_states(plain_days(12))


def active(source):
    (recording,) = read(source, timezone="UTC").recordings
    return [f"{t:%H:%M}" for t in recording.events.filter(is_activity(recording.home))["time"]]


def export(path, rows):
    dialects.history(rows, path)
    return path


def test_an_export_s_first_row_is_a_state_even_after_another_export(tmp_path):
    first = [(at(0, "00:00"), "Kitchen", "on"), (at(0, "07:00"), "Kitchen", "off")]
    second = [(at(0, "08:00"), "Kitchen", "on"), (at(0, "08:01"), "Kitchen", "off")]
    assert active([export(tmp_path / "a.csv", first), export(tmp_path / "b.csv", second)]) == []


@pytest.mark.parametrize("seconds", [1, 40, 400])
def test_a_restart_gives_no_activity_and_no_outing(seconds):
    ajar = [(at(1, "22:10"), "Front Door", "on"), (at(2, "07:55"), "Front Door", "off")]
    restart = [(at(2, "01:00"), sensor, "unavailable") for sensor in dialects.ENTITIES]
    restart += [(at(2, "01:01"), sensor, "off") for sensor in dialects.ENTITIES]
    restart += [(at(2, "01:01") + timedelta(seconds=seconds), "Front Door", "on")]
    restart += [(at(2, "05:00"), "Bedroom", "off"), (at(2, "05:00"), "Front Door", "on")]
    rows = without(ROWS, at(4, "00:00"), at(99, "00:00")) + ajar
    steady, restarted = analysed(rows), analysed(rows + restart)
    assert active(table(rows + restart)) == active(table(rows))
    assert restarted.episodes.equals(steady.episodes)


def test_thousands_of_flaps_give_the_same_verdicts_and_one_note():
    flaps = []
    for sensor, minute in (("Kitchen", "00:00:40"), ("switch.wc_light", "00:03:40")):
        flaps += every(6, at(0, minute), at(11, "22:00"), sensor, "unavailable")
        flaps += every(6, at(0, minute) + timedelta(seconds=12), at(11, "22:00"), sensor, "off")
    steady, flapping = analysed(ROWS), analysed(ROWS + flaps)
    for name in ("days", "markers", "hours"):
        assert getattr(flapping, name).equals(getattr(steady, name))
    assert [note.split(" times")[0] for note in flapping.homes[0].notes] == [
        "Kitchen became unavailable 2,859", "switch.wc_light became unavailable 2,859",
    ]  # fmt: skip
    assert [(a.kind, a.audience) for a in sent(flapping.alerts)] == [("sensor", "technician")]


def test_months_of_hourly_means_before_the_motion_are_no_data(tmp_path):
    hours = [time for time, _, _ in every(60, at(-90, "00:00"), at(0, "00:00"), "")]
    means = [(t, "sensor.lounge_illuminance", str(t.hour * 9.37)) for t in hours]
    means += [(t, "sensor.bed_heart_rate", str(20.5 + t.hour % 3)) for t in hours]
    night = enumerate(every(1, at(3, "00:00:07"), at(3, "06:00"), "sensor.bed_heart_rate"))
    beats = [(time, sensor, str(60 + n % 5)) for n, (time, sensor, _) in night]
    result = analyze(export(tmp_path / "a.csv", ROWS + means + beats), timezone="UTC")
    alone = analyze(export(tmp_path / "b.csv", ROWS + beats), timezone="UTC")
    assert set(result.days.filter(pl.col("date") < FIRST)["status"]) == {"no-data"}
    assert result.days["status"].tail(12).equals(alone.days["status"])
    assert sent(result.alerts) == []


@pytest.mark.parametrize(("change", "hours"), [(date(2026, 3, 29), 23), (date(2026, 10, 25), 25)])
def test_a_clock_change_in_local_stamps_loses_nothing_and_raises_nothing(write, change, hours):
    zone, shift = ZoneInfo("Europe/Berlin"), change - FIRST - timedelta(days=10)
    moments = [((t + shift).replace(tzinfo=zone).timestamp(), s) for t, s, _ in plain_days(12)]
    midnight = datetime(change.year, change.month, change.day, tzinfo=zone).timestamp()
    moments += [(midnight + 60 * minute, "Bedroom") for minute in (100, 130, 170, 190, 230)]
    moments = sorted(set(moments))
    lines = (f"{datetime.fromtimestamp(t, zone):%d.%m.%Y %H:%M};{s}\n" for t, s in moments)
    path = write("Zeit;Raum\n" + "".join(lines))
    events = read(path, timezone=zone.key).recordings[0].events
    assert [(t.timestamp(), s) for t, s in events["time", "sensor"].rows()] == moments
    result = analyze(path, timezone=zone.key)
    assert result.alerts.is_empty()
    assert result.hours.filter(date=change, hour=2)["bedroom"].item() == (4 if hours > 24 else None)


def sensed(moves, timeout):
    """A PIR is on from a movement until `timeout` seconds after the last."""
    seconds = np.array([(time - at(0, "00:00")).total_seconds() for time in moves])
    gaps = np.flatnonzero(np.diff(seconds) > timeout)
    edges = {"on": seconds[np.r_[0, gaps + 1]], "off": seconds[np.r_[gaps, -1]] + timeout}
    return [(at(0, "00:00") + timedelta(seconds=s), v) for v, own in edges.items() for s in own]


def test_a_slow_pir_beside_a_quick_one_shows_comparable_activity():
    rng, rows = np.random.default_rng(0), plain_days(3)
    cooking = [
        t + timedelta(seconds=s)
        for t, own, _ in rows
        if own == "Kitchen"
        for s in range(0, 120, 2)
        if rng.random() < 0.6
    ]
    cooking += [at(day, f"{hour:02}:04") for day in range(3) for hour in (9, 15, 20)]
    others = [
        *with_states([row for row in rows if row[1] != "Kitchen"]),
        (at(0, "00:00"), "Kitchen", "off"),
    ]
    quick, slow = (
        analysed(others + [(t, "Kitchen", v) for t, v in sensed(sorted(cooking), timeout)])
        for timeout in (1, 90)
    )
    minutes = [result.homes[0].judged[1].day.active_minutes[2].sum() for result in (quick, slow)]
    assert minutes[1] == pytest.approx(minutes[0], rel=0.05)
    for marker in ("kitchen_minutes", "meals", "longest_stillness_minutes", "sleep_minutes"):
        assert on_day(slow.markers, 1)[marker] == pytest.approx(
            on_day(quick.markers, 1)[marker], rel=0.15
        )


def test_a_pir_stuck_on_is_no_movement_and_does_not_put_off_an_alert():
    rows = without(ROWS, at(10, "09:00"), at(10, "22:20"))
    stuck = [(at(10, "08:59"), "Kitchen", "on"), (at(10, "22:00"), "Kitchen", "off")]
    result = analysed(rows + stuck)
    assert result.hours.filter(date=FIRST + timedelta(days=10))["kitchen"][9:22].sum() == 0
    assert sent(result.alerts, "stillness")[0].time < at(10, "16:00")


@pytest.mark.parametrize("value", ["0", "131"])
def test_vitals_of_zero_or_frozen_are_missing(value):
    dead = every(1, at(1, "00:00"), at(1, "07:00"), "Bedroom heart rate", value)
    alive = [
        (t, s, str(60 + t.minute % 3))
        for t, s, _ in every(1, at(0, "00:00"), at(0, "06:00"), dead[0][1])
    ]
    result = analysed(plain_days(3) + alive + dead)
    assert on_day(result.markers, 1)["night_heart_rate"] is None
    assert result.alerts.is_empty()


@pytest.mark.parametrize(("year", "count"), [(1970, 1), (2099, 1), (1970, 60)])
def test_stamps_from_an_unset_clock_are_set_aside_and_named(year, count):
    strays = [(datetime(year, 1, 1, 0, minute), "Kitchen", "on") for minute in range(count)]
    result = analysed(ROWS + strays)
    assert (len(result.days), result.set_aside["reason"].to_list()) == (12, ["stray"] * count)
    assert "dated far from all the rest" in result.notes[0]


def test_aruba_s_values_labels_and_doubled_block_are_mended_and_listed(write, tmp_path):
    lines = ["M003 OFF", "M003 ONc Relax begin", "M003 OcFF", "M004 ON Eating begin", "c OFF"]
    lines += [
        "M004 OFF5 Eating end",
        "T001 21.5c",
        "M003 ONM026 Relax end",
        "M003 O",
        "M004 ON Work end",
    ]
    stamped = [f"2011-05-23 07:0{n}:00.5\t{line}\n" for n, line in enumerate(lines)]
    result = analyze(write("".join(stamped + stamped[3:4] + stamped[9:])), episodes="annotations")
    assert result.set_aside["line", "reason"].rows() == [
        (5, "incomplete"), (9, "value"), (11, "duplicate"), (12, "duplicate"),
    ]  # fmt: skip
    assert result.episodes["label"].to_list()[1:4] == ["Relax", "Eating", "Relax"]
    result.write(tmp_path / "out", report=False)
    repairs = pl.read_csv(tmp_path / "out/repairs.csv")["line", "reason"].rows()
    assert repairs == [*((line, "broken_value") for line in (2, 3, 6, 7, 8)), (10, "lone_label")]


@pytest.mark.parametrize(
    "writer",
    [
        dialects.plain,
        dialects.history,
        dialects.zigbee_log,
        dialects.json_lines,
        dialects.intervals,
    ],
)
def test_a_file_cut_anywhere_in_its_last_line_is_used_up_to_there(tmp_path, writer):
    writer(with_states(plain_days(1)), path := tmp_path / "data")
    *kept, last = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(kept))
    expected = read(path, timezone="UTC").recordings[0].events
    for end in range(1, len(last) - 1, 3):
        path.write_bytes(b"".join(kept) + last[:end])
        reading = read(path, timezone="UTC")
        assert reading.recordings[0].events.equals(expected), last[:end]
        assert f"(line {len(kept) + 1}): the file is cut off" in reading.notes[0], last[:end]
    path.write_bytes(b"".join(kept) + last[:-1])
    assert read(path, timezone="UTC").set_aside.is_empty()


def test_a_last_name_cut_within_a_letter_is_no_new_sensor(write):
    lines = "time,sensor\n" + "".join(f"2026-01-05 07:0{n},거실\n" for n in range(9))
    reading = read(write(lines.encode()[:-2]))
    assert [sensor.name for sensor in reading.recordings[0].home.sensors] == ["거실"]
    assert reading.set_aside["line", "reason"].rows() == [(10, "cut")]


def test_a_door_opened_and_closed_again_within_one_stamp_ends_closed(write):
    lines = "".join(
        f"2026-01-05 07:00,Front Door,{state}\n" for state in ("closed", "open", "closed")
    )
    paths = [write("time,sensor,value\n" + lines, name) for name in ("a.csv", "b.csv")]
    assert read(paths).recordings[0].events["value"].to_list() == [0, 1, 0]


def test_a_door_whose_record_begins_unavailable_is_seen_to_open(write):
    rows = ("10:00,Front door,unavailable", "10:01,Front door,closed", "10:03,Front door,open")
    path = write("time,sensor,value\n" + "".join(f"2026-01-05 {row}\n" for row in rows))
    (recording,) = read(path).recordings
    assert recording.events["event"].to_list() == ["unavailable", "restatement", "change"]
