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
UNIT = r"\s*(?:%|lx|lux|bpm)?$"
NUMBER_AND_UNIT = r"^([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)" + UNIT
# Thousands that cannot be decimals, as 1,234 alone could.
GROUPED = (
    r"^\d{1,3}(?:(?:,\d{3})+\.\d+|(?:\.\d{3})+,\d+|(?: \d{3})+(?:[.,]\d+)?"
    r"|(?:,\d{3}){2,}|(?:\.\d{3}){2,})" + UNIT
)


def _groups_thousands(word: pl.Expr, mark: str) -> pl.Expr:
    """Whether the other numbers show that this mark in 1,234 or 1.234 is no decimal point."""
    could = word.str.contains(rf"^[1-9]\d{{0,2}}[{mark}]\d{{3}}{UNIT}")
    others = word.filter(~could & word.str.contains(NUMBER_AND_UNIT))
    # Programs write points and drop trailing zeros, so only a decimal comma speaks against a point.
    sign = rf"^(?:[2-9]|\d\d+|\d+\.\d+){UNIT}" if mark == "," else ","
    return could & others.str.contains(sign).any() & ~others.str.contains(f"[{mark}]").any()


def _ungrouped(word: pl.Expr) -> pl.Expr:
    """Without the marks between thousands. Of two kinds of mark, that is the first."""
    is_grouped = word.str.contains(GROUPED)
    is_grouped |= _groups_thousands(word, ",") | _groups_thousands(word, ".")
    without = (
        pl.when(word.str.contains(rf"^\d+[{mark}]")).then(word.str.replace_all(f"[{mark}]", ""))
        for mark in " ,."
    )
    return pl.when(is_grouped).then(pl.coalesce(without)).otherwise(word)


def _parsed(values: pl.Series) -> pl.DataFrame:
    tidied = pl.col("value").str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    words, word = values.cast(pl.String).to_frame().with_columns(word=tidied), pl.col("word")
    if words["word"].str.contains(r"\d[ ,]\d|\.\d{3}\.").any():
        words = words.with_columns(word=_ungrouped(word))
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
    return words.select("value", number=number, spelling=spelling.cast(pl.Int8))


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
