"""Short names for the code and models that something was worked out with."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import hearthbeat


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:12]


def package_digest(pattern: str) -> str:
    paths = sorted(Path(hearthbeat.__file__).parent.rglob(pattern))
    return digest(*(path.read_bytes() for path in paths))


@cache
def code_digest() -> str:
    parts = *map(package_digest, ("*.py", "*.toml")), np.__version__, pl.__version__
    return digest(" ".join(parts).encode())
