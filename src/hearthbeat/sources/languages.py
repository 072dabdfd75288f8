"""The words of a name, in English where `languages.toml` knows them."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W\d_]+")
ACCENTS = re.compile("[\u0300-\u036f]")
HANGUL = re.compile("[가-힣]")
COMPOUNDING = ("de", "nl", "ko")
READINGS = ("battery", "illuminance", "temperature", "humidity", "tamper")
JOINTS = ("", "s", "n", "en")  # Bewegung-s-melder


class Dictionary(NamedTuple):
    english: dict[str, str]
    phrases: re.Pattern[str]
    parts: re.Pattern[str]


def _plain(text: str) -> str:
    bare = unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return " ".join(WORD_BREAK.sub(" ", bare).casefold().split())


def _any_of(words: list[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


@cache
def _dictionary() -> Dictionary:
    path = files("hearthbeat.sources").joinpath("languages.toml")
    tables = {
        language: {_plain(own): word for word, owns in table.items() for own in owns}
        for language, table in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }
    english = {own: word for table in tables.values() for own, word in table.items()}
    phrases = _any_of([own for own in english if " " in own])
    parts = _any_of([own for language in COMPOUNDING for own in tables[language]])
    return Dictionary(english, re.compile(rf"\b(?:{phrases})\b|\S+"), re.compile(f"({parts})"))


def _translated(word: str) -> list[str]:
    english, _, parts = _dictionary()
    if word in english:
        return english[word].split()
    pieces = parts.split(word)
    known, between = pieces[1::2], pieces[::2]
    is_compound = not (between[0] or between[-1]) and set(between) <= set(JOINTS)
    if known and (is_compound or HANGUL.search(word)):
        return " ".join(english[part] for part in known).split()
    return [word]


@lru_cache(maxsize=2**14)
def english_words(name: str) -> tuple[str, ...]:
    written = _dictionary().phrases.findall(_plain(name))
    words = [own for word in written for own in _translated(word)]
    # In French and Spanish the reading comes before its sensor, and the last word decides.
    return tuple(sorted(words, key=lambda word: word in READINGS and word not in written))
