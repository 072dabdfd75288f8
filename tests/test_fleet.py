"""Many homes: on a cluster, through the shelf, and with some broken."""

import gzip
import os
import subprocess
import sys
from datetime import timedelta
from functools import partial

import polars as pl
import pytest
from homes import plain_days, table
from servers import Dask, free_port, until

import hearthbeat
from hearthbeat import analysis
from hearthbeat.sources import parsing
from hearthbeat.sources.files import text
from hearthbeat.sources.households import each_group_is_a_home
from hearthbeat.workers import KILLED, Cores
from hearthbeat.writing import FILE_NAMES


def homes(count, days):
    """Each a few minutes later than the last."""
    rows = table(plain_days(days))
    return [
        rows.with_columns(pl.col("time") + timedelta(minutes=7 * n), home=pl.lit(f"home{n}"))
        for n in range(count)
    ]


def files_of(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture
def region(tmp_path):
    """A folder with a file for each home."""
    (tmp_path / "region").mkdir()
    for number, rows in enumerate(homes(3, 3)):
        rows.drop("home").write_csv(tmp_path / "region" / f"home{number}.csv")
    return tmp_path / "region"


def test_a_cluster_that_loses_a_worker_writes_what_one_machine_does(tmp_path, command):
    from distributed import Client

    pl.concat(homes(8, 24)).sort("time").write_csv(tmp_path / "all.csv")
    pl.concat(homes(2, 24)).write_csv(tmp_path / "two.csv")
    assert command("analyze", "all.csv", "--out", "local").returncode == 0
    with (
        Dask(tmp_path / "dask") as dask,
        dask.workers(2) as workers,
        Client(dask.address) as client,
    ):
        client.wait_for_workers(2)
        call = [sys.executable, "-m", "hearthbeat", "analyze", "all.csv", "--out", "remote"]
        with subprocess.Popen(
            [*call, "--scheduler", dask.address], cwd=tmp_path, stdout=subprocess.DEVNULL
        ) as run:
            until(lambda: any(tmp_path.glob("remote/*/homes/*.html")), pause=0.005)
            assert all(client.processing().values())
            workers[0].kill()
        assert run.returncode == 0
        assert len(client.nthreads()) == 1
        studies = [
            hearthbeat.evaluate(tmp_path / "two.csv", rounds=1, scheduler=own)
            for own in (None, dask.address)
        ]
    assert len(files_of(tmp_path / "local")) == len(FILE_NAMES) + 9
    assert files_of(tmp_path / "remote") == files_of(tmp_path / "local")
    for name, own in studies[0].tables.items():
        assert studies[1].tables[name].rows.equals(own.rows)


def test_a_scheduler_that_is_not_there_is_named(region, monkeypatch):
    monkeypatch.setattr("hearthbeat.cluster.WAIT_SECONDS", 1)
    for address in (f"tcp://127.0.0.1:{free_port()}", "127.0.0.1:port"):
        with pytest.raises(hearthbeat.InputError, match="No Dask scheduler answers at"):
            hearthbeat.analyze(region, scheduler=address)


@pytest.mark.parametrize("newest_first", [False, True])
def test_a_file_that_is_cut_up_and_shelved_gives_the_same(write, monkeypatch, newest_first):
    rows = pl.concat(homes(3, 4)).sort("time", descending=newest_first)
    path = write(rows.write_csv() + "2026-01-05T10:00:00,Hall,,\n")
    whole = hearthbeat.analyze(path)
    monkeypatch.setattr(text, "BLOCK_BYTES", 2000)
    monkeypatch.setattr(parsing, "BATCHES_A_CHUNK", 2)
    monkeypatch.setattr("hearthbeat.fleet.ROWS_IN_MEMORY", 100)
    cut = hearthbeat.analyze(path)
    assert (len(whole.homes), len(whole.set_aside)) == (3, 1)
    assert all(
        getattr(cut, name).equals(getattr(whole, name))
        for name in ("episodes", "hours", "set_aside")
    )


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("bad.csv.gz", gzip.compress(b"time,sensor\n" * 999, mtime=0)[:40], "cannot be read"),
        ("bad.csv", b"time,sensor\n2026-01-05 10:00,K\xfcche\n" * 9, "encoding"),
    ],
    ids=["cut off", "not UTF-8"],
)
def test_a_broken_home_is_reported_and_stops_no_other(
    region, command, tmp_path, name, content, why
):
    (region / name).write_bytes(content)
    run = command("analyze", region, "--out", "out")
    assert (run.returncode, run.stderr) == (3, "One home could not be analysed: bad.\n")
    assert set(pl.read_csv(tmp_path / "out/days.csv")["home"]) == {"home0", "home1", "home2"}
    ((home, reason),) = pl.read_csv(tmp_path / "out/broken.csv").rows()
    assert (home, why in reason) == ("bad", True)
    assert "One home could not be analysed: bad." in (tmp_path / "out/report.html").read_text()
    with pytest.raises(hearthbeat.InputError, match=why):
        hearthbeat.read(region)


@pytest.mark.parametrize("content", ["", "time,sensor\n", "time,sensor\nyesterday,Hall\n"])
def test_so_is_one_whose_export_has_no_events(region, content):
    (region / "silent.csv").write_text(content)
    (region / "phone numbers.csv").write_text("who,number\nAnna,1\n")
    with pytest.warns(UserWarning, match="Not analysed: silent;"):
        assert len(hearthbeat.analyze(region).homes) == 3
    for other in ("home1", "home2"):
        next(region.glob(f"{other}*")).unlink()
    assert hearthbeat.analyze(region).broken == {}  # as a day's file of one home may be empty


def test_so_is_one_that_meets_a_fault_of_ours(region, monkeypatch):
    judge = analysis.analyze_home
    monkeypatch.setattr(
        analysis,
        "analyze_home",
        lambda own, *more: 1 / 0 if own.home.name == "home1" else judge(own, *more),
    )
    with pytest.warns(UserWarning, match="Not analysed: home1"):
        result = hearthbeat.analyze(region)
    assert result.broken == {"home1": "ZeroDivisionError: division by zero"}
    assert [home.home.name for home in result.homes] == ["home0", "home2"]


@pytest.mark.parametrize("columns", [("time", "sensor"), ("time", "sensor", "home")])
def test_a_broken_file_that_would_leave_a_hole_in_other_homes_is_refused(tmp_path, columns):
    rows = pl.concat(homes(len(columns) - 1, 3))
    for (day,), own in rows.group_by(pl.col("time").dt.day()):
        own[columns].write_csv(tmp_path / f"{day}.csv")
    (tmp_path / "6.csv").write_bytes(b"time,sensor\n2026-01-06 10:00,K\xfcche\n" * 9)
    with pytest.raises(hearthbeat.InputError, match=r"6\.csv"):
        hearthbeat.analyze(tmp_path)


def test_a_run_that_is_stopped_leaves_the_earlier_results(region, tmp_path, monkeypatch):
    (result := hearthbeat.analyze(region)).write(out := tmp_path / "out")
    before = files_of(out)

    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("hearthbeat.views.report.list_page", stop)
    with pytest.raises(KeyboardInterrupt):
        result.write(out)
    assert files_of(out) == before


def test_an_outage_among_more_homes_than_are_asked_reaches_them_all(monkeypatch):
    monkeypatch.setattr("hearthbeat.watch.outages.MOST_WITNESSES", 6)
    time = pl.col("time")
    rows = pl.concat(homes(9, 12)).filter(~((time.dt.day() == 15) & (time.dt.hour() >= 9)))
    alerts = hearthbeat.analyze(rows).alerts.filter(kind="outage")
    assert alerts["home"].n_unique() == len(alerts) == 9
    assert "at least 6 homes" in alerts["message"][0]


def test_a_file_of_several_homes_is_refused_beside_a_broken_one(write):
    paths = write(pl.concat(homes(2, 3)).write_csv()), write(b"\x1f\x8b", "more.csv.gz")
    with pytest.raises(hearthbeat.InputError, match=r"more\.csv\.gz"):
        hearthbeat.analyze(paths)


@pytest.mark.parametrize(
    ("owners", "are_apart"),
    [
        ({("ash", "a"), ("elm", "b")}, True),
        ({("ash", "data/ash.csv.gz")}, True),
        ({("ash", "january")}, False),
        ({("ash", "a"), ("ash", "b")}, False),
        ({("ash", "a"), ("elm", "a")}, False),
        ({("ash", "a"), ("elm", "a"), ("elm", "b")}, False),
        ({("ash", "a"), (None, "b")}, False),
    ],
)
def test_a_file_can_be_done_without_only_where_each_is_a_home(owners, are_apart):
    assert each_group_is_a_home(owners) is are_apart


def test_a_task_that_kills_its_worker_is_the_only_one_lost():
    tasks = [partial(abs, -1), partial(abs, -2), partial(os._exit, 1), partial(abs, -4)]
    assert list(Cores().each(tasks)) == [1, 2, KILLED, 4]
