"""The CASAS layouts: a stamp, one to three names, a value, then perhaps a type and a label."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from hearthbeat.sources.files.text import Text
from hearthbeat.sources.naming import CASAS_ID
from hearthbeat.sources.rows import RawRows, Reports, SetAside

STAMPED = r"^\s*(?P<date>\d{4}-\d\d-\d\d)[\s,T]+(?P<clock>\d+:[\d:.]+)(?P<rest>[\s,].*)$"
VALUE = re.compile(r"(?i)((on|off|open|closed?|-?[\d.]+)c*|(on|off)\d|ok|agent \w+)")
SENSOR_TYPE = r"^(Control4-\w+|system)$"
SAMPLE_CHARACTERS = 2**16
WHOLE_STATES = ["ON", "OFF", "OPEN", "OPENED", "CLOSE", "CLOSED"]
PAIRED_LABEL = r'(?i)^(.+?)[\s=]+"?(begin|end)"?$'


class Layout(NamedTuple):
    commas: bool
    names: int  # how many fields come before the value
    named_by_place: bool  # as against a raw dump, where each name is one sensor's
    has_ids: bool


def _id_position(names: int) -> int:
    return 1 if names == 2 else 0


def _line_layout(line: str) -> Layout | None:
    if not (stamped := re.match(STAMPED, line)):
        return None
    commas = stamped["rest"].lstrip().startswith(",")
    fields = stamped["rest"].split(",")[1:] if commas else stamped["rest"].split()
    names = next((n for n, field in enumerate(fields) if VALUE.fullmatch(field.strip())), 0)
    if not 1 <= names <= 3 or not fields[0].strip()[:1].isalpha():
        return None
    by_place = not commas or line.startswith(",", stamped.end("date"))
    has_id = bool(re.match(CASAS_ID, fields[_id_position(names)].strip().upper()))
    return Layout(commas, names, by_place, has_id)


def _layout(text: str) -> Layout | None:
    """The layout of most of the first lines."""
    lines = [line for line in text[:SAMPLE_CHARACTERS].splitlines() if line.strip()]
    votes = Counter(filter(None, map(_line_layout, lines)))
    return votes.most_common(1)[0][0] if votes.total() > len(lines) / 2 else None


def _rows(lines: pl.DataFrame, layout: Layout, home: str) -> pl.DataFrame:
    """With `is_repaired`."""
    commas, names, named_by_place, has_ids = layout
    rest = pl.col("rest").str.extract_all(r"[^,]+" if commas else r"\S+")
    parts = lines.with_columns(pl.col("text").str.extract_groups(STAMPED).struct.unnest()).select(
        "line",
        stamp=pl.coalesce(pl.concat_str("date", "clock", separator=" "), "text"),
        fields=rest.list.eval(pl.element().str.strip_chars()),
    )

    def field(position: int) -> pl.Expr:
        return pl.col("fields").list.get(position, null_on_oob=True)

    # Aruba and Milan have values with stray characters in them: ONc, OcFF, OFF5, ONM026, 21.5c.
    written = field(names).str.to_uppercase()
    state = written.str.replace_all("(.)C+", "$1").str.extract(
        r"^(ON|OFF?|OPEN|CLOSE)(D|ED|[^A-Z].*|[A-Z]+\d+)?$"
    )
    state = state.replace("OF", "OFF")
    value = pl.coalesce(state, written.str.extract(r"^(-?[\d.]+)C+$"), field(names))
    is_repaired = (value != field(names)) & ~written.is_in(WHOLE_STATES)
    after = pl.col("fields").list.slice(names + 1)
    label = after.list.eval(pl.element().filter(~pl.element().str.contains(SENSOR_TYPE)))
    id_position = _id_position(names)
    places = [field(n) for n in range(names) if not has_ids or n != id_position]
    place = pl.concat_str(places, separator=" ") if places else pl.lit(None, pl.String)
    sensor: pl.Expr
    if has_ids:
        sensor = pl.when(field(id_position).str.len_chars() > 1).then(field(id_position))
        hint = place if names < 3 else field(1)
    elif not named_by_place:
        sensor = hint = place
    else:
        # A place's door, motion sensors and thermometer all go by the place's name.
        sort = state.replace_strict(["OPEN", "CLOSE"], ["contact"] * 2, default="motion")
        sort = pl.when(state.is_null()).then(pl.lit("reading")).otherwise(sort)
        is_lamp = place.str.contains("(?i)light") & (sort != "contact")
        sensor = pl.when(is_lamp).then(place).otherwise(pl.concat_str(place, sort, separator=" "))
        hint = field(0)
    return parts.select(
        "line",
        "stamp",
        home=pl.lit(home),
        sensor=pl.when(value.is_not_null()).then(sensor),
        value=value,
        label=label.list.join(" "),
        hint=hint,
        is_repaired=is_repaired,
    )


def _list_lone_labels(rows: pl.DataFrame, aside: SetAside) -> pl.DataFrame:
    """Labels may nest and overlap, but each `begin` wants an `end`."""
    marks = rows.drop_nulls("label").unique(["wall", "label"], keep="first", maintain_order=True)
    label = pl.col("label").cast(pl.String)
    name, edge = (label.str.extract(PAIRED_LABEL, n).str.to_lowercase() for n in (1, 2))
    partner = pl.when(edge == "begin").then(edge.shift(-1)).otherwise(edge.shift())
    is_lone = (partner.fill_null(edge) == edge).over(name)
    aside.record(marks.filter(edge.is_not_null()).filter(is_lone), "lone_label")
    return rows


def read_casas(text: Text, home: str) -> RawRows | None:
    """None if the text is in no CASAS layout."""
    if (layout := _layout(text.head)) is None:
        return None

    def batches() -> Iterator[pl.DataFrame]:
        for block in text.blocks():
            rows = _rows(block.lines(), layout, home)
            repaired = rows.filter("is_repaired", pl.col("sensor").is_not_null())
            text.aside.record(repaired, "broken_value", text.name)
            yield rows.drop("is_repaired")

    shared_names = layout.named_by_place and not layout.has_ids
    reports = Reports.CHANGES if shared_names else Reports.EITHER
    return RawRows(text.name, batches(), reports, finish=_list_lone_labels)


def read_sensor_map(text: str) -> dict[str, str]:
    """A `.translate` file's room for each sensor."""
    entries = (line.split() for line in text.splitlines())
    return {e[0].lower(): e[1] for e in entries if len(e) > 1 and e[1] != "Ignore"}
