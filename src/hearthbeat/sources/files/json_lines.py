"""JSON Lines: an object on each line, and a column for each key."""

from collections.abc import Iterator, Sequence

import polars as pl

from hearthbeat.sources import limits
from hearthbeat.sources.files.cells import Table
from hearthbeat.sources.files.text import Text

KEY = r'"[^"\\]{1,300}"\s*:'
NESTED_TOO_DEEP = 200


def is_object(text: pl.Expr) -> pl.Expr:
    """Whether it is one whole JSON object."""
    shallow = text.str.count_matches(r"[\[{]") <= NESTED_TOO_DEEP
    begun = pl.when(text.str.starts_with("{") & shallow).then(text)
    return begun.str.json_path_match("$").is_not_null()


def decode(objects: pl.Series, keys: Sequence[str]) -> pl.DataFrame:
    """The value of each key as text, which for a nested one is JSON. All must be `is_object`."""
    schema = dict.fromkeys(keys, pl.String)
    if objects.is_empty() or not keys:
        return pl.DataFrame(schema=schema)
    one_line_each = objects.str.replace_all("\n", " ", literal=True).str.join("\n").item()
    return pl.read_ndjson(one_line_each.encode(), schema=schema)


def _objects(text: Text) -> Iterator[pl.DataFrame]:
    for block in text.blocks():
        lines = block.lines().with_columns(pl.col("text").str.strip_chars(" \t,"))
        yield text.aside.drop(lines, ~is_object(pl.col("text")), "json", text.name)


def _keys(text: Text) -> list[str]:
    """From the whole file, since a door's key may first come after many lines of motion."""
    keys: dict[str, None] = {}
    tried: set[str] = set()
    for block in text.blocks():
        lines = block.lines()["text"].str.strip_chars(" \t,")
        quoted = lines.str.extract_all(KEY).explode().drop_nulls().unique(maintain_order=True)
        new = [
            key
            for key in quoted.str.extract('"(.*)"').unique(maintain_order=True)
            if key not in tried
        ]
        tried.update(new)
        limits.check(text.name, len(tried), limits.MAX_SENSORS, "keys")
        if new:
            objects = lines.to_frame().filter(is_object(pl.col("text"))).to_series()
            # The keys of nested objects turn out empty.
            filled = [column.name for column in decode(objects, new) if column.count()]
            keys |= dict.fromkeys(filled)
    return list(keys)


def json_table(text: Text) -> Table | None:
    if not text.head.lstrip().startswith("{") or not (keys := _keys(text)):
        return None

    def batches() -> Iterator[pl.DataFrame]:
        for lines in _objects(text):
            cells = decode(lines["text"], keys)
            cells.columns = [str(n) for n in range(len(keys))]
            yield cells.insert_column(0, lines["line"])

    return Table(text.name, keys, batches(), text.file.title)
