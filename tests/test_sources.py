"""Every source gives what the plain file gives."""

import gzip
import json
import os
import zipfile
from datetime import timedelta

import dialects
import polars as pl
import pytest
from homes import at, every, plain_days, table, with_states
from hypothesis import given
from hypothesis import strategies as st

from hearthbeat import InputError, analyze, read, simulate
from hearthbeat.sources.events import is_activity
from hearthbeat.sources.files import text

ROWS = with_states(plain_days(3))


def activity(source, **options):
    """Each moment of it, with its room."""
    (recording,) = read(source, timezone="UTC", **options).recordings
    rooms = {sensor.name: sensor.room for sensor in recording.home.sensors}
    active = recording.events.filter(is_activity(recording.home))
    return sorted((t.replace(tzinfo=None), rooms[s]) for t, s in active["time", "sensor"].rows())


EXPECTED = activity(table(ROWS))


@pytest.mark.parametrize("write", dialects.WRITERS)
def test_each_source_gives_the_same_activity_alone_twice_or_packed(write, tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    write(ROWS, path := tmp_path / "in" / "data")
    assert activity(path) == EXPECTED
    assert read(path, timezone="UTC").set_aside.is_empty()
    (tmp_path / "data.gz").write_bytes(gzip.compress(path.read_bytes()))
    with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, "export/data")
    assert activity([path.parent, tmp_path / "data.gz", tmp_path / "all.zip"]) == EXPECTED
    monkeypatch.setattr(text, "BLOCK_BYTES", 9001)
    assert activity(path) == EXPECTED


moments = st.lists(st.integers(1, 9999), min_size=1, max_size=12, unique=True)


@given(st.dictionaries(st.sampled_from(list(dialects.ENTITIES)), moments, min_size=2), st.data())
def test_what_is_written_is_read_back(tmp_path_factory, minutes, data):
    start = at(0, "00:00")
    fired = [(start + timedelta(minutes=m), s, None) for s, own in minutes.items() for m in own]
    path = tmp_path_factory.mktemp("written") / "data"
    data.draw(st.sampled_from(dialects.WRITERS))(with_states(fired), path)
    assert activity(path) == activity(table(with_states(fired)))


@given(st.lists(st.integers(0, len(ROWS)), min_size=2, max_size=2), st.booleans())
def test_exports_may_overlap_anywhere_and_come_in_any_order(tmp_path_factory, cuts, backwards):
    rows, folder = sorted(ROWS), tmp_path_factory.mktemp("exports")
    dialects.history(rows[: max(cuts) + 1], folder / "a.csv")
    dialects.history(rows[min(*cuts, len(rows) - 1) :], folder / "b.csv")
    assert activity(sorted(folder.iterdir(), reverse=backwards)) == EXPECTED


def test_a_simulated_home_is_read_back_from_its_files(tmp_path):
    home = simulate(days=3)
    home.write(tmp_path)
    reading = read(tmp_path, home=tmp_path / "home.toml")
    assert len(reading.recordings[0].events) == len(read(home.events).recordings[0].events)


def test_a_folder_s_other_files_and_earlier_results_are_passed_over(tmp_path, write, command):
    dialects.plain(ROWS, tmp_path / "events.csv")
    for name in ("README.md", ".DS_Store", "photo.jpg", "empty.csv"):
        write(b"" if "empty" in name else b"\xff\xfe", name)
    write("patient_id,date,type\np,2026-01-05 07:00:00,Agitation\n", "Labels.csv")
    for _ in range(2):
        done = command("analyze", ".", "--no-report")
        assert (
            "3 files or sheets were passed over (photo.jpg, Labels.csv, empty.csv)" in done.stdout
        )
    assert "both data and results" in command("analyze", ".", "--out", ".").stderr
    write("time,sensor\n2026-01-05 07:00,Küche\n".encode("cp1252"), "more.csv")
    with pytest.raises(InputError, match=r"more\.csv, line 2: .*--encoding"):
        read(tmp_path)


def test_two_people_s_files_in_a_folder_are_not_taken_for_one_home(tmp_path):
    for name, minutes in (("ada", 0), ("ben", 181)):
        (tmp_path / name).mkdir()
        later = [(t + timedelta(minutes=minutes), s, v) for t, s, v in ROWS]
        dialects.plain(later, tmp_path / name / "events.csv")
    assert [r.home.name for r in read(tmp_path).recordings] == ["ada", "ben"]
    named = read(sorted(tmp_path.glob("*/*.csv")))
    assert len(named.recordings) == 1
    assert "If they are several homes" in named.notes[1]


def test_a_file_for_each_sensor_is_named_after_it(tmp_path):
    for (sensor,), own in dialects.frame(ROWS).group_by("sensor"):
        own.drop("sensor").write_csv(tmp_path / f"{sensor}.csv")
    assert activity(tmp_path) == EXPECTED


def test_a_pipe_is_read():
    out, into = os.pipe()
    os.write(into, b"time,sensor\n2026-01-05 07:00,Hall\n")
    os.close(into)
    assert activity(f"/dev/fd/{out}") == [(at(0, "07:00"), "hall")]
    os.close(out)


def test_overlapping_intervals_end_with_the_last_and_backward_ones_are_listed(write):
    spans = ["07:00,07:30", "07:10,07:20", "07:30,07:40", "09:00,08:00", "10:00,"]
    path = write("date,start,end,sensor\n" + "".join(f"2026-01-05,{s},Bed radar\n" for s in spans))
    reading = read(path)
    ends = reading.recordings[0].events.filter(value=0)["time"]
    assert [f"{time:%H:%M}" for time in ends] == ["07:40"]
    assert reading.set_aside["line", "reason"].rows() == [(5, "backwards")]


def test_a_table_sampled_each_minute_shows_every_busy_minute_and_when_its_logger_stopped(write):
    fired = {(time, sensor) for time, sensor, _ in plain_days(4)}
    rooms, lines = list(dialects.ENTITIES), []
    for time, _, _ in every(1, at(0, "00:00"), at(4, "00:00"), ""):
        cells = [str(3 * ((time, room) in fired)) for room in rooms]
        if not at(3, "12:00") < time < at(3, "21:00"):
            lines.append(f"{time};{';'.join(cells)};21,5;{time.hour % 2}\n")
    result = analyze(write(f"time;{';'.join(rooms)};Hall temperature;odd_hour\n" + "".join(lines)))
    kinds = dict(result.sensors["sensor", "kind"].rows())
    assert (kinds["Kitchen"], kinds["odd_hour"], kinds["Logger"]) == ("motion", "ignored", "hub")
    assert result.hours["bedroom"][24:48].equals(
        analyze(table(plain_days(4))).hours["bedroom"][24:48]
    )
    assert (result.alerts["kind"].to_list(), result.days["status"][3]) == (["sensor"], "no-data")


def test_hourly_light_levels_are_not_counts(write):
    path = write("time,Bedroom lux\n" + "".join(f"2026-01-05 0{n}:00,{n * 9}\n" for n in range(9)))
    assert read(path).recordings[0].home.sensors[0].kind == "light"


def test_tihm_s_sleep_table_gives_vitals_and_its_spot_readings_change_no_verdict(tmp_path, write):
    moves = "".join(f"p1,{sensor},{time}\n" for time, sensor, _ in plain_days(3))
    alone = analyze(write("patient_id,location_name,date\n" + moves, "Activity.csv"))
    spots = ["01-06 09:00,Body Temperature,37.92,Cel", "01-20 09:00,Heart rate,140,beats/min"]
    lines = "".join(f"{home},2026-{spot}\n" for spot in spots for home in ("p1", "p2"))
    write("patient_id,date,device_type,value,unit\n" + lines, "Physiology.csv")
    both = analyze(tmp_path)
    assert (both.days.rows(), both.alerts.rows()) == (alone.days.rows(), alone.alerts.rows())
    assert both.readings["value"].to_list() == [37.92, 140]
    both.write(tmp_path / "out")
    assert "Body Temperature (Cel) 37.9" in (tmp_path / "out/report.html").read_text()
    night = enumerate(every(1, at(0, "22:40"), at(1, "06:50"), ""))
    lines = "".join(f"p1,{t},DEEP,{59 + n % 3}.0,{13 + n % 3}.0,False\n" for n, (t, _, _) in night)
    write("patient_id,date,state,heart_rate,respiratory_rate,snoring\n" + lines, "Sleep.csv")
    markers = analyze(tmp_path).markers.row(1, named=True)
    assert (markers["night_heart_rate"], markers["night_breathing_rate"]) == (60, 14)


def test_json_lines_keep_late_keys_and_list_broken_lines(write):
    lines = [json.dumps({"time": f"2026-01-05 07:0{n}", "sensor": "Hall"}) for n in range(3)]
    lines[1] = lines[1][:-5]
    lines += ["[1]", json.dumps({"sensor": "Hall lux", "value": 41.5, "time": "2026-01-05 08:00"})]
    reading = read(write("\n".join(lines)))
    assert reading.set_aside["line", "reason"].rows() == [(2, "json"), (4, "json")]
    assert reading.recordings[0].events["value"].to_list() == [1, 1, 41.5]


@pytest.mark.parametrize("indent", [None, 2])
def test_one_json_array_is_read_like_json_lines(write, indent):
    objects = [{"time": str(time), "gerät": sensor, "value": value} for time, sensor, value in ROWS]
    odd = [7, objects[0] | {"gerät": "\ud83d lux", "value": float("nan")}]
    content = json.dumps([*objects, *odd], indent=indent)
    assert activity(path := write(content, "events.json")) == EXPECTED
    assert read(path).set_aside["line", "reason"].rows() == [(len(ROWS) + 1, "json")]
    with pytest.raises(InputError, match="not one whole JSON array"):
        read(write(content[:-30], "events.json"))


def test_a_json_array_of_other_things_in_a_folder_is_passed_over(tmp_path, write):
    write(table(ROWS).write_csv())
    write(json.dumps([{"model": "SNZB-03", "vendor": "Sonoff"}]), "devices.json")
    assert activity(tmp_path) == EXPECTED


def test_a_later_block_settles_day_and_month_and_a_quoted_line_break_may_span_two(
    write, monkeypatch
):
    monkeypatch.setattr(text, "BLOCK_BYTES", 50)
    lines = "".join(f'1/{day}/2026 7:00 AM,Hall,"up\nearly"\n' for day in range(5, 15))
    assert [t.day for t, _ in activity(write("time,sensor,note\n" + lines))] == [*range(5, 15)]


def test_parquet_keeps_its_zone_and_passes_over_lists(tmp_path):
    zoned = pl.col("time").dt.replace_time_zone("Asia/Seoul")
    dialects.frame(ROWS).with_columns(zoned, tags=[1, 2]).write_parquet(tmp_path / "a[1].parquet")
    assert read(tmp_path / "a[1].parquet").recordings[0].home.timezone == "Asia/Seoul"


def lines(header, *rows, minutes=(0, 3, 4, 9, 17, 19, 26)):
    timed = (f"2026-01-05 07:{m:02},{row}\n" for m, row in zip(minutes, rows, strict=False))
    return f"{header}\n{''.join(timed)}"


@pytest.mark.parametrize(
    ("content", "minutes"),
    [
        (
            lines("time,Hall,Kitchen", "1,0", "1,0", "1,0", "0,1", "0,0", "1,1"),
            [0, 3, 4, 9, 19, 19],
        ),
        (lines("time,Hall,Kitchen", "0,0", "3,0", "5,0", "0,0", minutes=range(4)), [1, 2]),
        (lines("time,Hall,Kitchen", "1,NA", "1,NA", "NA,1", "x,-"), [0, 3, 4, 9]),
        (lines("time,Hall,Bed radar", "0,0", "1,0", "0,1", minutes=(0, 10, 20)), [10, 20]),
        (lines("time,entity_id,state", *["binary_sensor.hall,on"] * 2), [0, 3]),
        (
            lines("time,device,type,value", "Hall,motion,off", "Hall,battery,87", "Hall,motion,on"),
            [4],
        ),
        (lines("time,sensor,what", "Hall,off", "Hall,on", "Hall,off"), [3]),
        (lines("Zeitpunkt,Sensor,Wert", "Flur,frei", "Flur,Belegt", "Flur,frei"), [3]),
        ("Start date,Start time,End date,End time,Sensor\n5.1.26,07:03,6.1.26,07:04,Door", [3, 4]),
        ("date,start,end,sensor\n2026-01-05,23:50,00:10,Door", [50, 10]),
        ("start,end,sensor\n2026-10-25 01:58,2026-10-25 01:02,Door", [58, 59]),
    ],
)
def test_tables_as_other_programs_write_them(write, content, minutes):
    assert [time.minute for time, _ in activity(write(content))] == minutes


@pytest.mark.parametrize(
    ("header", "stamp"),
    [
        ("Time (UTC)", "2026-07-{} 10:05"),
        ("time (GMT+2)", "2026-07-{} 12:05"),
        ("일시", "26.07.{} 오후 7:05"),
        ("Fecha y hora", "{}/07/2026 7:05:00 p. m."),
        ("time", "202607{}1905"),
        ("time", "202607{}T100500Z"),
        ("time,AM/PM", "2026-07-{} 7:05,PM"),
    ],
)
def test_more_ways_to_write_a_time(write, header, stamp):
    rows = "".join(f"{stamp.format(day)},Hall\n" for day in (13, 14, 15))
    (recording,) = read(write(f"{header},sensor\n{rows}"), timezone="Asia/Seoul").recordings
    assert f"{recording.events['time'][0]:%F %R}" == "2026-07-13 10:05"


def test_values_as_spreadsheets_save_them(write):
    rows = "07:00;a;WAHR;1.234,5", "07:01;a;0;1 234", "07:02;a;true;1,234.5"
    path = write("time;device;contact;lux\n" + "".join(f"2026-01-05 {row}\n" for row in rows))
    assert read(path).recordings[0].events["value"].to_list() == [0, 1234.5, 1, 1234, 0, 1234.5]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["40", "1,234", "12,500 lx"], [40, 1234, 12500]),
        (["40.5", "1,234", "1,234.5 lx"], [40.5, 1234, 1234.5]),
        (["40,5", "1.234", "1.234.567"], [40.5, 1234, 1234567]),
        (["40", "1,234", "7,5"], [40, 1.234, 7.5]),
        (["0,000", "1,234", "40,000"], [0, 1.234, 40]),
        (["40", "1.234", "7"], [40, 1.234, 7]),
    ],
)
def test_the_other_values_tell_thousands_from_decimals(write, written, meant):
    rows = "".join(f"2026-01-05 07:0{n};Hall lux;{value}\n" for n, value in enumerate(written))
    (recording,) = read(write(f"time;sensor;value\n{rows}2026-01-05 08:00;Hall;on\n")).recordings
    assert recording.events["value"].to_list() == pytest.approx([*meant, 1])


def test_folders_place_their_sensors_and_one_day_s_file_settles_another_s_date(tmp_path):
    for room, day, header in (("Kitchen", 12, "value"), ("Hall", 13, "occupancy")):
        (tmp_path / room).mkdir()
        (tmp_path / room / "motion.csv").write_text(f"time,{header}\n01/{day}/2026 07:00,1\n")
    assert activity(tmp_path) == [(at(7, "07:00"), "kitchen"), (at(8, "07:00"), "hall")]
