import gzip
import random
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from hearthbeat import InputError, read
from hearthbeat.sources.events import is_activity

CLEAN = "time,sensor\n2026-05-13 07:41:00,Kitchen\n2026-05-14 19:05:00,Front Door\n"
EXPECTED = [
    (datetime(2026, 5, 13, 6, 41, tzinfo=UTC), "Kitchen"),
    (datetime(2026, 5, 14, 18, 5, tzinfo=UTC), "Front Door"),
]


def activity(source, **options):
    (recording,) = read(source, **{"timezone": "Europe/London", **options}).recordings
    return recording.events.filter(is_activity(recording.home)).select("time", "sensor").rows()


def clocks(source, **options):
    return [f"{time:%H:%M}" for time, _ in activity(source, **{"timezone": "UTC", **options})]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,\n"),
        "\ufeff" + CLEAN,
        "Mum's flat, \"May\n\n" + CLEAN,
        CLEAN.replace("time,sensor", "Timestamp,Sensor Name"),
        "time,sensor\n2026-05-14 19:05:00,Front Door\n2026-05-13 07:41:00,Kitchen",
        'sensor,time\n"Kitchen","13.05.2026 07:41"\n"Front Door","14.05.26 19:05"\n',
        "time,sensor\n5/13/2026 7:41 AM,Kitchen\n5/14/2026 7:05:00 pm,Front Door\n",
        "time,sensor\n13/05/2026 07:41,Kitchen\n14 May 2026 19:05,Front Door\n",
        "date,time,sensor\n2026-05-13,07:41,Kitchen\n2026-05-14,19:05,Front Door\n",
        "time,sensor\n2026-05-13T06:41:00Z,Kitchen\n2026-05-14T20:05:00+02:00,Front Door\n",
        CLEAN.replace("Front Door", "Front\u00a0 Door"),
        "time,sensor\n46155.3201388889,Kitchen\n46156.7951388889,Front Door\n",
        "time,sensor\n1778654460,Kitchen\n1778781900000,Front Door\n",
        "time,sensor,value\n2026-05-13 07:41,Kitchen,ON\n2026-05-14 19:05,Front Door,Open\n",
        "patient_id,location_name,date\np,Kitchen,2026-05-13 07:41\np,Front Door,2026-05-14 19:05",
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(write, content):
    assert activity(write(content)) == EXPECTED


def test_gzip_and_a_named_encoding(write):
    assert activity(write(gzip.compress(CLEAN.encode()), "a.csv.gz")) == EXPECTED
    assert activity(write(CLEAN.encode("utf-16")), encoding="utf-16") == EXPECTED


@pytest.mark.parametrize(
    "table",
    [
        pl.DataFrame(EXPECTED, ["time", "sensor"], orient="row"),
        pl.read_csv(CLEAN.encode()).lazy(),
        pd.DataFrame(EXPECTED, columns=["time", "sensor"]),
        pd.DataFrame(EXPECTED, columns=["time", "sensor"]).set_index("time").astype("category"),
    ],
)
def test_data_frames(table):
    assert activity(table) == EXPECTED


def test_a_data_frame_brings_its_own_zone():
    table = pd.DataFrame(EXPECTED, columns=["time", "sensor"])
    table["time"] = table["time"].dt.tz_convert("Asia/Seoul")
    assert read(table).recordings[0].home.timezone == "Asia/Seoul"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("time,sensor\n", "no rows"),
        ("\nwho,what\n1,2\n", "line 2: expected a header"),
        ("hour,Kitchen,Hall\n2026-05-13 07:00:00,2.0,7.0\n2026-05-13 08:00:00,0.0,1.0\n", "hourly"),
        ("time,sensor\nyesterday,Kitchen\n", "line 2: 'yesterday' is not a date"),
        ("time,sensor\n2026-05-13,Kitchen\n", "line 2: .* with a time of day"),
        ("time,sensor\n01/02/2026 07:00,Kitchen\n", "line 2: .*--date-order"),
        ("time,sensor\n2026-05-13T06:41:00Z,Kitchen\n", "line 2: .*--timezone"),
        ('time,sensor\n2026-05-13 06:41,"Kitchen\n2026-05-13 06:42,Hall\n', "line 2: a quotation"),
        ("entity_id,last_changed\nbinary_sensor.hall,2026-05-13 06:41\n", "lacks the state"),
        ("time,sensor,time\n2026-05-13 06:41,Kitchen,1\n", "two columns named"),
        ("time,sensor\n2026-05-13 06:41,Küche\n".encode("cp1252"), "line 2: .*--encoding"),
        ("time,sensor\n1990-01-01 06:41,Hall\n2026-01-01 06:41,Hall\n", "20 years"),
    ],
)
def test_an_unusable_file_gets_one_sentence_that_names_it(write, content, message):
    with pytest.raises(InputError, match=f"^.*events.csv.*{message}.*[.]$"):
        read(write(content))


def test_missing_and_broken_archives(write, tmp_path):
    for path in (tmp_path / "none.csv", tmp_path, write(gzip.compress(b"time")[:-6], "a.gz")):
        with pytest.raises(InputError, match="cannot be read"):
            read(path)


def test_date_order_settles_an_ambiguous_date(write):
    path = write("time,sensor\n01/02/2026 07:00,Kitchen\n")
    dotted = write("time,sensor\n01.02.2026 07:00,Kitchen\n", "dotted.csv")
    assert [activity(dotted, date_order=order)[0][0].month for order in (None, "mdy")] == [2, 1]
    assert [activity(path, date_order=order)[0][0].month for order in ("dmy", "mdy")] == [2, 1]


def test_rows_set_aside_are_counted_and_named(write):
    lines = [
        "soon,Kitchen",
        "2026-05-15 08:00:00,",
        "2026-05-14 19:05:00,front door",
        "1970-01-01 00:00,Hall",
    ]
    path = write(CLEAN + "\n".join(lines))
    reading = read(path)
    assert reading.set_aside.select("line", "reason").rows() == [
        (4, "time"), (5, "incomplete"), (6, "duplicate"), (7, "stray"),
    ]  # fmt: skip
    assert f"1 row of {path} was set aside (line 4)" in reading.notes[0]
    assert activity(path) == EXPECTED


def history(*rows):
    lines = (f"{entity},{state},2026-01-{stamp}:00.000Z\n" for entity, state, stamp in rows)
    return "entity_id,state,last_changed\n" + "".join(lines)


def test_only_a_change_is_activity(write):
    states = ["on", "off", "on", "on", "unavailable", "on", "off", "unknown", "off", "on"]
    rows = [("binary_sensor.hall", state, f"05T07:0{n}") for n, state in enumerate(states)]
    assert clocks(write(history(*rows))) == ["07:02", "07:09"]
    plain = history(*rows).replace("entity_id,state,last_changed", "sensor,value,time")
    assert clocks(write(plain)) == ["07:02", "07:09"]


def test_a_door_that_settles_after_a_restart_was_not_used(write):
    steps = [("00:00", "on"), ("10:00", "unavailable"), ("11:00", "off"), ("11:01", "on")]
    rows = "".join(f"binary_sensor.front_door,{s},2026-01-05T07:{t}Z\n" for t, s in steps)
    assert clocks(write("entity_id,state,last_changed\n" + rows)) == []


def test_light_switches_are_not_motion(write):
    entities = ("switch.hall", "light.hall", "binary_sensor.hall_light")
    rows = [(e, state, f"05T07:0{n}") for e in entities for n, state in enumerate(["off", "on"])]
    with pytest.raises(InputError, match="no activity from a motion, presence or door sensor"):
        read(write(history(*rows)), timezone="UTC").watchable()


def test_the_time_between_two_exports_is_not_covered(write):
    hall = "binary_sensor.hall"
    first = write(
        history((hall, "off", "05T00:00"), (hall, "on", "05T07:00"), (hall, "off", "05T07:01")),
        "a.csv",
    )
    second = write(history((hall, "on", "05T15:00"), (hall, "off", "05T15:01")), "b.csv")
    (recording,) = read([first, second], timezone="UTC").recordings
    assert recording.events["event"].to_list()[3:5] == ["unavailable", "restatement"]


def test_the_repeated_hour_keeps_its_order_and_the_skipped_one_loses_nothing(write):
    stamps = [
        "03-29 01:30",
        "10-25 00:50",
        "10-25 01:40",
        "10-25 01:10",
        "10-25 01:45",
        "10-25 02:05",
    ]
    path = write("time,sensor\n" + "".join(f"2026-{stamp},Hall\n" for stamp in stamps))
    assert clocks(path, timezone="Europe/London") == [
        "01:30",
        "23:50",
        "00:40",
        "01:10",
        "01:45",
        "02:05",
    ]


@pytest.mark.parametrize(
    ("line", "sensor", "room", "label"),
    [
        ("2026-01-05 07:41:07.2 M003\tON Sleeping begin", "M003", None, "Sleeping begin"),
        ("2026-01-05 07:41:07.2 Bedroom M021 ON Sleep", "M021", "bedroom", "Sleep"),
        ("2026-01-05 07:41:07.2 Bedroom Bed ON Sleep", "Bedroom Bed motion", "bedroom", "Sleep"),
        (
            "2026-01-05 07:41:07.2 M007 Kitchen Stove ON Control4-Motion Cook",
            "M007",
            "kitchen",
            "Cook",
        ),
        (
            '2026-01-05,07:41:07.2,OutsideDoor,ON,Out="begin"',
            "OutsideDoor motion",
            "entrance",
            'Out="begin"',
        ),
        ("\n2026-01-05 07:41:07.2,M301,ON,Control4-Motion", "M301", None, None),
        ("2026-01-05 07:41:07.2\tKitchenASink\tON\t", "KitchenASink motion", "kitchen", None),
    ],
)
def test_every_casas_layout(write, line, sensor, room, label):
    (recording,) = read(write(line, "flat7.txt")).recordings
    (found,) = recording.home.sensors
    assert (recording.home.name, found.name, found.kind, found.room) == (
        "flat7",
        sensor,
        "motion",
        room,
    )
    time = datetime(2026, 1, 5, 7, 41, 7, 200_000, UTC)
    assert recording.events.rows() == [(time, sensor, 1.0, "change", label)]


def test_casas_files_are_a_home_each_and_a_map_gives_rooms(write):
    values = ["M003 ON", "c OFF", "M003 O", "M003 OFF5", "M003 ONM026", "L001 ON", "M003 OFF"]
    log = "".join(f"2026-01-05 07:0{n}:00 {value}\n" for n, value in enumerate(values))
    reading = read(
        [write(log, "a.txt"), write(log, "b.txt"), write("M003 Bedroom Bed", "b.translate")]
    )
    assert [(r.home.name, r.home.sensors[1].room) for r in reading.recordings] == [
        ("a", None),
        ("b", "bedroom"),
    ]
    assert reading.set_aside["line"].to_list() == [2, 3, 2, 3]
    assert clocks(write(log, "a.txt")) == ["07:04"]


firings = st.tuples(
    st.datetimes(datetime(2026, 1, 1), datetime(2026, 2, 1)),
    st.sampled_from(["Hall", "Front Door"]),
)


@given(st.lists(firings, min_size=1, max_size=30), st.integers())
def test_order_and_doubles_change_nothing(rows, seed):
    muddled = rows + rows[::2]
    random.Random(seed).shuffle(muddled)
    one, other = (read(pl.DataFrame(r, ["time", "sensor"], orient="row")) for r in (rows, muddled))
    assert_frame_equal(one.recordings[0].events, other.recordings[0].events)
    assert len(one.recordings[0].events) == len(set(rows))


def test_homes_are_told_apart_by_any_usual_column_and_other_columns_are_named(write):
    names = ["Flat Two", "flat two", "B"]
    rows = "".join(f"\n2026-01-05 07:0{n},Hall,{name}" for n, name in enumerate(names))
    reading = read(write("time,sensor,Client Name" + rows))
    assert [(r.home.name, len(r.events)) for r in reading.recordings] == [
        ("B", 1),
        ("Flat Two", 2),
    ]
    assert "The column Who is not used" in read(write("time,sensor,Who" + rows)).notes[0]


def test_casas_files_of_one_name_in_two_folders_are_two_homes(tmp_path):
    paths = [tmp_path / name / "data" for name in ("aruba", "milan")]
    for path in paths:
        path.parent.mkdir()
        path.write_text("2026-01-05 07:00:00 M001 ON")
    assert [r.home.name for r in read(paths).recordings] == ["aruba/data", "milan/data"]


def test_a_date_with_day_and_month_swapped_is_set_aside(write):
    rows = "".join(f"2026-02-12 07:{minute:02},Hall\n" for minute in range(60))
    reading = read(write(f"time,sensor\n{rows}2026-12-02 08:00,Hall\n"))
    assert reading.set_aside.select("line", "reason").rows() == [(62, "stray")]
