"""Make a home from a seed and a persona, or start from a real one, and write changes into it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.folders import private_folder
from hearthbeat.options import Kit, chosen
from hearthbeat.simulation.changes import CHANGES
from hearthbeat.simulation.editing import Editor
from hearthbeat.simulation.faults import with_faults
from hearthbeat.simulation.life import Life
from hearthbeat.simulation.personas import PERSONAS
from hearthbeat.simulation.sensing import Sensing
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import Home
from hearthbeat.sources.reading import PathLike, read
from hearthbeat.sources.settings import draft_settings, known_timezone
from hearthbeat.tables import write_csv

MAX_DAYS = 3660
FIRST_DAY = date(2026, 1, 5)
TIMEZONE = "Europe/London"
FILES = ("events.csv", "changes.csv", "home.toml")
LOCAL_STAMP = "%Y-%m-%d %H:%M:%S%.3f"

Change = tuple[str, date | int | str] | str  # a name with a date or a day from 1; or `name@day`


@dataclass(frozen=True)
class Simulation:
    """`events` is ready for `analyze`. `changes` lists what was written in, and `truth` what a
    simulated person was doing before that, and `visits` when they had company."""

    home: Home
    events: pl.DataFrame
    changes: pl.DataFrame
    truth: pl.DataFrame | None = None
    visits: pl.DataFrame | None = None

    def write(self, folder: PathLike) -> None:
        """Write `events.csv`, `changes.csv` and `home.toml`."""
        folder = private_folder(folder)
        stamps = self.events.with_columns(pl.col("time").dt.to_string(LOCAL_STAMP))
        events, changes, settings = (folder / name for name in FILES)
        write_csv([stamps], events)
        write_csv([self.changes], changes)
        settings.write_text(draft_settings([self.home]), encoding="utf-8")


def _parsed(change: Change) -> tuple[str, date | int]:
    name, when = change.partition("@")[::2] if isinstance(change, str) else change
    try:
        day = int(str(when)) if str(when).isdigit() else date.fromisoformat(str(when))
        return name.lower(), day
    except ValueError:
        examples = "late-rising@40 or late-rising@2026-02-13"
        raise InputError(f"The change {name} needs a day's number or a date: {examples}.") from None


def change_home(
    recording: Recording, changes: Iterable[Change], seed: int = 0, *, skip_impossible: bool = False
) -> Simulation:
    """Write changes into any home, such as one from `read`. Some need a sensor in some room."""
    editor, dates, written = Editor(recording, np.random.default_rng(seed)), recording.dates, []
    for name, when in map(_parsed, changes):
        if name not in CHANGES:
            raise InputError(f"{name!r} is not one of the changes: {', '.join(CHANGES)}.")
        number = when if isinstance(when, int) else (when - dates[0]).days + 1
        if not 1 <= number <= len(dates):
            span = f"days 1 to {len(dates)}, {dates[0]} to {dates[-1]}"
            raise InputError(f"{name} cannot be on day {when}: the home has {span}.")
        editor.day = dates[number - 1]
        try:
            CHANGES[name](editor)
        except InputError as error:
            if skip_impossible:
                continue
            raise InputError(f"{name} {error}.") from None
        written.append((editor.day, name, CHANGES[name].__doc__))
    schema = {"date": pl.Date, "change": pl.String, "description": pl.String}
    return Simulation(editor.home, editor.table(), pl.DataFrame(written, schema, orient="row"))


def changed_recording(
    recording: Recording, changes: Mapping[date, str], rng: np.random.Generator
) -> Recording:
    """A change that needs a sensor which the home lacks is passed over."""
    editor = Editor(recording, rng)
    for day, name in changes.items():
        editor.day = day
        with suppress(InputError):
            CHANGES[name](editor)
    return replace(recording, events=editor.events())


def simulate(
    *,
    days: int = 60,
    seed: int = 0,
    persona: str = "steady",
    kit: Kit | str = "full",
    faults: bool = True,
    changes: Iterable[Change] = (),
    start: date = FIRST_DAY,
    timezone: str = TIMEZONE,
) -> Simulation:
    """A made-up home. The same arguments give the same events."""
    if persona not in PERSONAS:
        raise InputError(f"{persona!r} is not one of the personas: {', '.join(PERSONAS)}.")
    if not 1 <= days <= MAX_DAYS or seed < 0:
        raise InputError(f"Simulate 1 to {MAX_DAYS} days, with a seed of 0 or more.")
    if not isinstance(start, date) or not 1971 <= start.year <= 2200:
        raise InputError("The start must be a date from 1971 to 2200.")
    kit, timezone, rng = chosen(Kit, kit), known_timezone(timezone), np.random.default_rng(seed)

    def minute(day: int, hour: int) -> float:
        moment = datetime.combine(start + timedelta(days=day), time(hour), ZoneInfo(timezone))
        return moment.timestamp() / 60

    def on_clock(column: str) -> pl.Expr:
        times = (pl.col(column) * 60_000).cast(pl.Int64).cast(pl.Datetime("ms", "UTC"))
        return times.dt.convert_time_zone(timezone)

    person = PERSONAS[persona].varied(rng)
    life = Life(person, rng, start=minute(0, 0))
    # Counted back from noon, so that the routine keeps to the clock when that changes.
    life.live([minute(day, 12) - 720 for day in range(days)])
    rows = Sensing(life, person, kit, rng).rows(midnight=minute(0, 0))
    rows = with_faults(rows, kit, rng) if faults else rows
    rows = rows.filter(pl.col("minute").is_between(minute(0, 0), minute(days, 0), closed="left"))
    table = rows.select(on_clock("minute").alias("time"), "sensor", "value")
    spells = [(spell.start, spell.end, spell.activity.name.lower()) for spell in life.spells]
    truth = pl.DataFrame(spells, ["start", "end", "activity"], orient="row")
    changed = change_home(read(table, timezone=timezone).recordings[0], changes, seed)
    visits = pl.DataFrame(life.visits, dict.fromkeys(("start", "end"), pl.Float64), orient="row")
    truth, visits = (t.with_columns(on_clock("start"), on_clock("end")) for t in (truth, visits))
    return replace(changed, truth=truth, visits=visits)
