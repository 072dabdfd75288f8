"""Input past a limit is refused at once, and hostile names stay text."""

import csv
import gzip
import subprocess
import sys
import zipfile

import polars as pl
import pytest
import xlsxwriter
from homes import plain_days, table

from hearthbeat import InputError, analyze, read
from hearthbeat.sources import limits

HEADER, ROW = b"time,sensor\n", b"2026-01-05 07:00:00,Hall\n"
PEAK = (
    "import sys, hearthbeat\n"
    "try: hearthbeat.read(sys.argv[1])\n"
    "except hearthbeat.InputError as error: print(error, open('/proc/self/status').read())"
)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("filling", "limit"), [(b"\0", "characters in one line"), (b"1,a\n", "100,000,000 rows")]
)
def test_a_file_that_unpacks_without_end_is_refused_in_little_memory(write, filling, limit):
    member = gzip.compress(filling * (2**24 // len(filling)))
    path = write(gzip.compress(HEADER) + member * 1000, "bomb.csv.gz")
    told = subprocess.run([sys.executable, "-c", PEAK, path], capture_output=True, text=True).stdout
    assert limit in told
    assert int(told.split("VmHWM:")[1].split()[0]) < 300_000


def zipped(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_zip_is_refused_by_the_size_of_all_its_members(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 5000)
    with pytest.raises(InputError, match="unpacked for all files together"):
        read(zipped(tmp_path / "a.zip", {f"{n}.csv": HEADER + ROW * 100 for n in range(3)}))


def test_zips_that_cannot_be_bounded_or_read(tmp_path):
    inner = zipped(tmp_path / "inner.zip", {"a.csv": HEADER + ROW}).read_bytes()
    (tmp_path / "cut.zip").write_bytes(inner[:-30])
    for path, message in (
        (zipped(tmp_path / "a.zip", {"inner.zip": inner}), "holds another zip"),
        (zipped(tmp_path / "b.zip", {"a.csv": HEADER + ROW}, zipfile.ZIP_BZIP2), "unusual packing"),
        (zipped(tmp_path / "c.zip", {"photo.jpg": b""}), "no file of sensor events"),
        (zipped(tmp_path / "d.zip", {"hidden.csv": inner}), "no workbook"),
        (tmp_path / "cut.zip", "cannot be read"),
    ):
        with pytest.raises(InputError, match=message):
            read(path)


def test_a_zip_s_member_names_lead_nowhere(tmp_path):
    (tmp_path / "in").mkdir()
    path = zipped(tmp_path / "in" / "a.zip", {"/tmp/x.csv": HEADER + ROW, "../x.csv": HEADER + ROW})
    assert len(read(path).recordings[0].events) == 1
    assert [found.name for found in tmp_path.rglob("*")] == ["in", "a.zip"]


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (HEADER + ROW + b"x" * (2**22 + 1) + b"\n" + ROW, "line 3: .* characters in one line"),
        (HEADER + b"".join(ROW.replace(b"Hall", b"s%d" % n) for n in range(5001)), "5,000 sensors"),
        (b"time,Hall" + b",x" * 5000 + b"\n", "5,000 columns"),
    ],
    ids=["line", "sensors", "columns"],
)
def test_each_limit_is_named(write, content, limit):
    with pytest.raises(InputError, match=limit):
        read(write(content))


def test_a_stray_cell_at_the_far_corner_of_a_sheet_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["time", "sensor"])
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="cells in a sheet"):
        read(tmp_path / "a.xlsx")


def test_hostile_names_stay_text_in_pages_tables_and_file_names(tmp_path, browser):
    names = ["<script>document.title='run'</script>", "=1+1", "../x", "^.*$", "{0}{{7*7}}"]
    rows = [(t, f"{names[t.hour % 5]} {s}", v) for t, s, v in plain_days(2)]
    analyze([table(rows).with_columns(home=pl.lit(name)) for name in names]).write(
        out := tmp_path / "a" / "out"
    )
    assert {path.parent for path in tmp_path.rglob("*.*")} == {out, out / "homes"}
    for path in out.glob("*.csv"):
        cells = [cell for row in csv.reader(path.read_text().splitlines()) for cell in row]
        assert not [cell for cell in cells if cell.startswith("=")]
    page = browser.new_page()
    for path in out.rglob("*.html"):
        page.goto(path.as_uri())
        assert page.title() != "run"
        assert all(name in page.locator("body").text_content() for name in names)
    page.close()
