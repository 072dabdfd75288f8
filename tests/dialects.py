"""One home's rows of time (UTC), sensor and state, written as each source would have them."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC

import polars as pl
import xlsxwriter

ENTITIES = {
    "Bedroom": "binary_sensor.bedroom_motion",
    "Bathroom": "binary_sensor.bathroom_motion",
    "Kitchen": "binary_sensor.kitchen_motion",
    "Lounge": "binary_sensor.lounge_motion",
    "Front Door": "binary_sensor.front_door",
}
RECORDER = """
CREATE TABLE schema_changes (change_id INTEGER PRIMARY KEY, schema_version INTEGER);
CREATE TABLE recorder_runs (run_id INTEGER PRIMARY KEY, start DATETIME, "end" DATETIME,
    closed_incorrect BOOLEAN);
CREATE TABLE states_meta (metadata_id INTEGER PRIMARY KEY, entity_id TEXT UNIQUE);
CREATE TABLE state_attributes (attributes_id INTEGER PRIMARY KEY, shared_attrs TEXT);
CREATE TABLE states (state_id INTEGER PRIMARY KEY, metadata_id INTEGER, state TEXT,
    last_updated_ts FLOAT, last_changed_ts FLOAT, old_state_id INTEGER, attributes_id INTEGER);
CREATE INDEX by_entity ON states (metadata_id, last_updated_ts);
"""


def frame(rows):
    return pl.DataFrame(sorted(rows), ["time", "sensor", "value"], orient="row")


def plain(rows, path):
    frame(rows).write_csv(path)


def history(rows, path):
    stamp = pl.col("time").dt.to_string("%Y-%m-%dT%H:%M:%S%.3fZ")
    named = frame(rows).select(
        entity_id=pl.col("sensor").replace(ENTITIES), state="value", last_changed=stamp
    )
    named.sort("entity_id", maintain_order=True).write_csv(path)


def recorder(rows, path, runs=None, attributes=None, schema=53):
    """`runs` are (start, end, crashed); by default there is one, around the rows."""
    rows = sorted(rows, key=lambda row: row[0])
    names = {s: n for n, s in enumerate(dict.fromkeys(row[1] for row in rows))}
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(RECORDER)
        database.execute("INSERT INTO schema_changes VALUES (1, ?)", (schema,))
        for start, end, crashed in runs or [(rows[0][0], rows[-1][0], False)]:
            run = (str(start), end and str(end), crashed)
            database.execute("INSERT INTO recorder_runs VALUES (NULL, ?, ?, ?)", run)
        for name, n in names.items():
            about = json.dumps((attributes or {}).get(name, {}))
            database.execute("INSERT INTO states_meta VALUES (?, ?)", (n, ENTITIES.get(name, name)))
            database.execute("INSERT INTO state_attributes VALUES (?, ?)", (n, about))
        database.executemany(
            "INSERT INTO states VALUES (NULL, ?1, ?2, ?3, NULL, 0, ?1)",
            [(names[s], v, t.replace(tzinfo=UTC).timestamp()) for t, s, v in rows],
        )


def messages(rows):
    """As (time, topic, payload)."""
    for time, sensor, value in sorted(rows):
        state = {"contact": value == "off"} if "Door" in sensor else {"occupancy": value == "on"}
        yield time, f"zigbee2mqtt/{sensor}", state | {"linkquality": 90}


def log_lines(published):
    return "".join(
        f"[{time:%Y-%m-%d %H:%M:%S}] info: \tz2m:mqtt: MQTT publish: "
        f"topic '{topic}', payload '{json.dumps(payload)}'\n"
        for time, topic, payload in published
    )


def zigbee_log(rows, path):
    path.write_text(log_lines(messages(rows)))


def old_zigbee_log(rows, path):
    line = "\x1b[32mZigbee2MQTT:info \x1b[39m {}: MQTT publish: topic '{}', payload '{}'\n"
    path.write_text("".join(line.format(t, to, json.dumps(p)) for t, to, p in messages(rows)))


def zigbee_json_lines(rows, path):
    stamped = ({"topic": to, "payload": p | {"last_seen": f"{t}Z"}} for t, to, p in messages(rows))
    path.write_text("\n".join(map(json.dumps, stamped)))


def device_json_lines(rows, path):
    flat = ({"time": str(t), "device": to.split("/")[1], **p} for t, to, p in messages(rows))
    path.write_text("\n".join(map(json.dumps, flat)))


def json_lines(rows, path):
    frame(rows).write_ndjson(path)


def parquet(rows, path):
    frame(rows).write_parquet(path)


def workbook(rows, path):
    """With a title, a sheet of notes, and the date apart from the time."""
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write(0, 0, "Ring on Sundays")
        sheet = book.add_worksheet("Events")
        day, clock = (book.add_format({"num_format": form}) for form in ("dd/mm/yy", "hh:mm:ss"))
        sheet.write(0, 0, "Kitchen and other sensors")
        sheet.write_row(2, 1, ["Date", "Time", "Sensor", "State"])
        for line, (time, sensor, value) in enumerate(sorted(rows), start=3):
            sheet.write_datetime(line, 1, time.date(), day)
            sheet.write_datetime(line, 2, time.time(), clock)
            sheet.write_row(line, 3, [sensor, value == "on"])


def _pivot(rows):
    return frame(rows).pivot("sensor", index="time", values="value")


def sparse_wide(rows, path):
    _pivot(rows).write_csv(path)


def filled_wide(rows, path):
    filled = _pivot(rows).fill_null(strategy="forward")
    filled.with_columns((pl.exclude("time") == "on").cast(int)).write_csv(path)


def newest_first_wide(rows, path):
    _pivot(rows).fill_null(strategy="forward").reverse().rename({"time": ""}).write_csv(path)


def intervals(rows, path):
    spans = frame(rows).with_columns(end=pl.col("time").shift(-1).over("sensor"))
    spans.filter(value="on").select(start="time", end="end", sensor="sensor").write_csv(path)


WRITERS = [
    *(history, recorder, zigbee_log, old_zigbee_log, zigbee_json_lines, device_json_lines),
    *(json_lines, parquet, workbook, sparse_wide, filled_wide, newest_first_wide, intervals),
]
