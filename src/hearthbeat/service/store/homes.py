"""Homes, and what people have said of them."""

import tomllib
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import sqlalchemy as sa
import tomli_w
from pydantic import Field, StringConstraints

from hearthbeat.detectors.deviation_cost import check_rules
from hearthbeat.errors import InputError, NotFoundError
from hearthbeat.options import Sensitivity
from hearthbeat.service.store import schema
from hearthbeat.service.store.records import Numbered, Records, Row
from hearthbeat.sources.home import ACTIVITY_KINDS, Home, Kind, Room, Sensor
from hearthbeat.sources.limits import MAX_YEARS
from hearthbeat.sources.plans import Date, Period, Plans, Strict
from hearthbeat.sources.rows import listed
from hearthbeat.sources.settings import HomeSettings, known_timezone, parse_settings
from hearthbeat.timeline.frame import from_us, to_us
from hearthbeat.wording import say

# Names go into the subjects of messages, so they hold no line breaks.
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=300, pattern=r"^[^\p{Cc}]+$")
]
Prose = Annotated[str, StringConstraints(max_length=4000, pattern=r"^[^\x00]*$")]
LONGEST_PERIOD = timedelta(days=366)
_HOME, _FROM_US = schema.homes.c, sa.bindparam("from_us", type_=sa.BigInteger)
HOLDING = schema.homes.select().filter_by(id=sa.bindparam("home")).with_for_update()
JUDGING_AGAIN = (
    schema.homes.update()
    .filter_by(id=sa.bindparam("home"))
    .values(
        changed_from_us=sa.case(
            (_HOME.changed_from_us < _FROM_US, _HOME.changed_from_us), else_=_FROM_US
        ),
        revision=_HOME.revision + sa.bindparam("revised"),
    )
)


class HomeChanges(Strict):
    name: Name | None = None
    timezone: str | None = None
    sensitivity: Sensitivity | None = None
    settings: str | None = Field(
        default=None, pattern=r"^[^\x00]*$", description="As in home.toml."
    )


class MarkedPeriod(Period):
    kind: Literal["away", "expected"]
    note: Prose = ""


class Note(Strict):
    date: Date
    text: Prose = Field(min_length=1)
    alert: Numbered | None = None


def held(records: Records, home: int) -> Row:
    """Until the transaction ends, no other process adds to this home."""
    if not (row := records.connection.execute(HOLDING, {"home": home}).first()):
        raise NotFoundError("There is no such home.")
    return row


def home_numbered(records: Records, number: int) -> Row:
    if not (home := records.last(schema.homes, id=number)):
        raise NotFoundError("There is no such home.")
    return home


def folded_name(name: str) -> str:
    return " ".join(name.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split())


def by_name(homes: Sequence[Row], *, formerly: bool = False) -> dict[str, Row]:
    former = {folded_name(name): h for h in homes for name in h.former_names if formerly}
    return former | {folded_name(home.name): home for home in homes}


def named(records: Records, name: str) -> Row | None:
    names = records.connection.execute(sa.select(schema.homes.c.id, schema.homes.c.name))
    wanted = folded_name(name)
    number = next((number for number, own in names.all() if folded_name(own) == wanted), None)
    return records.last(schema.homes, id=number) if number else None


def chosen_home(records: Records, name: str | None) -> Row:
    """The only one needs no name."""
    homes = records.all(schema.homes)
    if found := named(records, name) if name else len(homes) == 1 and homes[0]:
        return found
    if not homes:
        raise InputError("There is no home yet; add one with `hearthbeat setup`.")
    raise InputError(f"Name one of the homes: {listed([home.name for home in homes])}.")


def day_start_us(home: Row, day: date) -> int:
    return to_us(datetime.combine(day, time(), ZoneInfo(home.timezone)))


def local(home: Row | None, time_us: int) -> datetime:
    return from_us(time_us, ZoneInfo(home.timezone if home else "UTC"))


def judge_again(records: Records, home: int, from_us: int, *, revised: bool = False) -> None:
    records.connection.execute(
        JUDGING_AGAIN, {"home": home, "from_us": from_us, "revised": int(revised)}
    )


def _own_part(settings: str, name: str) -> str:
    """A file for many homes must not carry the others' names into this one's export."""
    given = {key.lower(): value for key, value in tomllib.loads(settings).items()}
    if "homes" not in given:
        return settings
    own = given.pop("homes").get(name)
    return tomli_w.dumps(given | ({"homes": {name: own}} if own else {}))


def _checked(records: Records, changes: HomeChanges, home: Row | None) -> dict[str, object]:
    values = changes.model_dump(exclude_none=True)
    if changes.name and (same := named(records, changes.name)) and same != home:
        raise InputError(f"There is already a home named {same.name}.")
    if changes.settings is not None:
        name = changes.name or (home.name if home else "")
        own = parse_settings(changes.settings, "home.toml").of(name)
        check_rules(own.marker_rules)
        if zone := own.timezone:
            values.setdefault("timezone", zone)
        values["settings"] = _own_part(changes.settings, name)
    if "timezone" in values:
        values["timezone"] = known_timezone(values["timezone"])
    return values


def add_home(records: Records, given: HomeChanges) -> Row:
    values = {"sensitivity": Sensitivity.NORMAL} | _checked(records, given, None)
    if not given.name:
        raise InputError("A new home needs a name.")
    if "timezone" not in values:
        raise InputError(
            f"There is no home {given.name} yet; a new one needs a time zone, "
            "such as Europe/London."
        )
    home = records.add(schema.homes, **values)
    records.audit("home added", home.id)
    return home


def _can_see(records: Records, home: Row) -> bool:
    sensors = described(records, home, records.all(schema.sensors, home=home.id)).sensors
    return any(s.kind in ACTIVITY_KINDS and s.sign_of_life is not False for s in sensors)


def change_home(records: Records, number: int, changes: HomeChanges) -> Row:
    home = held(records, number)
    given = _checked(records, changes, home)
    if values := {name: value for name, value in given.items() if getattr(home, name) != value}:
        former = [*home.former_names, *[home.name] * ("name" in values)]
        records.change(schema.homes, number, former_names=former, **values)
        if (zone := home_settings(now := held(records, number)).timezone) and zone != now.timezone:
            records.change(schema.homes, number, settings=with_settings(now).settings)
        if _can_see(records, home) and not _can_see(records, held(records, number)):
            raise InputError(say("setup.no_sign_of_life"))
        # A new name or sensitivity does not rewrite what was said in the past.
        is_correction = bool(values.keys() & {"timezone", "settings"})
        judge_again(records, number, 0 if is_correction else records.now_us, revised=True)
        records.audit("home changed", number, ", ".join(values))
    return held(records, number)


def home_settings(home: Row) -> HomeSettings:
    settings = parse_settings(home.settings, "home.toml")
    return settings.of(next(iter(settings.homes), ""))  # it may have been renamed since


def with_settings(home: Row, **sections: object) -> HomeChanges:
    """Its `home.toml` with these in place of what it had."""
    given = {key.lower(): value for key, value in tomllib.loads(home.settings).items()}
    for own in (given, *given.get("homes", {}).values()):
        for key in [key for key in own if key.lower() in (*sections, "timezone")]:
            del own[key]
    return HomeChanges(settings=tomli_w.dumps(given | sections))


def described(records: Records, home: Row, sensors: Sequence[Row]) -> Home:
    marked: dict[str, list[object]] = {"away": [], "expected": [], "not_learned": [], "faults": []}
    for period in records.all(schema.periods, home=home.id):
        marked[period.kind].append({"from": period.first, "to": period.last})
    for review in records.all(schema.reviews, home=home.id):
        if review.outcome in schema.EXPECTED_OUTCOMES:
            marked["expected"].append({"from": review.date, "to": review.date})
        elif review.outcome != schema.Outcome.FALSE_ALARM:
            marked["not_learned"].append(review.date)
        if review.sensor:
            marked["faults"].append({"sensor": review.sensor, "confirmed": review.date})
    settings = home_settings(home)
    plans = settings.together_with(Plans.model_validate(marked))
    found = (Sensor(s.name, Kind(s.kind), s.room and Room(s.room)) for s in sensors)
    corrected = sorted(map(settings.correct, found), key=lambda sensor: sensor.name)
    return settings.model_copy(update=dict(plans)).home(home.name, home.timezone, corrected)


def _period_changed(records: Records, home: Row, period: Row, action: str) -> None:
    judge_again(records, home.id, day_start_us(home, period.first), revised=True)
    records.audit(action, home.id, f"{period.kind}, {period.first} to {period.last}")


def mark_period(records: Records, home: Row, period: MarkedPeriod) -> Row:
    today = local(home, records.now_us).date()
    if (
        period.last - period.first > LONGEST_PERIOD
        or abs(period.first.year - today.year) > MAX_YEARS
    ):
        raise InputError(say("setup.bad_period"))
    row = records.add(schema.periods, home=home.id, author=records.who, **period.model_dump())
    _period_changed(records, home, row, "period marked")
    return row


def unmark_period(records: Records, home: Row, number: int) -> None:
    if not (row := records.last(schema.periods, home=home.id, id=number)):
        raise NotFoundError("This home has no such period.")
    records.remove(schema.periods, id=number)
    _period_changed(records, home, row, "period removed")


def add_note(records: Records, home: Row, note: Note) -> Row:
    if note.alert is not None and not records.last(schema.alerts, home=home.id, id=note.alert):
        raise NotFoundError("This home has no such alert.")
    records.audit("note added", home.id, note.date)
    signed = {"author": records.who, "time_us": records.now_us}
    return records.add(schema.notes, home=home.id, **signed, **note.model_dump())
