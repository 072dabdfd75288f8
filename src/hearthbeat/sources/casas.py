"""The CASAS layouts: a stamp, one to three names, a value, then perhaps a type and a label."""

import re
from collections import Counter
from typing import NamedTuple

import polars as pl

from hearthbeat.sources.naming import CASAS_ID
from hearthbeat.sources.rows import RawRows, Reports, tidy

STAMPED = r"^\s*(?P<date>\d{4}-\d\d-\d\d)[\s,T]+(?P<clock>\d+:[\d:.]+)(?P<rest>[\s,].*)$"
VALUE = re.compile(r"(?i)(on|off|open|closed?|ok|-?[\d.]+|agent \w+)")
SENSOR_TYPE = r"^(Control4-\w+|system)$"
SAMPLE_CHARACTERS = 2**16


class Layout(NamedTuple):
    commas: bool
    names: int  # how many fields come before the value
    named_by_place: bool  # as against a raw dump, where each name is one sensor's


def _line_layout(line: str) -> Layout | None:
    if not (stamped := re.match(STAMPED, line)):
        return None
    commas = stamped["rest"].lstrip().startswith(",")
    fields = stamped["rest"].split(",")[1:] if commas else stamped["rest"].split()
    names = next((n for n, field in enumerate(fields) if VALUE.fullmatch(field.strip())), 0)
    if not 1 <= names <= 3 or not fields[0].strip()[:1].isalpha():
        return None
    return Layout(commas, names, not commas or line.startswith(",", stamped.end("date")))


def _layout(text: str) -> Layout | None:
    """The layout of most of the first lines."""
    lines = [line for line in text[:SAMPLE_CHARACTERS].splitlines() if line.strip()]
    votes = Counter(filter(None, map(_line_layout, lines)))
    return votes.most_common(1)[0][0] if votes.total() > len(lines) / 2 else None


def read_casas(source: str, text: str, home: str) -> RawRows | None:
    """None if the text is in no CASAS layout."""
    if (layout := _layout(text)) is None:
        return None
    commas, names, named_by_place = layout
    lines = pl.read_lines(text.encode(), name="text", row_index_name="line", row_index_offset=1)
    rest = pl.col("rest").str.extract_all(r"[^,]+" if commas else r"\S+")
    parts = (
        lines.filter(pl.col("text").str.contains(r"[^\s,]"))
        .with_columns(pl.col("text").str.extract_groups(STAMPED).struct.unnest())
        .select(
            "line",
            stamp=pl.coalesce(pl.concat_str("date", "clock", separator=" "), "text"),
            fields=rest.list.eval(pl.element().str.strip_chars()),
        )
    )

    def field(position: int) -> pl.Expr:
        return pl.col("fields").list.get(position, null_on_oob=True)

    # Aruba and Milan have values with stray characters stuck on: ONc, OFF5, ONM026.
    state = field(names).str.to_uppercase().str.extract(r"^(ON|OFF|OPEN|CLOSE)")
    value = pl.coalesce(state, field(names))
    after = pl.col("fields").list.slice(names + 1)
    label = after.list.eval(pl.element().filter(~pl.element().str.contains(SENSOR_TYPE)))
    id_position = 1 if names == 2 else 0
    is_id = field(id_position).str.contains(CASAS_ID)
    has_ids = parts.select(is_id.mean() > 0.5).item()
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
    rows = parts.select(
        "line",
        "stamp",
        home=pl.lit(home),
        sensor=pl.when(value.is_not_null()).then(sensor),
        value=value,
        label=label.list.join(" "),
        hint=hint,
    )
    shared_names = named_by_place and not has_ids
    return RawRows(source, tidy(rows), Reports.CHANGES if shared_names else Reports.EITHER)


def read_sensor_map(text: str) -> dict[str, str]:
    """A `.translate` file's room for each sensor."""
    entries = (line.split() for line in text.splitlines())
    return {e[0].lower(): e[1] for e in entries if len(e) > 1 and e[1] != "Ignore"}
