"""How much input is taken. Each limit lies well above what real homes bring."""

from dataclasses import dataclass

from hearthbeat.errors import InputError, TooMuchError

MAX_UNPACKED_BYTES = 8 * 2**30
MAX_ROWS = 100_000_000
MAX_LINE_CHARACTERS = 2**22
MAX_FILES = 50_000
MAX_WORKBOOK_BYTES = 2**30
MAX_SHEET_CELLS = 30_000_000
MAX_HOMES = 20_000
MAX_SENSORS = 5000  # in one home, and so the columns of one table
MAX_NAME_CHARACTERS = 300
MAX_YEARS = 20


def check(
    source: str, count: int, limit: int, what: str, error: type[InputError] = InputError
) -> None:
    if count > limit:
        raise error(f"{source} goes past the limit of {limit:,} {what}.")


def line_too_long(source: str, line: int) -> InputError:
    return InputError(
        f"{source}, line {line}: this is past the limit of {MAX_LINE_CHARACTERS:,} characters "
        "in one line."
    )


@dataclass
class Allowance:
    """What the files that are given together have used up."""

    unpacked_bytes: int = 0
    lines: int = 0  # counted before anything is parsed
    rows: int = 0  # a line of a wide table or a log may hold several

    def take(self, source: str, *, unpacked_bytes: int = 0, lines: int = 0, rows: int = 0) -> None:
        self.unpacked_bytes += unpacked_bytes
        self.lines += lines
        self.rows += rows
        check(
            source,
            max(self.lines, self.rows),
            MAX_ROWS,
            "rows for all files together",
            TooMuchError,
        )
        if self.unpacked_bytes > MAX_UNPACKED_BYTES:
            raise TooMuchError(
                f"{source} goes past the limit of {MAX_UNPACKED_BYTES // 2**30} GiB unpacked "
                "for all files together."
            )
