"""Zigbee2MQTT's messages: from its own log, from `mosquitto_sub`, or as a table.

A device becomes a sensor for each thing that it reports: `hall occupancy`, `hall battery`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta

import polars as pl

from hearthbeat.errors import NothingToReadError
from hearthbeat.options import DateOrder
from hearthbeat.sources import coverage
from hearthbeat.sources.files.cells import Table, cell, column_roles
from hearthbeat.sources.files.json_lines import decode, is_object
from hearthbeat.sources.files.text import Text
from hearthbeat.sources.home import Kind
from hearthbeat.sources.layouts import columns
from hearthbeat.sources.rows import RawRows, Reports, SetAside
from hearthbeat.sources.stamps import WALL_LESS_OFFSET, parse_stamps

BRIDGE = "Zigbee2MQTT"
SENSES = ("occupancy", "presence", "contact", "illuminance")
REPORTED = (*SENSES, "battery")
KEYS = (*REPORTED, "illuminance_lux", "last_seen")
LINK_STATE = r'^(?:\{.*"state":\s*")?(online|offline)\b'
NOT_A_DEVICE = r"^homeassistant/|/bridge/|/[sg]et(/[^/]*)?$"
ONE_ATTRIBUTE = rf"^(.+/.+)/({'|'.join(SENSES)})$"
TIME = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?Z?(?:[+-]\d\d:?\d\d)?"
LOGGED = (
    rf"(?P<stamp>{TIME}).*?MQTT publish[:,] topic:? '(?P<topic>.*?)', payload:? '(?P<payload>.*)'"
)
SUBSCRIBED = (
    rf"^(?:(?P<stamp>{TIME}|\d{{10}}(?:\.\d+)?) )?"
    r"(?P<topic>[^\s{]+/[^{]*?) (?P<payload>\{.*|online|offline)$"
)
IS_A_LOG = re.compile(r"MQTT publish[:,] topic|\sz2m:\s|Starting Zigbee2MQTT", re.IGNORECASE)
NAMES = {
    "topic": "topic",
    "payload": "payload message data",
    "retained": "retain retained",
    **{role: columns.COLUMN_NAMES[role] for role in ("stamp", "home")},
}
SAME_REPORT_WITHIN = timedelta(seconds=2)  # `last_seen` may be in whole seconds
LOGS_JOIN_WITHIN = timedelta(hours=18)


def _device_rows(messages: pl.DataFrame, aside: SetAside, source: str) -> pl.DataFrame:
    topic, payload = pl.col("topic"), pl.col("payload")
    attribute = topic.str.extract(ONE_ATTRIBUTE, 2)
    is_bare = attribute.is_not_null() & payload.str.contains(r"^(true|false|[\d.]+)$")
    messages = messages.with_columns(
        topic=pl.when(is_bare).then(topic.str.extract(ONE_ATTRIBUTE, 1)).otherwise(topic),
        payload=pl.when(is_bare)
        .then(pl.format('{{"{}":{}}}', attribute, payload))
        .otherwise(payload),
    ).filter(payload.str.contains_any([f'"{key}' for key in SENSES]))
    messages = aside.drop(messages, ~is_object(payload), "json", source)
    states = messages.drop("payload").hstack(decode(messages["payload"], KEYS))
    seen = parse_stamps(states.select(stamp="last_seen"), DateOrder.DAY_FIRST)
    states = states.with_columns(
        stamp=pl.coalesce("stamp", "last_seen"),
        hint=topic.str.replace("^[^/]*/", ""),
        seen=seen.select(WALL_LESS_OFFSET).to_series(),
        contact=pl.col("contact").replace({"true": "closed", "false": "open"}),
        illuminance=pl.coalesce("illuminance_lux", "illuminance"),
    )
    kept = ["line", "home", "stamp", "hint", "seen", "replay"]
    rows = states.unpivot(REPORTED, index=kept).drop_nulls("value")
    return rows.with_columns(sensor=pl.format("{} {}", "hint", "variable")).drop("variable")


def _link_rows(messages: pl.DataFrame) -> pl.DataFrame:
    """Of the bridge, without a `hint`; of a device's availability, with its name."""
    topic, state = pl.col("topic"), pl.col("payload").str.extract(LINK_STATE)
    is_bridge = topic.str.ends_with("/bridge/state")
    links = messages.filter(is_bridge | topic.str.ends_with("/availability")).filter(
        state.is_not_null()
    )
    links = links.with_columns(
        hint=pl.when(~is_bridge).then(topic.str.extract("^[^/]*/(.*)/availability$"))
    )
    links = links.filter(is_bridge | pl.col("hint").is_not_null())
    # After a crash, coming online is all that shows the bridge to have been away.
    went = links.filter((state == "offline") | (is_bridge & ~pl.col("replay")))
    came = links.filter(state == "online")
    both = [went.with_columns(value=pl.lit("unavailable")), came.with_columns(value=pl.lit("on"))]
    return pl.concat(both).select("line", "home", "stamp", "hint", "value")


def message_rows(messages: pl.DataFrame, aside: SetAside, source: str) -> pl.DataFrame:
    """`messages` has `line`, `home`, `stamp`, `topic`, `payload`, and `replay` where retained."""
    topic = pl.col("topic")
    is_device = ~topic.str.contains(NOT_A_DEVICE) & ~topic.str.ends_with("/availability")
    # Whatever else it publishes shows the bridge to be running; once in ten minutes will do.
    running = messages.filter(is_device | topic.str.ends_with("/bridge/health"), ~pl.col("replay"))
    slot = pl.col("stamp").str.extract(r"^(.*?\d:\d|\d{7})")
    beats = running.filter(slot.ne_missing(slot.shift()))
    beats = beats.select("line", "home", "stamp", value=pl.lit("on"))
    links = pl.concat([_link_rows(messages), beats], how="diagonal").drop_nulls("stamp")
    links = links.with_columns(sensor=pl.lit(BRIDGE), declared=pl.lit(Kind.HUB.value), replay=False)
    devices = _device_rows(messages.filter(is_device), aside, source)
    return pl.concat([devices, links], how="diagonal").sort("line", maintain_order=True)


def _raw_rows(source: str, batches: Iterable[pl.DataFrame], aside: SetAside) -> RawRows:
    def rows() -> Iterator[pl.DataFrame]:
        found = False
        for messages in batches:
            own = message_rows(messages, aside, source)
            if own["stamp"].null_count() > len(own) / 2:
                raise NothingToReadError(
                    f"{source} has messages without a time; set last_seen to ISO_8601 in "
                    "Zigbee2MQTT, or record them with mosquitto_sub -F %j."
                )
            found |= not own.is_empty()
            yield own
        if not found:
            raise NothingToReadError(
                f"{source} has no message from a sensor; Zigbee2MQTT logs them at log_level info."
            )

    return RawRows(source, rows(), Reports.MESSAGES)


def read_log(text: Text) -> RawRows | None:
    """None if the text is neither Zigbee2MQTT's log nor lines of topic and payload."""
    opening = text.head.lstrip().split("\n", 20)[:20]
    if any(re.match(SUBSCRIBED, line[:2000]) for line in opening):
        pattern, mark = SUBSCRIBED, "/"
    elif IS_A_LOG.search(text.head):
        pattern, mark = LOGGED, "MQTT publish"
    else:
        return None

    def batches() -> Iterator[pl.DataFrame]:
        for block in text.blocks():
            lines = block.lines().filter(pl.col("text").str.contains(mark, literal=True))
            parts = lines.select("line", pl.col("text").str.extract_groups(pattern).struct.unnest())
            if pattern is LOGGED:
                parts = text.aside.drop(parts, pl.col("topic").is_null(), "message", text.name)
            yield parts.drop_nulls("topic").with_columns(home=pl.lit(None, pl.String), replay=False)

    return _raw_rows(text.name, batches(), text.aside)


def has_messages(header: Sequence[str]) -> bool:
    return {"topic", "payload"} <= column_roles(header, NAMES).keys()


def read_messages(table: Table, aside: SetAside) -> RawRows:
    roles = columns.event_roles(table.header, NAMES)
    cells = dict.fromkeys(NAMES, pl.lit(None, pl.String)) | columns.role_cells(table, roles)
    is_retained = (
        cell(roles["retained"]).is_in(["1", "true"]) if "retained" in roles else pl.lit(False)
    )
    del cells["retained"]
    batches = (
        batch.select(
            "line",
            **{r: c.str.strip_chars() for r, c in cells.items()},
            replay=is_retained.fill_null(False),
        )
        for batch in table.batches()
    )
    return _raw_rows(table.source, batches, aside)


def _with_old_states_marked(rows: pl.DataFrame) -> pl.DataFrame:
    """A message whose `last_seen` is no later than an earlier one's came from the cache."""
    latest = pl.col("seen").cum_max()
    first_told = pl.when(latest.ne_missing(latest.shift())).then("time").forward_fill()
    is_old = (pl.col("seen") < latest) | (pl.col("time") - first_told > SAME_REPORT_WITHIN)
    is_repeat = pl.col("number").eq_missing(pl.col("number").shift()).over("sensor")
    is_old, number = is_old.over("hint").fill_null(False), pl.col("number")
    # The bridge's own timer clears motion, without the device being seen.
    clears = (number == 0) & pl.col("sensor").cast(pl.String).str.contains("(occupancy|presence)$")
    rows = rows.with_columns(is_old=is_old).filter(~(pl.col("is_old") & is_repeat))
    return rows.with_columns(replay=pl.col("replay") | (pl.col("is_old") & ~clears)).drop("is_old")


def _holes_between_logs(rows: pl.DataFrame) -> pl.DataFrame:
    """The bridge is unavailable where logs have been rotated away."""
    logs = rows.group_by("file").agg(first=pl.min("time"), last=pl.max("time")).sort("first")
    reach = pl.col("last").cum_max()
    holes = logs.with_columns(time=reach + coverage.A_MOMENT).filter(
        pl.col("first").shift(-1) - reach > LOGS_JOIN_WITHIN
    )
    bridge = rows.filter(coverage.is_hub).head(1).drop("file", "time")
    return holes.select("file", "time").join(bridge, how="cross").with_columns(number=None)


def _during_absences(rows: pl.DataFrame, gaps: pl.DataFrame) -> pl.DataFrame:
    """What is sent of a device that is offline comes from the cache, unless it is news."""
    sensors = rows.filter(~coverage.is_hub).select("hint", "sensor").unique()
    absent = pl.col("start").is_not_null() & (pl.col("time") < pl.col("end")).fill_null(True)
    is_repeat = pl.col("number").eq_missing(pl.col("number").shift()).over("sensor")
    kept = rows.join_asof(
        gaps,
        left_on="time",
        right_on="start",
        by="hint",
        allow_exact_matches=False,
        check_sortedness=False,
    )
    kept = kept.filter(~(absent & is_repeat)).drop("start", "end")
    within = coverage.STATES_FOLLOW_WITHIN[Reports.MESSAGES]
    added = coverage.rows_for_gaps(kept, gaps.join(sensors, on="hint").drop("hint"), within)
    return pl.concat([kept, added], how="diagonal_relaxed")


def settle(rows: pl.DataFrame) -> pl.DataFrame:
    """All of a home's messages in time order, to rows that hold only what was really heard."""
    # Going away comes before what is sent in the same second, on coming back.
    early = pl.when(coverage.is_hub & pl.col("number").is_null()).then(coverage.A_MOMENT)
    rows = rows.with_columns(time=pl.col("time") - early.otherwise(timedelta(0)))
    is_availability = coverage.is_hub & pl.col("hint").is_not_null()
    rows = rows.sort("time", maintain_order=True)
    gaps = coverage.gaps_of(rows.filter(is_availability))
    rows = _with_old_states_marked(rows.filter(~is_availability))
    parts = [_during_absences(rows, gaps), _holes_between_logs(rows)]
    return pl.concat(parts, how="diagonal_relaxed")
