"""Stored rows to the events that a `Monitor` takes, the same however time is cut up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from hearthbeat.service.store.events import Meaning
from hearthbeat.service.store.gaps import covers
from hearthbeat.service.store.records import Row
from hearthbeat.sources.events import SCHEMA, mark_events
from hearthbeat.sources.home import CONTACT_KINDS, Home
from hearthbeat.sources.naming import Values
from hearthbeat.sources.recording import WORDS_AS_ZERO, is_misfit
from hearthbeat.sources.rows import Reports
from hearthbeat.timeline.frame import NEVER_US

PARSED = pl.Schema(
    {
        "time": SCHEMA["time"],
        "sensor": pl.String(),
        "number": pl.Float64(),
        "reports": pl.String(),
        "replay": pl.Boolean(),
    }
)
Edge = tuple[int, bool, Row]  # a time, whether the gap opens or closes then, and the gap


class Fittings:
    """What is known of a home's sensors."""

    def __init__(self, home: Home, sensors: Sequence[Row]) -> None:
        self.home, self.sources = home, {sensor.name: sensor.source for sensor in sensors}
        self.facts = [(s.id, s.name, s.states_from_us or NEVER_US) for s in sensors]
        self.values = {s.name: Values(s.spelling) for s in sensors if s.spelling}
        columns = {"sensor": pl.Int64, "name": pl.String, "states_from_us": pl.Int64}
        self._table = pl.DataFrame(self.facts, columns, orient="row")

    def parsed(self, stored: pl.DataFrame) -> pl.DataFrame:
        meaning, is_early = pl.col("meaning"), pl.col("time_us") < pl.col("states_from_us")
        fires = (meaning == Meaning.CHANGE) | ((meaning == Meaning.EITHER) & is_early)
        return (
            stored.join(self._table, on="sensor")
            .with_columns(sensor="name", number=pl.col("value").cast(pl.Float64, strict=False))
            .filter(~is_misfit(self.home, self.values))
            .sort("time_us", "sensor", "arrival")
            .select(
                pl.col("time_us").cast(SCHEMA["time"]).alias("time"),
                "sensor",
                number=WORDS_AS_ZERO,
                reports=pl.when(fires)
                .then(pl.lit(Reports.CHANGES.value))
                .otherwise(pl.lit(Reports.STATES.value)),
                replay=meaning == Meaning.OLD,
            )
        )


def _shaping_the_next(rows: pl.DataFrame) -> pl.DataFrame:
    """Each sensor's last two rows, and the last value before its last row."""
    place, last = pl.int_range(pl.len()), pl.len().cast(pl.Int64) - 1
    valued = place.filter(pl.col("number").is_not_null() & (place < last)).max()
    return rows.filter(((place >= last - 1) | place.eq_missing(valued)).over("sensor"))


@dataclass
class Marker:
    _context: pl.DataFrame = field(default_factory=PARSED.to_frame)
    _before_gap: dict[str, float] = field(default_factory=dict)  # of the sensors that are in one
    _unconfirmed: set[str] = field(default_factory=set)

    def _confirming(self, heard: pl.DataFrame) -> pl.DataFrame:
        """A door may have moved in a gap, so its first report afterwards is no sign of life."""
        names = set(heard["sensor"]) if self._before_gap or self._unconfirmed else set()
        doubted, self._unconfirmed = self._unconfirmed & names, self._unconfirmed - names
        self._before_gap = {n: was for n, was in self._before_gap.items() if n not in names}
        if not doubted:
            return heard
        is_first = pl.col("sensor").is_in(doubted) & pl.col("sensor").is_first_distinct()
        return heard.with_columns(
            pl.col("replay") | (is_first & (pl.col("reports") == Reports.STATES))
        )

    def _take(self, rows: pl.DataFrame, home: Home) -> pl.DataFrame:
        both = pl.concat([self._context, rows])
        self._context = _shaping_the_next(both)
        own = both.filter(pl.col("sensor").is_in(rows["sensor"].unique().to_list()))
        own = own.with_columns(blank=False, label=pl.lit(None, pl.String))
        return mark_events(own, home).tail(len(rows))

    def _at_edge(self, fittings: Fittings, edge: Edge, gaps: Sequence[Row]) -> pl.DataFrame:
        """Its sensors go unavailable; or those that have not spoken since are as they were."""
        time_us, opens, gap = edge
        lasting = [g for g in gaps if g.start_us <= time_us < (g.end_us or NEVER_US) and not opens]
        states = {
            name: number
            for name, number in dict(self._context["sensor", "number"].iter_rows()).items()
            if covers(gap, fittings.sources[name])
            and not any(covers(other, fittings.sources[name]) for other in lasting)
        }
        values: dict[str, float | None]
        if opens:
            lost = {name: number for name, number in states.items() if number is not None}
            self._before_gap |= lost
            values = dict.fromkeys(lost)
        else:
            values = {n: self._before_gap.pop(n) for n in states if n in self._before_gap}
            self._unconfirmed |= values.keys() & fittings.home.names(CONTACT_KINDS)
        rows = [(time_us, n, values[n], Reports.STATES.value, True) for n in sorted(values)]
        return pl.DataFrame(rows, PARSED, orient="row")

    def _parts(
        self, rows: pl.DataFrame, fittings: Fittings, edges: Sequence[Edge], gaps: Sequence[Row]
    ) -> Iterator[pl.DataFrame]:
        for edge in (*edges, None):
            count = (
                rows["time"].dt.epoch("us").search_sorted(edge[0], "left") if edge else len(rows)
            )
            heard, rows = rows[:count], rows[count:]
            yield self._confirming(heard)
            if edge:
                yield self._at_edge(fittings, edge, gaps)

    def mark(
        self, stored: pl.DataFrame, fittings: Fittings, gaps: Sequence[Row], span: range
    ) -> pl.DataFrame:
        """`stored` are the rows of the `span` of microseconds that follows the last one."""
        edges = sorted(
            (time_us, opens, gap)
            for gap in gaps
            for time_us, opens in ((gap.start_us, True), (gap.end_us, False))
            if time_us is not None and time_us in span
        )
        if not (len(stored) or edges):
            return SCHEMA.to_frame()
        parts = self._parts(fittings.parsed(stored), fittings, edges, gaps)
        marked = [self._take(rows, fittings.home) for rows in parts if len(rows)]
        return pl.concat([SCHEMA.to_frame(), *marked])
