import polars as pl
import pytest

import hearthbeat


def test_all_tihm_homes(real_data, tmp_path):
    result = hearthbeat.analyze(real_data / "tihm/Activity.csv.gz", timezone="Europe/London")
    result.write(tmp_path)
    assert len(list((tmp_path / "homes").iterdir())) == 37
    server_down = result.days.filter(pl.col("date") == pl.date(2019, 6, 16))
    assert set(server_down["status"]) <= {"no-data", "away"}
    assert (result.days.drop_nulls("score")["status"] == "unusual").mean() < 1 / 25


def test_the_entrance_of_every_casas_home_is_the_door_that_people_leave_by(real_data):
    paths = sorted((real_data / "casas-hh").iterdir())
    entrances = hearthbeat.analyze(paths).sensors.filter(kind="entrance")["sensor"].to_list()
    leaving = pl.col("label") == "Leave_Home", pl.col("sensor").str.starts_with("D")
    recordings = hearthbeat.read(paths).recordings
    assert entrances == [r.events.filter(*leaving)["sensor"].mode().item() for r in recordings]


def test_a_real_absence_with_stray_firings_is_away(real_data):
    days = hearthbeat.analyze(real_data / "casas-other/tm000-absence.txt.gz").days
    assert days.filter(status="away")["date"].dt.day().to_list() == [13, 14, 15, 16]


@pytest.mark.parametrize("name", ["hh103-al-layout.txt.gz", "kyotoga-sensor_301.csv.gz"])
def test_other_casas_layouts_are_read_whole(real_data, name):
    result = hearthbeat.analyze(real_data / "casas-other" / name)
    assert result.set_aside.is_empty()
    assert result.days["status"].mode().item() == "usual"


def test_a_flapping_light_switch_changes_no_verdict(real_data):
    motion, switch = sorted((real_data / "home-assistant").glob("*.csv"))
    alone, both = (
        hearthbeat.analyze(f, timezone="Europe/Lisbon") for f in (motion, [motion, switch])
    )
    assert alone.days["status"].equals(both.days["status"])
    assert sum("became unavailable" in note for note in both.homes[0].notes) == 1
    with pytest.raises(hearthbeat.InputError, match="no activity"):
        hearthbeat.analyze(switch, timezone="Europe/Lisbon")
