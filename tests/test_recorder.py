"""Home Assistant's database."""

import shutil
import zipfile

import dialects
import pytest
from homes import at, plain_days, sent, with_states, without
from servers import HomeAssistant, until

from hearthbeat import InputError, analyze, read

ROWS = with_states(plain_days(5))
DOOR = {"device_class": "door", "friendly_name": "Haustür"}


def events(path, sensor):
    (recording,) = read(path, timezone="UTC").recordings
    return recording.events.filter(sensor=sensor)["value", "event"].rows()


def test_a_real_home_assistant_is_read_while_it_runs_and_across_a_crash(tmp_path):
    door, path = "binary_sensor.x1", tmp_path / "ha" / "home-assistant_v2.db"
    with HomeAssistant(tmp_path / "ha") as home:
        home.set(door, "off", **DOOR)
        home.set(door, "off", **DOOR, signal=3)
        home.set(door, "on", **DOOR)
        until(
            lambda: any(
                own[-1]["state"] == "on"
                for own in home.call(f"/api/history/period?filter_entity_id={door}")
            )
        )
        before = [(0, "restatement"), (1, "change")]
        assert events(path, door) == before
        home.stop(crash=True)
        with zipfile.ZipFile(tmp_path / "copy.zip", "w") as archive:
            for name in (path.name, f"{path.name}-wal"):
                archive.write(path.with_name(name), name)
        assert events(tmp_path / "copy.zip", door) == before
        home.start().set(door, "off", **DOOR)
        home.stop()
    listing = sorted(path.parent.iterdir()), path.read_bytes()
    assert events(path, door) == [*before, (None, "unavailable"), (0, "restatement")]
    sensors = read(path, timezone="UTC").recordings[0].home.sensors
    assert {s.name: s.kind for s in sensors}[door] == "entrance"
    assert (sorted(path.parent.iterdir()), path.read_bytes()) == listing


def test_classes_and_friendly_names_say_what_an_entity_is(tmp_path, write):
    about = {
        "binary_sensor.a1": ("occupancy", "Küche", "motion", "kitchen"),
        "binary_sensor.a2": ("occupancy", "Bedroom radar", "presence", "bedroom"),
        "binary_sensor.a3": ("door", "Fridge", "contact", "kitchen"),
        "binary_sensor.anna_presence": ("presence", "", "ignored", None),
        "binary_sensor.a5": ("motion", "Doorbell", "ignored", None),
        "sensor.a6": ("illuminance", "Lounge", "light", "living"),
        "sensor.a1_battery": ("battery", "", "battery", None),
        "sensor.kit_heart_rate": (None, "", "heart-rate", None),
        "sensor.phone_battery": ("battery", ""),
        "sensor.apple_watch_heart_rate": (None, ""),
        "binary_sensor.hall": ("connectivity", ""),
        "cover.garage_door": ("door", ""),
    }
    attributes = {e: {"device_class": a[0], "friendly_name": a[1]} for e, a in about.items()}
    rows = [(at(0, "07:00"), entity, "55" if entity[0] == "s" else "on") for entity in about]
    dialects.recorder(rows, path := tmp_path / "a.db", attributes=attributes)
    reading = read(path, timezone="UTC")
    found = {s.name: (s.kind, s.room) for s in reading.recordings[0].home.sensors}
    assert found == {e: a[2:] for e, a in about.items() if a[2:]} | {
        "Home Assistant": ("hub", None)
    }
    assert reading.notes[0].startswith("4 entities")
    asked = write('sensors."cover.garage_door".kind = "entrance"', "home.toml")
    assert read(path, timezone="UTC", home=asked).notes[0].startswith("3 entities")


@pytest.mark.parametrize("crashed", [False, True])
def test_downtime_is_unseen_and_not_stillness(tmp_path, crashed):
    stop, start = at(3, "08:00"), at(3, "20:01")
    runs = [(at(0, "00:00"), start if crashed else stop, crashed), (start, None, False)]
    afresh = [(at(3, "20:01:20"), sensor, "off") for sensor in dialects.ENTITIES]
    dialects.recorder(without(ROWS, stop, start) + afresh, path := tmp_path / "a.db", runs)
    result = analyze(path, timezone="UTC")
    assert [alert.kind for alert in sent(result.alerts)] == ["sensor"]
    assert result.days["status"][3] == "no-data"
    assert "-wal" in result.notes[0]


def test_a_collapse_at_the_end_shows_because_the_recorder_ran_on_through_a_restart(tmp_path):
    rows = without(ROWS, at(4, "09:00"), at(9, "00:00"))
    runs = [(at(0, "00:00"), at(4, "11:00"), False), (at(4, "11:01"), at(4, "23:00"), False)]
    dialects.recorder(rows, tmp_path / "a.db", runs)
    dialects.recorder(rows, tmp_path / "b.db", [(at(0, "00:00"), at(4, "23:00"), False)])
    restarted, steady = (
        sent(analyze(tmp_path / n, timezone="UTC").alerts) for n in ("a.db", "b.db")
    )
    assert [alert.kind for alert in steady] == ["stillness"]
    assert [alert[:2] for alert in restarted] == [steady[0][:2]]


def test_databases_that_cannot_be_used(tmp_path):
    dialects.recorder(ROWS, tmp_path / "old.db", schema=30)
    with pytest.raises(InputError, match=r"schema 30, and 41 .* export its history"):
        read(tmp_path / "old.db")
    dialects.recorder(ROWS, path := tmp_path / "a.db")
    with pytest.raises(InputError, match="--timezone"):
        read(path)
    path.write_bytes(path.read_bytes()[:30_000])
    with pytest.raises(InputError, match="is damaged"):
        read(path)


def test_a_real_database_of_schema_41(real_data, tmp_path):
    path = shutil.copyfile(real_data / "home-assistant/recorder-schema41.db", tmp_path / "a.db")
    with pytest.raises(InputError, match="no motion, presence or door sensor among its 9 entities"):
        read(path)
    (tmp_path / "home.toml").write_text('sensors."zone.home".kind = "presence"')
    assert len(read(path, timezone="UTC", home=tmp_path / "home.toml").recordings[0].events) == 3
