"""Values as sensors spell them, to numbers."""

import polars as pl

from hearthbeat.sources.naming import Values

OPEN_CLOSED = {"open": 1.0, "opened": 1.0, "close": 0.0, "closed": 0.0}
STATES = {
    **OPEN_CLOSED,
    **dict.fromkeys(["on", "true", "yes", "detected", "motion", "active", "occupied"], 1.0),
    **dict.fromkeys(["off", "false", "no", "clear", "no motion", "inactive", "unoccupied"], 0.0),
    "present": 1.0,
    "absent": 0.0,
}
UNAVAILABLE = ["unavailable", "unknown", "offline", "none", "null", "nan", "n/a", "na", "-"]
NUMBER_AND_UNIT = r"^([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*(?:%|lx|lux|bpm)?$"


def parse_values(rows: pl.DataFrame) -> pl.DataFrame:
    """Add `number`, and `spelling`: a `Values` member's value, null where there is no value."""
    word = pl.col("value").str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    digits = word.str.extract(NUMBER_AND_UNIT).str.replace(",", ".").cast(pl.Float64)
    state = word.replace_strict(STATES, default=None, return_dtype=pl.Float64)
    number = pl.coalesce(state, pl.when(digits.is_finite()).then(digits))
    spelling = (
        pl.when(word.is_null() | word.is_in(UNAVAILABLE))
        .then(None)
        .when(word.is_in(list(OPEN_CLOSED)))
        .then(Values.OPEN_CLOSED.value)
        .when(number.is_null())
        .then(Values.WORDS.value)
        .when(number.is_in([0.0, 1.0]))
        .then(Values.ON_OFF.value)
        .otherwise(Values.NUMBERS.value)
    )
    distinct = rows.select(pl.col("value").unique()).with_columns(number=number, spelling=spelling)
    return rows.join(distinct, on="value", how="left", maintain_order="left")


def first_day_values() -> pl.Expr:
    """A sensor's `Values`, as an aggregate over its rows.

    Only its first day counts, so that later rows cannot change what earlier ones meant.
    """
    has_value = pl.col("spelling").is_not_null()
    first_day = pl.col("time") < pl.col("time").filter(has_value).min() + pl.duration(days=1)
    spellings = pl.col("spelling").filter(has_value & first_day)
    # A lux meter reads 0 all night, so a minority of other numbers outweighs the zeros and ones.
    measures = (spellings == Values.NUMBERS.value).mean() > 0.1
    commonest = spellings.mode().min().fill_null(Values.ON_OFF.value)
    return pl.when(measures).then(Values.NUMBERS.value).otherwise(commonest)
