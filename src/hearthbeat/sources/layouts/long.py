"""A row for each event: plain tables, Home Assistant's history, TIHM's activity and physiology."""

from collections.abc import Sequence

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.sources.files.cells import Table, cell, column_roles, plain_names
from hearthbeat.sources.home import Kind
from hearthbeat.sources.layouts.columns import (
    COLUMN_NAMES,
    event_roles,
    own_zone,
    role_cells,
    unused_columns,
)
from hearthbeat.sources.naming import class_kind, names_a_sensor
from hearthbeat.sources.rows import RawRows, Reports, naming

PHYSIOLOGY = {"patient_id", "date", "device_type", "value", "unit"}
NAMES = COLUMN_NAMES | {"class": "device_class"}
QUANTITIES = "attribute type sensor_type device_type measurement property capability metric _field"
PLAIN_STATES = ["on", "off", "open", "closed", "close", "active", "inactive"]


def is_long(header: Sequence[str]) -> bool:
    return {"stamp", "sensor"} <= event_roles(header).keys() or _is_physiology(header)


def is_of_one_sensor(header: Sequence[str]) -> bool:
    """A time and a value, of the sensor that the file or sheet is named after."""
    return {"stamp", "value"} <= event_roles(header).keys()


def _is_physiology(header: Sequence[str]) -> bool:
    return set(plain_names(header)) >= PHYSIOLOGY


def _declared(classes: pl.Series) -> pl.Series:
    kinds = {name: class_kind(name).value for name in classes.drop_nulls().unique()}
    return classes.replace(kinds)


def _unnamed_value(table: Table, roles: dict[str, int]) -> dict[str, int]:
    """A column full of `on` and `off` is the value, whatever it is called."""
    for column in () if "value" in roles else range(len(table.header)):
        is_state = cell(column).str.to_lowercase().is_in(PLAIN_STATES).fill_null(False)
        if column not in roles.values() and table.sample.select(is_state.mean() > 0.5).item():
            return {"value": column}
    return {}


def _quantity(table: Table, roles: dict[str, int]) -> dict[str, int]:
    """The column that says what each row reports, where one device reports several things."""
    found = column_roles(table.header, {"quantity": QUANTITIES})
    if not found or "value" not in roles or found["quantity"] in roles.values():
        return {}
    kinds = cell(found["quantity"]).n_unique().over(str(roles["sensor"]))
    return found if table.sample.select((kinds > 1).any()).item() else {}


def read_long(table: Table) -> RawRows | None:
    """None if neither a column nor the table's title names the sensor."""
    roles, names = event_roles(table.header, NAMES), plain_names(table.header)
    roles |= _unnamed_value(table, roles)
    cells = role_cells(table, roles)
    if _is_physiology(table.header):
        what, unit = (cell(names.index(name)) for name in ("device_type", "unit"))
        cells["sensor"] = pl.coalesce(pl.format("{} ({})", what, unit), what)
        cells["declared"] = pl.lit(Kind.SPOT_READING.value)
    elif "sensor" not in roles:
        if not names_a_sensor(table.title):
            return None
        cells["sensor"] = pl.when(cell(roles["stamp"]).is_not_null()).then(pl.lit(table.title))
    elif quantity := _quantity(table, roles):
        roles |= quantity
        both = cells["sensor"].str.strip_chars(), cell(quantity["quantity"])
        cells["sensor"] = pl.coalesce(pl.concat_str(both, separator=" "), cells["sensor"])
    if "class" in roles:
        cells["declared"] = cell(roles["class"]).map_batches(_declared, pl.String)
        del cells["class"]
    if "last_changed" in names and "value" not in roles:
        raise InputError(f"{table.source} lacks the state column of a Home Assistant history.")
    return RawRows(
        table.source,
        (batch.select("line", **cells) for batch in table.batches()),
        Reports.STATES
        if {"last_changed", "last_updated"} & set(names) and "value" in roles
        else Reports.EITHER,
        own_zone(table, roles),
        naming("unused_columns", unused_columns(table, roles)),
    )
