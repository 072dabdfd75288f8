import csv
import os
import re
import subprocess
import sys

import polars as pl
import pytest
from homes import at, plain_days, table, without

import hearthbeat

COLUMNS = {
    "days": ["home", "date", "status", "score", "reasons"],
    "alerts": ["home", "time", "kind", "message"],
    "episodes": ["home", "start", "end", "activity"],
    "markers": ["home", "date"],
}
IN_UTC = """entity_id,state,last_changed
binary_sensor.hall,off,2026-07-05T06:00:00.000Z
binary_sensor.hall,on,2026-07-05T07:00:00.000Z
"""


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_analyze_writes_the_promised_tables(command, write, tmp_path):
    events = table(without(plain_days(16), at(14, "04:00"), at(14, "12:00")))
    done = command(
        "analyze",
        write(events.write_csv()),
        "--timezone",
        "Europe/Berlin",
        "--out",
        "out",
        "--no-report",
    )
    assert done.returncode == 0, done.stderr
    assert re.search(r"Front Door +entrance door", done.stdout)
    assert "Mon 19 January 2026: Up at" in done.stdout
    for name, columns in COLUMNS.items():
        assert list(rows(tmp_path / "out" / f"{name}.csv")[0])[: len(columns)] == columns
    assert re.fullmatch(
        r"2026-01-06T07:0\d:00\+01:00", rows(tmp_path / "out/markers.csv")[1]["rising"]
    )
    assert not (tmp_path / "out/report.html").exists()


def test_each_home_keeps_its_own_clock(command, write, tmp_path):
    events = write("time,sensor,home\n2026-01-05 07:00,Hall,a\n2026-01-05 07:00,Hall,=1+1\n")
    command(
        "analyze",
        events,
        "--home",
        write('timezone="UTC"\nhomes.a.timezone="Asia/Seoul"', "h.toml"),
    )
    starts = [(row["home"], row["start"]) for row in rows(tmp_path / "hearthbeat-out/episodes.csv")]
    assert starts == [("'=1+1", "2026-01-05T07:00:00+00:00"), ("a", "2026-01-05T07:00:00+09:00")]


def test_demo_says_that_it_is_simulated_and_where_the_report_is(command, tmp_path):
    done = command("demo")
    report = tmp_path / "hearthbeat-demo/report.html"
    assert "simulated" in done.stdout
    assert f"Report: {report.resolve()}" in done.stdout
    assert "This home is simulated" in report.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyze", "nothing.csv"], "nothing.csv cannot be read"),
        (["analyze", "events.csv"], "add --timezone"),
        (["analyze", "events.csv", "--timezone", "Mars"], "not a time zone"),
        (
            ["analyze", "events.csv", "--timezone", "UTC", "--out", "events.csv/x"],
            "cannot be written",
        ),
        (["analyze", "days.csv", "--out", "."], "would be overwritten"),
        (["simulate", "--change", "trip"], "needs a day's number or a date"),
        (["simulate", "--persona", "cat"], "not one of the personas"),
    ],
)
def test_bad_input_gets_one_line_and_no_traceback(command, write, arguments, message):
    write(IN_UTC)
    done = command(*arguments)
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert message in done.stderr


def test_at_a_terminal_it_asks_for_the_zone(command, write, tmp_path):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, b"Europe/Paris\n")
    command("analyze", write(IN_UTC), stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert rows(tmp_path / "hearthbeat-out/episodes.csv")[0]["start"] == "2026-07-05T08:00:00+02:00"


def test_inspect_drafts_settings_that_analyze_takes_and_never_overwrites_them(
    command, write, tmp_path
):
    events = write(table(plain_days(2)).write_csv().replace("Lounge", "Snug"))
    assert "The room of Snug is not known" in command("inspect", events).stdout
    draft = tmp_path / "home.toml"
    corrected = draft.read_text().replace("[sensors.Snug]", '[sensors.Snug]\nroom = "living"')
    draft.write_text(corrected)
    assert "left as it is" in command("inspect", events).stdout
    assert draft.read_text() == corrected
    assert re.search(
        "Snug +motion +Living room", command("analyze", events, "--home", draft).stdout
    )


def test_simulate_writes_a_change_into_a_real_home(command, write, tmp_path):
    events = write(table(plain_days(20)).write_csv())
    command("simulate", "--from", events, "--change", "night-outing@2026-01-22", "--out", "changed")
    command("analyze", "changed/events.csv", "--home", "changed/home.toml")
    days = rows(tmp_path / "hearthbeat-out/days.csv")
    assert [day["date"] for day in days if day["status"] == "unusual"] == ["2026-01-22"]


def test_the_command_starts_without_the_heavy_libraries():
    code = "import sys, hearthbeat.cli; print(sorted({'polars', 'numpy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_reproduce_writes_tables_and_a_page_for_each_home(command, write, tmp_path):
    twins = (hearthbeat.simulate(days=15, seed=seed, kit="basic", faults=False) for seed in (1, 2))
    events = pl.concat(
        t.events.with_columns(home=pl.lit(name)) for name, t in zip("ab", twins, strict=True)
    )
    done = command("reproduce", "forest", write(events.write_csv()), "--timezone", "Europe/London")
    assert "of top-3 days" in done.stdout, done.stderr
    assert {row["home"] for row in rows(tmp_path / "hearthbeat-out/forest/agreement.csv")} == {
        "a",
        "b",
    }
    assert len(list((tmp_path / "hearthbeat-out/forest/homes").iterdir())) == 2


def test_intervals_given_to_the_wrong_command_are_sent_to_the_right_one(command, write):
    path = write("start,end,label\n2026-01-05 07:00,2026-01-05 07:30,eat\n")
    for arguments in (["analyze"], ["reproduce", "gru"]):
        assert "reproduce markers" in command(*arguments, path).stderr
