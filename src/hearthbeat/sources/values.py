"""Values as sensors spell them, to numbers."""

import polars as pl

from hearthbeat.sources.naming import Values

OPEN_CLOSED = {
    **dict.fromkeys(
        "open opened offen auf geöffnet ouvert ouverte abierto abierta 열림".split(), 1.0
    ),
    **dict.fromkeys("close closed geschlossen fermé fermée cerrado cerrada".split(), 0.0),
    **dict.fromkeys("zu dicht gesloten 닫힘".split(), 0.0),
}
STATES = {
    **OPEN_CLOSED,
    **dict.fromkeys("on true yes detected motion active occupied present".split(), 1.0),
    **dict.fromkeys("off false no clear inactive unoccupied absent".split(), 0.0),
    "no motion": 0.0,
    **{"motion detected": 1.0, "x": 1.0, "not detected": 0.0, "nicht erkannt": 0.0},
    # A spreadsheet saves true and false in its own language.
    **dict.fromkeys("wahr vrai verdadero waar ja oui sí si an ein aan erkannt belegt".split(), 1.0),
    **dict.fromkeys("détecté detectado gedetecteerd encendido bezet 켜짐 감지됨".split(), 1.0),
    **dict.fromkeys("falsch faux falso onwaar nein nee non aus uit frei apagado".split(), 0.0),
    **dict.fromkeys("libre vrij despejado 꺼짐".split(), 0.0),
}
FILLERS = ["none", "null", "nan", "n/a", "#n/a", "na", "-"]
UNAVAILABLE = ["unavailable", "unknown", "offline", *FILLERS]
# With decimals too, since 1,234 alone could be either.
GROUPED = r"^\d{1,3}(?:(?:,\d{3})+\.\d+|(?:\.\d{3})+,\d+|(?: \d{3})+(?:[.,]\d+)?)$"
NUMBER_AND_UNIT = r"^([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*(?:%|lx|lux|bpm)?$"


def _parsed(values: pl.Series) -> pl.DataFrame:
    word = pl.col("value").str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    ungrouped = word.str.replace_all(r"[ .,](\d{3})\b([ .,])", "$1$2").str.replace_all(" ", "")
    word = pl.when(word.str.contains(GROUPED)).then(ungrouped).otherwise(word)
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
    return (
        values.cast(pl.String)
        .to_frame()
        .with_columns(number=number, spelling=spelling.cast(pl.Int8))
    )


def parse_values(rows: pl.DataFrame) -> pl.DataFrame:
    """Add `number`, and `spelling`: a `Values` member's value, null where there is no value."""
    distinct = _parsed(rows["value"].unique())
    return rows.join(distinct, on="value", how="left", maintain_order="left")


def first_day_values(rows: pl.DataFrame) -> dict[str, Values]:
    """What each sensor's rows hold, from those with a `time` and a `spelling`.

    Only its first day counts, so that later rows cannot change what earlier ones meant.
    """
    time, spelling = pl.col("time"), pl.col("spelling")
    valued = rows.select("time", "sensor", "spelling").drop_nulls("spelling")
    # A lux meter reads 0 all night, so a minority of other numbers outweighs the zeros and ones.
    measures = (spelling == Values.NUMBERS.value).mean() > 0.1
    found = (
        valued.filter(time < time.min().over("sensor") + pl.duration(days=1))
        .group_by("sensor")
        .agg(values=pl.when(measures).then(Values.NUMBERS.value).otherwise(spelling.mode().min()))
    )
    return {sensor: Values(values) for sensor, values in found.iter_rows()}
