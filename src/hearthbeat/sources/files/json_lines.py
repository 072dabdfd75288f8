"""JSON Lines, or one array of objects: a row for each object, and a column for each key."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.sources import limits
from hearthbeat.sources.files.cells import Table
from hearthbeat.sources.files.text import Block, Text, read_text

KEY = r'"[^"\\]{1,300}"\s*:'
NESTED_TOO_DEEP = 200
ARRAY_OF_OBJECTS = re.compile(r"\s*\[\s*\{")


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


def _array_as_lines(text: Text) -> Block:
    """Its `line` is an object's place in the array."""
    whole = read_text(text.file, text.encoding)
    try:
        objects = json.loads(whole, parse_constant=str)  # Python writes a missing number as NaN
        lines = "".join(f"{json.dumps(own, ensure_ascii=False)}\n" for own in objects)
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise InputError(f"{text.name}, line {line}: this is not one whole JSON array.") from None
    return Block(lines.encode(errors="replace").decode(), 1)  # JSON allows half a surrogate pair


def _lines(block: Block) -> pl.DataFrame:
    return block.lines().with_columns(pl.col("text").str.strip_chars(" \t,"))


def _keys(source: str, blocks: Iterable[Block]) -> list[str]:
    """From the whole file, since a door's key may first come after many lines of motion."""
    keys: dict[str, None] = {}
    tried: set[str] = set()
    for block in blocks:
        lines = _lines(block)["text"]
        quoted = lines.str.extract_all(KEY).explode().drop_nulls().unique(maintain_order=True)
        new = [
            key
            for key in quoted.str.extract('"(.*)"').unique(maintain_order=True)
            if key not in tried
        ]
        tried.update(new)
        limits.check(source, len(tried), limits.MAX_SENSORS, "keys")
        if new:
            objects = lines.to_frame().filter(is_object(pl.col("text"))).to_series()
            # The keys of nested objects turn out empty.
            filled = [column.name for column in decode(objects, new) if column.count()]
            keys |= dict.fromkeys(filled)
    return list(keys)


def json_table(text: Text) -> Table | None:
    array = [_array_as_lines(text)] if ARRAY_OF_OBJECTS.match(text.head) else []
    is_json = array or text.head.lstrip().startswith("{")
    if not is_json or not (keys := _keys(text.name, array or text.blocks())):
        return None

    def batches() -> Iterator[pl.DataFrame]:
        for block in array or text.blocks():
            lines = text.aside.drop(_lines(block), ~is_object(pl.col("text")), "json", text.name)
            cells = decode(lines["text"], keys)
            cells.columns = [str(n) for n in range(len(keys))]
            yield cells.insert_column(0, lines["line"])

    return Table(text.name, keys, batches(), text.file.title)
