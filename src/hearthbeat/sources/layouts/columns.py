"""What the columns of a table of events go by."""

import re
from collections.abc import Sequence

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.sources.files.cells import Table, cell, column_roles, plain_names

_HOMES = "home household house flat patient participant resident client subject service_user person"
HOME_COLUMNS = " ".join(f"{word} {word}_id {word}_name" for word in _HOMES.split())
CLOCKS = "time uhrzeit zeit heure hora tijd 시간 시각 time_of_day clock"
DATES = "date start_date datum fecha 날짜 day"
INDEXES = "unnamed index unnamed:_0 __index_level_0__"  # as pandas writes times
STAMPS = (
    "last_changed timestamp time_stamp datetime date_time date_and_time date_&_time zeitstempel "
    f"horodatage tijdstip 일시 event_time local_time time_utc utc {CLOCKS} {DATES} when ts tst "
    "_time @timestamp epoch unix_time time_ms timestamp_ms recorded_at created_at last_updated "
    "last_seen zeitpunkt datum_uhrzeit datum_und_uhrzeit date_et_heure date_heure fecha_y_hora "
    "fecha_hora datum_tijd tijdstempel 날짜_시간"
)
SENSORS = (
    "entity_id sensor sensor_name sensor_id sensorname sensorid location_name entity device "
    "device_name device_id friendly_name gerät capteur appareil dispositivo apparaat 센서 센서명"
)
ROOMS = "room location area place zone raum zimmer pièce habitación kamer ruimte 위치 장소"
SAYS_UTC = re.compile(r"(?i)(?:^|[\W_])(?:utc|gmt)(?![a-z])([+-]\d\d?(?::?\d\d)?)?")
WITH_ZONE = r"(?i)(z|utc|gmt|:\d\d(\.\d+)?\s*[+-][\d:]+)$"
# For each role, the names that it goes by, best first.
COLUMN_NAMES = {
    "stamp": STAMPS,
    "sensor": f"{SENSORS} name location {ROOMS}",
    "value": "value state reading status message event new_state sensor_value sensor_state _value "
    "val action on_off wert zustand ereignis valeur état événement valor estado evento waarde "
    "toestand 값 상태",
    "home": HOME_COLUMNS,
    "label": "label activity annotation",
    "hint": ROOMS,
    "half": "am_pm ampm",
}


def event_roles(header: Sequence[str], names: dict[str, str] = COLUMN_NAMES) -> dict[str, int]:
    """With `date`, where the `stamp` column may hold only the time of day."""
    roles, plain = column_roles(header, names), plain_names(header)
    if "stamp" in roles and plain[roles["stamp"]] not in DATES.split():
        day = column_roles(header, {"date": DATES})
        if day and day["date"] not in roles.values():
            roles |= day
    return roles


def with_its_day(clock: pl.Expr, day: pl.Expr) -> pl.Expr:
    joined = pl.concat_str(day.str.replace(r"[ T]00:00(:00(\.0+)?)?$", ""), clock, separator=" ")
    return pl.when(clock.str.contains(r"(?i)^\d\d?:\d\d")).then(joined).otherwise(clock)


def role_cells(table: Table, roles: dict[str, int]) -> dict[str, pl.Expr]:
    """Each role's cells, with the date and the time of day joined."""
    names = plain_names(table.header)
    for column in roles.values():
        if names.count(names[column]) > 1:
            raise InputError(
                f"{table.source} has two columns named {table.header[column]!r}; keep one."
            )
    cells = {role: pl.col(str(column)) for role, column in roles.items() if role != "date"}
    if "date" in roles:
        cells["stamp"] = with_its_day(cell(roles["stamp"]), cell(roles["date"]))
    if "half" in roles:
        cells["stamp"] = pl.concat_str(
            cells["stamp"], cells.pop("half"), separator=" ", ignore_nulls=True
        )
    if "stamp" in roles and (utc := SAYS_UTC.search(table.header[roles["stamp"]])):
        stamp = cells["stamp"].str.strip_chars()
        is_bare = stamp.str.contains(":") & ~stamp.str.contains(WITH_ZONE)
        cells["stamp"] = pl.when(is_bare).then(stamp + (utc[1] or "Z")).otherwise(stamp)
    if "hint" in roles and "sensor" in roles:
        # With a room column, `motion` may be the name of a sensor in every room.
        room, sensor = cell(roles["hint"]), cell(roles["sensor"])
        says_room = sensor.str.to_lowercase().str.contains(room.str.to_lowercase(), literal=True)
        cells["sensor"] = (
            pl.when(~says_room).then(pl.format("{} ({})", sensor, room)).otherwise(sensor)
        )
    return cells


def own_zone(table: Table, roles: dict[str, int]) -> str | None:
    """That of typed times, unless it is UTC, which says nothing of the home."""
    zone = table.zones[roles["stamp"]] if table.zones else None
    return None if zone == "UTC" else zone


def unused_columns(table: Table, roles: dict[str, int]) -> list[str]:
    """Worth naming only while one of them may be the home."""
    unused = (name for n, name in enumerate(table.header) if n not in roles.values())
    return [] if "home" in roles else [name for name in unused if name.strip()]
