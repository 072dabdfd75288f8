"""Events as words, numbered by how often they occur.

Source: the habit-mining paper: a word is a sensor and its value, and 0 is kept for padding. Words
that the training days did not have are 0 too.
"""

import polars as pl

from hearthbeat.arrays import Ints

WORD = pl.format("{}={}", "sensor", "value").alias("word")


def by_frequency(words: pl.Series) -> list[str]:
    counts = words.rename("word").value_counts().sort("count", "word", descending=[True, False])
    return counts["word"].to_list()


def numbered(words: pl.Series, vocabulary: list[str]) -> Ints:
    numbers = range(1, len(vocabulary) + 1)
    return words.replace_strict(vocabulary, numbers, default=0, return_dtype=pl.Int64).to_numpy()
