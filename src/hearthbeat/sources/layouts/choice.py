"""Which layout a file or table is in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hearthbeat.errors import NoEventsError, NothingToReadError
from hearthbeat.options import DateOrder
from hearthbeat.sources.files.cells import Table
from hearthbeat.sources.files.delimited import delimited_table
from hearthbeat.sources.files.file import File, Format
from hearthbeat.sources.files.frames import parquet_table
from hearthbeat.sources.files.json_lines import json_table
from hearthbeat.sources.files.text import Text
from hearthbeat.sources.files.workbooks import workbook_tables
from hearthbeat.sources.layouts import casas, long, recorder, spans, summaries, wide, zigbee
from hearthbeat.sources.layouts.columns import event_roles
from hearthbeat.sources.limits import Allowance
from hearthbeat.sources.rows import RawRows, SetAside, listed
from hearthbeat.sources.stamps import QUOTED_CHARACTERS

Content = RawRows | summaries.HourlyCounts | summaries.ActivityLog


def header_rank(header: Sequence[str]) -> int:
    """A title may name a room or the date too, so the plainer layouts go first."""
    if len(header) < 2:
        return 0
    if any(is_in(header) for is_in in (long.is_long, zigbee.has_messages, spans.has_spans)):
        return 3
    if summaries.has_intervals(header):
        return 3
    if wide.is_wide(header):
        return 2 if "stamp" in event_roles(header) else 1
    return 2 * long.is_of_one_sensor(header)


@dataclass(frozen=True)
class Opener:
    """`asked_for` has the sensors that `home.toml` names, in lower case."""

    order: DateOrder | None
    encoding: str
    asked_for: set[str]
    aside: SetAside
    allowance: Allowance
    passed_over: list[str]

    def table_contents(self, table: Table, home: str) -> Sequence[Content]:
        """`home` is for the layouts in which each file is one."""
        header = table.header
        if zigbee.has_messages(header):
            return [zigbee.read_messages(table, self.aside)]
        if spans.has_spans(header):
            return [spans.read_spans(table)]
        is_wide, columns = wide.is_wide(header), wide.Wide(table)
        if summaries.has_intervals(header) or (is_wide and columns.holds_counts):
            return summaries.read_summaries(table, home, self.order, self.aside)
        if is_wide:
            return [columns.read(self.order)]
        if (long.is_long(header) or long.is_of_one_sensor(header)) and (
            rows := long.read_long(table)
        ):
            return [rows]
        raise NothingToReadError(
            f"{table.source} needs a time and a sensor column (time,sensor), or a column named "
            f"after each sensor; it has {listed([name[:QUOTED_CHARACTERS] for name in header])}."
        )

    def _text_contents(self, text: Text, home: str) -> Sequence[Content]:
        if not (content := text.head.lstrip()):
            raise NoEventsError(f"{text.name} is empty.")
        if table := json_table(text) or delimited_table(text, header_rank):
            return self.table_contents(table, home)
        if rows := zigbee.read_log(text) or casas.read_casas(text, home):
            return [rows]
        line = text.head.count("\n", 0, len(text.head) - len(content)) + 1
        begins = content[:QUOTED_CHARACTERS].split("\n")[0]
        raise NothingToReadError(
            f"{text.name}, line {line}: expected a header that names a time and a sensor column "
            f"(time,sensor), JSON objects, a Zigbee2MQTT log or CASAS events, but found {begins!r}."
        )

    def contents(self, file: File, home: str) -> Iterator[Content]:
        """Each must be read before the next is asked for."""
        if file.format is Format.TEXT:
            yield from self._text_contents(Text(file, self.encoding, self.aside), home)
        elif file.format is Format.SQLITE:
            yield recorder.read_recorder(file, self.asked_for)
        elif file.format is Format.PARQUET:
            with file.on_disk() as path:
                table = parquet_table(file.name, path, file.title, self.allowance)
                yield from self.table_contents(table, home)
        else:
            with file.on_disk() as path:
                for table in workbook_tables(
                    file.name, path, file.title, header_rank, self.passed_over
                ):
                    try:
                        yield from self.table_contents(
                            table, table.title if table.source != file.name else home
                        )
                    except NothingToReadError:
                        if table.source == file.name:
                            raise
                        self.passed_over.append(table.source)
