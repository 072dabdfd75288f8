"""Backups, old formats, export, erasure and retention."""

import gzip
import io
import sqlite3
import zipfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from homes import at, plain_days, table, with_states
from serving import FELL, Served, on_both

import hearthbeat
from hearthbeat.service.store import schema
from hearthbeat.service.store.copies import back_up, restore
from hearthbeat.service.store.database import FILE_NAME, Store

STORED = sorted((Path(__file__).parent / "stored").glob("store-*.db.gz"))


def lived_in(served):
    served.add_home(settings="pet = false")
    served.add_recipient("anna", url="json://127.0.0.1:1/anna", urgency="routine", weekly=True)
    served.add_recipient("ben")
    due = served.fall()
    served.api("POST", "/homes/1/notes", {"date": "2026-01-10", "text": "=Zebedee visited"})
    served.api(
        "POST", "/homes/1/periods", {"kind": "expected", "from": "2026-01-10", "to": "2026-01-10"}
    )
    served.step()
    served.go_to(due + timedelta(minutes=1))
    served.api("POST", "/homes/1/alerts/1/acknowledgement")


def contents(store):
    with store.reading() as records:
        return {t.name: records.all(t) for t in schema.metadata.sorted_tables if t.name != "audit"}


@on_both
def test_the_migrations_make_the_schema(served):
    with served.store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


@on_both
def test_a_backup_restores_whole_into_the_other_database(served, tmp_path, postgresql):
    lived_in(served)
    back_up(served.store, path := tmp_path / "backup", "a test")
    assert path.stat().st_mode & 0o077 == 0
    url = postgresql.new_database() if served.store.is_sqlite else None
    with closing(Store(tmp_path / "new", url)) as store:
        restore(store, path, "a test")
        assert contents(store) == contents(served.store)
        with store.writing() as records:
            assert records.add(schema.users, name="Next", is_administrator=False).id == 2
        with pytest.raises(hearthbeat.InputError, match="in use"):
            restore(store, path, "a test")


@pytest.mark.parametrize("content", [b"", b"time,sensor\n" * 99])
def test_what_is_no_backup_is_refused(served, write, content):
    with pytest.raises(hearthbeat.InputError, match="not a backup"):
        restore(served.store, write(content), "a test")


def test_there_is_a_store_of_every_format():
    assert [path.name[6:10] for path in STORED] == [
        f"{n + 1:04}" for n in range(int(schema.FORMAT))
    ]


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)
def test_a_store_of_each_format_opens_whole_and_is_watched_on(path, tmp_path, webhook):
    (tmp_path / FILE_NAME).write_bytes(gzip.decompress(path.read_bytes()))
    with closing(Served(tmp_path, None, webhook, at(15, "22:00"))) as served:
        days = served.api("GET", "/homes/1/days")
        assert (len(served.rows("events")), len(days)) == (len(FELL), 15)
        assert served.api("GET", "/homes/1/notes")[0]["text"] == "=Zebedee visited"
        assert served.api("GET", "/homes/1/periods")[0]["kind"] == "expected"
        assert next((r["label"], r["weekly"]) for r in served.api("GET", "/recipients")) == (
            "anna",
            True,
        )
        served.api("DELETE", "/recipients/1"), served.api("DELETE", "/recipients/2")
        served.step()
        served.wait(minutes=3)
        assert served.api("GET", "/homes/1/days") == days
        (alert,) = served.alerts(kind="stillness")
        assert (alert["state"], alert["acknowledged_by"]) == ("open", "Admin")


def test_a_later_format_is_refused(tmp_path):
    Store(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(hearthbeat.InputError, match="later Hearthbeat"):
        Store(tmp_path)


@on_both
def test_a_store_that_is_being_served_cannot_be_had_alone(served):
    served.step()
    with served.store.served(), closing(Store(served.store.folder, served.url)) as other:  # noqa: SIM117
        with pytest.raises(hearthbeat.InputError, match="already serving"), other.alone():
            pass


@on_both
def test_an_export_reads_back_as_the_same_home(served, tmp_path):
    served.add_home(timezone="Europe/Berlin")
    served.live_through(rows := with_states(plain_days(3)), at(3, "00:00"))
    served.api("POST", "/homes/1/notes", {"date": "2026-01-06", "text": "=1+1"})
    with zipfile.ZipFile(io.BytesIO(served.ask("GET", "/api/homes/1/export").content)) as archive:
        archive.extractall(tmp_path / "out")
    read = (
        hearthbeat.read(own, timezone="UTC") for own in (tmp_path / "out/events.csv", table(rows))
    )
    assert next(read).recordings[0].events.equals(next(read).recordings[0].events)
    assert ",'=1+1," in (tmp_path / "out/notes.csv").read_text()
    assert "learning" in (tmp_path / "out/verdicts.csv").read_text()


@on_both
def test_an_erased_home_leaves_no_trace_and_takes_no_other(served):
    lived_in(served)
    served.add_home("Dad")
    served.post([(served.clock.now(), "Hall", None)], 2)
    served.api("DELETE", "/homes/1")
    served.step()
    left = {name: rows for name, rows in contents(served.store).items() if rows}
    assert left.keys() == {"facts", "servers", "users", "tokens", "homes", "sensors", "events"}
    stored = b"".join(p.read_bytes() for p in served.store.folder.rglob("*") if p.is_file())
    assert not any(word in stored for word in (b"Zebedee", b"Mum", b"Bathroom", b"/ben"))
    assert served.ask("POST", "/api/homes/1/events", [], served.tokens[1]).status_code == 401
    assert served.add_home("Gran") == 3


def test_retention_erases_the_old_and_leaves_what_was_said_of_the_rest(served):
    served.add_home()
    served.live_through(rows := plain_days(100), at(99, "12:00"))
    days = served.api("GET", "/homes/1/days")
    served.api("PATCH", "/settings", {"retention_days": 90})
    served.live_through(rows, at(99, "19:00"))
    assert served.post(rows[:5])["stored"] == 0
    assert served.rows("events")[0].time_us >= served.clock.now_us() - 90.01 * 86400e6
    served.api("PATCH", "/homes/1", {"settings": "pet = false"})
    served.go_to(served.clock.now())
    statuses = [day["status"] for day in served.api("GET", "/homes/1/days")]
    assert statuses == [day["status"] for day in days[9:]]
