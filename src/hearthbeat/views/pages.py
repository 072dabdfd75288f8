"""Templates, and where their pages are written."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import escape

from hearthbeat import wording
from hearthbeat.folders import DIGEST_LENGTH, file_stem
from hearthbeat.verdict.decide import Status
from hearthbeat.views import charts

if TYPE_CHECKING:
    import jinja2

FIRST_PAGE = "report.html"
HOMES_FOLDER = "homes"


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hearthbeat.views"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(say=wording.say, wording=wording, charts=charts, statuses=Status)
    return environment


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


def page_name(home: str) -> str:
    return f"{HOMES_FOLDER}/{file_stem(home)}.html"


def write_page(folder: Path, name: str, page: str) -> None:
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(page, encoding="utf-8")


def remove_pages(folder: Path) -> None:
    """An earlier run's pages, which would be read as this one's."""
    for page in (
        folder / FIRST_PAGE,
        *folder.glob(f"{HOMES_FOLDER}/*-{'[0-9a-f]' * DIGEST_LENGTH}.html"),
    ):
        page.unlink(missing_ok=True)


def framed(page: str) -> str:
    """For a notebook: in a frame that keeps the page's styles and its links to itself."""
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    return f'<iframe title="Hearthbeat" width="100%" height="720" srcdoc="{escape(page)}"></iframe>'
