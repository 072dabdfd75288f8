"""Homes, carers and on-call hours from one table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hearthbeat.errors import InputError
from hearthbeat.service.delivery.recipients import (
    NewRecipient,
    Shift,
    add_recipient,
    recipient_named,
)
from hearthbeat.service.store import homes, schema, users
from hearthbeat.service.store.homes import HomeChanges, folded_name
from hearthbeat.service.store.records import Records, Row
from hearthbeat.sources import limits
from hearthbeat.sources.files.cells import column_roles
from hearthbeat.sources.files.delimited import delimited_table
from hearthbeat.sources.files.file import File
from hearthbeat.sources.files.text import Text
from hearthbeat.sources.layouts.columns import HOME_COLUMNS
from hearthbeat.sources.rows import SetAside, tidy
from hearthbeat.sources.settings import explain_invalid, known_timezone

COLUMNS = {
    "home": HOME_COLUMNS,
    "timezone": "timezone time_zone zone",
    "carer": "carer caregiver nurse owner",
    "notify": "notify url notification",
    "rank": "rank order",
    "days": "days day on_call",
    "from": "from start",
    "to": "to end until",
}
MAX_ROWS = 20_000
Entry = dict[str, Any]


@dataclass
class Enrolled:
    homes: int = 0
    recipients: int = 0
    welcomes: dict[str, str] = field(default_factory=dict)  # for those without a password yet


def _is_header(cells: Sequence[str]) -> bool:
    return "home" in column_roles(cells, COLUMNS)


def read_roster(path: Path, name: str) -> tuple[list[Entry], list[str]]:
    """With the names of the columns that are not used."""
    text = Text(File.at(path), "utf-8", aside := SetAside())
    if not (table := delimited_table(text, _is_header)):
        raise InputError(f"{name} needs a header with a home column, such as {','.join(COLUMNS)}.")
    roles = column_roles(table.header, COLUMNS)
    unused = [h for n, h in enumerate(table.header) if h.strip() and n not in roles.values()]
    cells = (b.select("line", **{r: str(c) for r, c in roles.items()}) for b in table.batches())
    entries = [
        entry for batch in cells for entry in tidy(batch, list(COLUMNS)).iter_rows(named=True)
    ]
    if aside.parts:
        raise InputError(f"{name} seems to be cut off in its last line; end it with a line break.")
    limits.check(name, len(entries), MAX_ROWS, "rows")
    return entries, unused


def _shift(entry: Entry) -> Shift | None:
    given = {key: entry[key] for key in ("days", "from", "to") if entry[key]}
    return Shift.model_validate({"from": "0:00", "to": "0:00"} | given) if given else None


def _add_recipient(records: Records, home: Row, label: str, entries: Sequence[Entry]) -> bool:
    """What the table does not say of a recipient who is there already stays as it was."""
    given = {key: next((e[key] for e in entries if e[key]), None) for key in ("notify", "rank")}
    shifts = list(filter(None, map(_shift, entries)))
    known = recipient_named(records, home.id, label)
    if not (known or given["notify"]):
        if shifts or given["rank"]:
            raise InputError(f"{label} has hours or a rank, but no notify URL.")
        return False
    values = (known.preferences | {"url": known.url} if known else {}) | (
        {"on_call": shifts} if shifts else {}
    )
    values |= {
        key: value for key, value in zip(("url", "rank"), given.values(), strict=True) if value
    }
    add_recipient(records, NewRecipient.model_validate(values | {"label": label, "home": home.id}))
    return True


def _check_together(entry: Entry, zone: str, url: str | None) -> None:
    """What cannot be kept is refused, and never passed over."""
    if entry["timezone"] and known_timezone(entry["timezone"]) != zone:
        raise InputError(f"{entry['home']} is in {zone}; change that under its Set-up.")
    if not entry["carer"] and any(entry[key] for key in ("notify", "rank", "days", "from", "to")):
        raise InputError("Name the carer that this row is about.")
    if entry["notify"] not in (None, url):
        raise InputError(f"{entry['carer']} has two notify URLs; give each a name of its own.")
    _shift(entry)


def enrol(records: Records, entries: Sequence[Entry], name: str) -> Enrolled:
    """All of it or, where a row cannot be used, none. It removes nothing."""
    known = homes.by_name(records.all(schema.homes), formerly=True)
    urls = {folded_name(e["carer"]): e["notify"] for e in entries if e["carer"] and e["notify"]}
    groups: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        carer = folded_name(entry["carer"] or "")
        groups[folded_name(entry["home"] or ""), carer].append(entry)
    done = Enrolled()
    zones = {folded_name(e["home"] or ""): e["timezone"] for e in entries if e["timezone"]}
    for (key, carer), own in groups.items():
        entry = own[0]
        try:
            if key not in known:
                given = HomeChanges(name=own[0]["home"], timezone=zones.get(key))
                known[key], done.homes = homes.add_home(records, given), done.homes + 1
            for entry in own:
                _check_together(entry, known[key].timezone, urls.get(carer))
            if not carer:
                continue
            user = users.let_in(records, own[0]["carer"], known[key].id)
            if not (user.password_hash or user.name in done.welcomes):
                done.welcomes[user.name] = users.welcome_path(records, user.id)
            own[-1]["notify"] = own[-1]["notify"] or urls.get(carer)  # it need be given only once
            done.recipients += _add_recipient(records, known[key], user.name, own)
        except (InputError, ValidationError) as error:
            why = (
                f"{explain_invalid(error.errors()[0])}."
                if isinstance(error, ValidationError)
                else error
            )
            raise InputError(f"{name}, line {entry['line']}: {why}") from None
    return done
