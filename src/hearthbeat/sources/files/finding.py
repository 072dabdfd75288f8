"""The files behind the paths that a user gave: in folders, in zips, and gzipped."""

import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from hearthbeat.errors import InputError, TooMuchError
from hearthbeat.sources import limits
from hearthbeat.sources.files.file import SURVEY_BYTES, File, Format, can_unpack, reading_errors

DATA_SUFFIX = re.compile(
    r"(?i)(\.(csv|tsv|txt|dat|data|log|json|jsonl|ndjson|xls[xm]?|parquet|pq|db|sqlite3?|zip"
    r"|translate|\d+))?"
)
CLUTTER = re.compile(r"(?i)(\.|~\$|__macosx$|thumbs\.db$|readme|licen[cs]e)|.*-(wal|shm)$")
MARKS_RESULTS = "set_aside.csv"


def home_names(files: Sequence[File]) -> dict[File, str]:
    """Each file's stem, with its folder where two files would share one: `aruba/data`."""
    stems = Counter(file.stem for file in files)
    return {
        f: f.stem if stems[f.stem] == 1 else f"{f.unpacked_name.parent.name}/{f.stem}"
        for f in files
    }


@dataclass
class Finder:
    """`stack` keeps zips open, and what came through a pipe, until the files have been read."""

    stack: ExitStack
    allowance: limits.Allowance
    passed_over: list[str] = field(default_factory=list)
    unread: list[tuple[File, InputError]] = field(default_factory=list)
    _entries: int = 0

    @contextmanager
    def trying(self, file: File) -> Iterator[None]:
        """What is wrong with one file need not stop the others' homes."""
        try:
            yield
        except TooMuchError:
            raise
        except InputError as error:
            self.unread.append((file, error))

    def _is_wanted(self, name: str, within: PurePath) -> bool:
        self._entries += 1
        limits.check(name, self._entries, limits.MAX_FILES, "files", TooMuchError)
        if any(map(CLUTTER.match, within.parts)):
            return False
        suffix = PurePath(within.name.lower().removesuffix(".gz")).suffix
        if not (wanted := bool(DATA_SUFFIX.fullmatch(suffix))) and suffix != ".toml":
            self.passed_over.append(name)
        return wanted

    def _in_folder(self, folder: Path, group: str | None) -> Iterator[File]:
        def refuse(error: OSError) -> None:
            with reading_errors(error.filename):
                raise error

        for root, folders, names in os.walk(folder, onerror=refuse):
            folders[:] = sorted(
                name
                for name in folders
                if not (CLUTTER.match(name) or os.path.isfile(Path(root, name, MARKS_RESULTS)))  # noqa: PTH113
            )
            for path in (Path(root, name) for name in sorted(names)):
                within = path.relative_to(folder)
                if self._is_wanted(str(path), within) and (path.is_file() or not path.exists()):
                    with self.trying(file := File.at(path, group or _group(within))):
                        yield from list(self._unzipped(file))

    def _unzipped(self, file: File, group: str | None = None) -> Iterator[File]:
        if file.format is not Format.ZIP or file.is_gzipped:
            yield file
            return
        with reading_errors(file.name):
            archive = self.stack.enter_context(zipfile.ZipFile(file.path or file.name))
        if "xl/workbook.xml" in archive.namelist():
            yield file
            return
        members = {i.filename: i for i in archive.infolist() if not i.is_dir()}
        wanted = [n for n in members if self._is_wanted(f"{file.name}/{n}", PurePath(n))]
        # Known without unpacking, and zipfile stops at the size that a member declares.
        declared = sum(members[name].file_size for name in wanted)
        replace(self.allowance).take(file.name, unpacked_bytes=declared)
        folders = [PurePath(name).parts[:-1] for name in wanted]
        shared = len(list(takewhile(lambda own: len(set(own)) == 1, zip(*folders, strict=False))))

        def member(name: str) -> File:
            info, log = members[name], f"{name}-wal"
            if not can_unpack(info):
                raise InputError(
                    f"{file.name} has a password or an unusual packing; unpack it, and give "
                    "the folder."
                )
            own = file.group or group or _group(PurePath(*PurePath(name).parts[shared:]))
            beside = member(log) if log in members and not name.endswith("-wal") else None
            return File(f"{file.name}/{name}", partial(archive.open, info), None, own, beside)

        for name in sorted(wanted):
            if ".zip" in PurePath(name.lower()).suffixes:
                raise InputError(f"{file.name} holds another zip, {name}; unpack the outer one.")
            yield member(name)

    def _from_pipe(self, path: Path) -> File:
        """A pipe can be read only once."""
        kept = Path(self.stack.enter_context(TemporaryDirectory()), "piped")
        allowance = replace(self.allowance)
        with reading_errors(str(path)), path.open("rb") as stream, kept.open("wb") as copy:
            while block := stream.read(SURVEY_BYTES):
                allowance.take(str(path), unpacked_bytes=copy.write(block))
        return replace(File.at(kept), name=str(path))

    def _survey(self, file: File) -> None:
        """Refuse what is past a limit now, while that takes little time and no memory."""
        is_text, line = file.format is Format.TEXT, 1
        if file.path and not (is_text or file.is_gzipped):
            return
        with file.open() as stream:
            while block := stream.read(SURVEY_BYTES):
                lines = (block.count(b"\n") or block.count(b"\r")) if is_text else 0
                if is_text and not lines and len(block) == SURVEY_BYTES:
                    raise limits.line_too_long(file.name, line)
                self.allowance.take(file.name, unpacked_bytes=len(block), lines=lines)
                line += lines
        if (log := file.write_ahead_log) and not file.path:
            with log.open() as stream:
                self.allowance.take(log.name, unpacked_bytes=stream.seek(0, os.SEEK_END))

    def find(self, paths: Sequence[Path]) -> list[File]:
        found: list[File] = []
        for path in paths:
            group = path.resolve().stem if len(paths) > 1 else None
            with reading_errors(str(path)):
                is_folder, is_pipe = path.is_dir(), path.is_fifo()
            if is_folder:
                found += self._in_folder(path, group)
                continue
            with self.trying(file := self._from_pipe(path) if is_pipe else File.at(path)):
                found += list(self._unzipped(file, group))
        beside = {f"{file.name}-{suffix}" for file in found for suffix in ("wal", "shm")}
        files = list({file.name: file for file in found if file.name not in beside}.values())
        for file in files:
            with self.trying(file):
                self._survey(file)
        unread = {file for file, _ in self.unread}
        return [file for file in files if file not in unread]


def _group(within: PurePath) -> str:
    first = within.parts[0]
    return first if len(within.parts) > 1 else PurePath(first.removesuffix(".gz")).stem
