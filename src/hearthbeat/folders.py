"""Where results are written."""

import hashlib
import os
import re
from pathlib import Path

DIGEST_LENGTH = 8


def private_folder(folder: str | os.PathLike[str]) -> Path:
    """Made for its owner alone: these files show when a frail person is alone or out."""
    path = Path(folder)
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def write_whole(path: Path, content: bytes) -> None:
    """A full disk or a stopped run leaves the earlier file, and never half of this one."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(content)
    partial.replace(path)


def file_stem(home: str) -> str:
    """Safe on any file system, and apart for names that differ only in punctuation."""
    readable = re.sub(r"[^A-Za-z0-9]+", "-", home).strip("-")[:40] or "home"
    return f"{readable}-{hashlib.sha256(home.encode()).hexdigest()[:DIGEST_LENGTH]}"
