"""A column for each sensor, or for each thing that a device measures; TIHM's sleep table too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.options import DateOrder
from hearthbeat.sources.coverage import is_hub
from hearthbeat.sources.files.cells import Table, cell, column_roles, plain_names
from hearthbeat.sources.home import ACTIVITY_KINDS, Kind
from hearthbeat.sources.layouts import columns
from hearthbeat.sources.layouts.summaries import count_columns
from hearthbeat.sources.naming import Values, describe, named_kind, names_a_sensor, room_named
from hearthbeat.sources.rows import RawRows, Reports, SetAside, naming
from hearthbeat.sources.stamps import parse_stamps
from hearthbeat.sources.values import FILLERS, STATES, parse_values

NAMES = {role: columns.COLUMN_NAMES[role] for role in ("stamp", "home", "label")} | {
    "stamp": f"window_start {columns.STAMPS} hour {columns.INDEXES}",
    "sensor": f"{columns.SENSORS} {columns.ROOMS}",
}
LOGGER = "Logger"
NEARLY_ALL, MOSTLY, LEAST_STEPS = 0.9, 0.8, 5
COUNTED_EVERY = timedelta(minutes=10)  # or less often; quicker tables are read as events
HEARD_EVERY = "10m"
OUT_OF_ORDER = 0.05
CELLS = pl.selectors.digit()
OFF_WORDS = [word for word, number in STATES.items() if not number]
CLOSED_WHEN_TRUE = {
    **dict.fromkeys("true 1 1.0 wahr vrai verdadero waar".split(), "closed"),
    **dict.fromkeys("false 0 0.0 falsch faux falso onwaar".split(), "open"),
}


def _said(column: int) -> pl.Expr:
    """Null where a cell is empty, however the program that wrote it spells that."""
    return pl.when(~cell(column).str.to_lowercase().is_in(FILLERS)).then(cell(column))


def is_wide(header: Sequence[str]) -> bool:
    roles = columns.event_roles(header, NAMES)
    others = [name for n, name in enumerate(header) if n not in roles.values()]
    if "stamp" not in roles:
        return False
    if "sensor" not in roles:
        return any(map(names_a_sensor, others))
    # Beside a sensor's name, a battery or a light level alone leaves each row a firing.
    has_value = column_roles(header, {"value": columns.COLUMN_NAMES["value"]})
    bare = (name for name in plain_names(others) if "_" not in name)
    return not has_value and any(named_kind(name) in ACTIVITY_KINDS for name in bare)


def _heard_now_and_then(rows: pl.DataFrame, _: SetAside) -> pl.DataFrame:
    wall = pl.col("wall")
    slot = wall.dt.truncate(HEARD_EVERY)
    is_kept = (slot != slot.shift()).fill_null(True) | (wall == wall.max())
    return rows.filter(~is_hub | is_kept.over("home", is_hub))


def _direction(walls: pl.Series) -> int:
    """1 for oldest first, -1 for newest first, and 0 for rows in no order."""
    steps = walls.drop_nulls().cast(pl.Int64).diff().sign()
    ahead, back = int((steps == 1).sum()), int((steps == -1).sum())
    return 0 if min(ahead, back) > OUT_OF_ORDER * (ahead + back) else -1 if back > ahead else 1


@dataclass(frozen=True)
class Wide:
    table: Table

    @cached_property
    def _roles(self) -> dict[str, int]:
        return columns.event_roles(self.table.header, NAMES)

    @cached_property
    def _sensors(self) -> dict[int, str]:
        named = {n: name.strip() for n, name in enumerate(self.table.header) if name.strip()}
        own = {n: name for n, name in named.items() if n not in self._roles.values()}
        if "sensor" in self._roles:
            return {n: name for n, name in own.items() if named_kind(name)}
        # A sheet called `Kitchen` places its column `Motion`.
        title = self.table.title if room_named(self.table.title) else ""
        return {
            n: f"{title} {name}" if title and named_kind(name) and not room_named(name) else name
            for n, name in own.items()
        }

    @cached_property
    def _readings(self) -> dict[int, pl.DataFrame]:
        """The sample's values, parsed, of each column that names motion or a door."""
        return {
            n: parse_values(self.table.sample.select(value=_said(n)))
            for n, name in self._sensors.items()
            if names_a_sensor(name) and describe(name, Values.ON_OFF).kind in ACTIVITY_KINDS
        }

    @cached_property
    def _steps(self) -> pl.Series:
        stamp = columns.role_cells(self.table, self._roles)["stamp"]
        walls = parse_stamps(self.table.sample.select(stamp=stamp.str.strip_chars()), None)
        either = pl.coalesce("wall", "month_first")
        return walls.select(either.unique().sort().diff()).to_series().drop_nulls()

    @property
    def holds_counts(self) -> bool:
        """Numbers for rooms, by the hour or some such round step."""
        rooms = count_columns(self.table.header)
        if not rooms or "sensor" in self._roles:
            return False
        words = pl.any_horizontal(cell(n).str.contains(r"^\p{L}+$") for n in rooms)
        if self.table.sample.select(words.mean() > 0.5).item():
            return False
        is_binary = (
            self._readings
            and not self._numbers.select(pl.any_horizontal(pl.all() > 1).any()).item()
        )
        minutes = (self._steps.dt.total_seconds() / 60).round()
        is_round = (minutes % 5 == 0) & (minutes >= COUNTED_EVERY.seconds / 60)
        if is_binary and (minutes < 60).any():
            return False
        return is_round.sum() >= NEARLY_ALL * len(minutes)

    @cached_property
    def _numbers(self) -> pl.DataFrame:
        return pl.DataFrame({str(n): own["number"] for n, own in self._readings.items()})

    @cached_property
    def _counting(self) -> list[int]:
        """The columns that say how often their sensor fired."""
        numbers = ((n, own["number"].drop_nulls()) for n, own in self._readings.items())
        return [
            n for n, own in numbers if (own % 1 == 0).all() and own.min() == 0 and (own > 1).any()
        ]

    @cached_property
    def _is_regular(self) -> bool:
        steps = self._steps.dt.total_seconds().to_frame("step")
        is_usual = (pl.col("step") - pl.median("step")).abs() <= 1
        return len(steps) >= LEAST_STEPS and steps.select(is_usual.mean() >= NEARLY_ALL).item()

    @property
    def _marks_firings(self) -> bool:
        """Each row marks the sensor that fired. A log of states has no reason to repeat a row."""
        cells = pl.struct(cell(n) for n in self._sensors)
        repeats = self.table.sample.select(cells == cells.shift()).to_series()
        on = self._numbers.select(pl.sum_horizontal(pl.all() > 0)).to_series()
        lit = int((on > 0).sum())
        is_alone = (on == 1).sum() >= MOSTLY * lit
        return is_alone and (repeats & (on > 0)).sum() > (1 - NEARLY_ALL) * lit

    @cached_property
    def _reports(self) -> Reports:
        if not self._readings or "sensor" in self._roles:
            return Reports.EITHER if self._readings else Reports.STATES
        filled = sum(own["value"].count() for own in self._readings.values())
        width = len(self._readings)
        if self._counting:
            return Reports.CHANGES
        if filled <= len(self._numbers) * max(width / 2, min(width * NEARLY_ALL, 1.2)):
            return Reports.EITHER
        is_never_off = not self._numbers.select(pl.any_horizontal(pl.all() == 0).any()).item()
        fires = is_never_off or (not self._is_regular and self._marks_firings)
        return Reports.CHANGES if fires else Reports.STATES

    @cached_property
    def _is_sampled(self) -> bool:
        """On a clock, so that its rows show the logger to be alive."""
        return bool(self._readings) and self._reports is not Reports.EITHER and self._is_regular

    def _value(self, column: int) -> pl.Expr:
        value, word = _said(column), _said(column).str.to_lowercase()
        if plain_names([self.table.header[column]]) == ["contact"]:  # as Zigbee2MQTT has it
            return word.replace(CLOSED_WHEN_TRUE)
        if column not in self._readings or self._reports is not Reports.CHANGES:
            return value
        is_off = word.is_in(OFF_WORDS) | value.str.contains(r"^0([.,]0*)?$")
        is_count = value.str.contains(r"^\d+([.,]0*)?$") & (column in self._counting)
        return pl.when(is_count & ~is_off).then(pl.lit("1")).when(~is_off).then(value)

    def _column_rows(self, batch: pl.DataFrame, column: int, direction: int) -> pl.LazyFrame:
        name, value = self._sensors[column], self._value(column)
        is_news = value.is_not_null()
        # Repeats are only the table being filled in, and must not pass for a sensor's heartbeat.
        if self._reports is Reports.STATES and direction:
            held = value.forward_fill() if direction > 0 else value.backward_fill()
            changed = value.ne_missing(held.shift(direction))
            whose = [role for role in ("home", "sensor") if role in self._roles]
            is_news &= changed.over(whose) if whose else changed
        sensor = pl.lit(name)
        if "sensor" in self._roles:
            sensor = pl.concat_str(pl.col("sensor").str.strip_chars(), sensor, separator=" ")
        declared = pl.lit(None if names_a_sensor(name) else Kind.IGNORED.value, pl.String)
        rows = batch.lazy().filter(is_news)
        return rows.with_columns(sensor=sensor, value=value, declared=declared).drop(CELLS)

    def _batches(self, order: DateOrder | None) -> Iterator[pl.DataFrame]:
        shared = columns.role_cells(self.table, self._roles)
        beat = {"sensor": pl.lit(LOGGER), "value": pl.lit("on"), "declared": pl.lit(Kind.HUB.value)}
        for cells in self.table.batches():
            batch = cells.with_columns(**shared).with_columns(pl.col("stamp").str.strip_chars())
            batch = parse_stamps(batch, order)
            direction = _direction(batch["wall"])
            parts = [self._column_rows(batch, column, direction) for column in self._sensors]
            if self._is_sampled:
                parts.append(batch.lazy().drop_nulls("wall").with_columns(**beat).drop(CELLS))
            yield pl.concat(parts).sort("line", maintain_order=True).collect()

    def read(self, order: DateOrder | None) -> RawRows:
        names = [name.lower() for name in self._sensors.values()]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"{self.table.source} has two columns named {twice!r}; keep one.")
        used = self._roles | {str(n): n for n in self._sensors}
        return RawRows(
            self.table.source,
            self._batches(order),
            self._reports,
            columns.own_zone(self.table, self._roles),
            naming("unused_columns", columns.unused_columns(self.table, used)),
            _heard_now_and_then if self._is_sampled else None,
        )
