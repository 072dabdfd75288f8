"""The manual's examples run, and nothing that users can reach is left out of it."""

import re
import shlex
from pathlib import Path

import polars as pl
import pytest
import typer
from homes import labelled, plain_days, table

import hearthbeat
from hearthbeat.cli import app
from hearthbeat.routine.activity_markers import NAMES
from hearthbeat.routine.markers import MARKERS
from hearthbeat.simulation.changes import CHANGES
from hearthbeat.sources.home import Kind, Room
from hearthbeat.watch.alerts import MORNING_KINDS, AlertKind
from hearthbeat.watch.present import State

DOCS = Path(__file__).parents[1] / "docs"


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(f"```{language}\n(.*?)```", page(name), re.DOTALL)


def test_the_guide_s_commands_run(command, tmp_path):
    hearthbeat.simulate(days=30, kit="basic").events.write_csv(tmp_path / "history.csv")
    for line in "".join(blocks("guide", "sh")).splitlines():
        done = command(*shlex.split(line)[1:])
        assert done.returncode == 0, f"{line}: {done.stderr}"


def test_the_guide_s_python_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("".join(blocks("guide", "python")), {})
    assert "2026-02-03 unusual" in capsys.readouterr().out


def test_the_papers_python_runs(tmp_path, monkeypatch, capsys):
    hearthbeat.simulate(days=30, faults=False, kit="basic").write(tmp_path)
    monkeypatch.chdir(tmp_path)
    exec("".join(blocks("papers", "python")), {})
    assert "seasonal_naive" in capsys.readouterr().out


def test_the_training_examples_run(command, tmp_path, monkeypatch, capsys):
    labelled(plain_days(4)).write_csv(tmp_path / "labelled.csv")
    table(plain_days(6)).write_csv(tmp_path / "history.csv")
    for line in "".join(blocks("activities", "sh")).splitlines():
        done = command(*shlex.split(line)[1:])
        assert done.returncode == 0, f"{line}: {done.stderr}"
    assert "the recogniser trained on home" in done.stdout
    monkeypatch.chdir(tmp_path)
    exec("".join(blocks("activities", "python")), {})
    assert "Toilet" in capsys.readouterr().out


def test_the_alerts_examples_run(write, capsys):
    exec("".join(blocks("alerts", "python")), {})
    assert "stillness carer No movement" in capsys.readouterr().out
    settings = write(blocks("alerts", "toml")[0], "home.toml")
    home = hearthbeat.read(table(plain_days(1)), home=settings).recordings[0].home
    assert (home.pet, home.sensors[0].sign_of_life) == (True, True)


def test_the_input_examples_are_read(write):
    settings = write(blocks("input", "toml")[0], "home.toml")
    (recording,) = hearthbeat.read(write(blocks("input", "csv")[0]), home=settings).recordings
    assert (recording.home.name, len(recording.events)) == ("Mum's flat", 3)
    for line in blocks("input", "text")[0].splitlines():
        assert len(hearthbeat.read(write(line, "a.txt")).recordings[0].events) == 1


def test_the_guide_s_plans_are_read(write):
    settings = write(blocks("guide", "toml")[0], "home.toml")
    (recording,) = hearthbeat.read(table(plain_days(1)), home=settings).recordings
    assert [len(plans) for _, plans in recording.home.plans] == [1] * 6


def test_every_command_and_option_is_in_the_reference():
    sections = {s.split()[1].strip("`"): s for s in page("reference").split("### ")[1:]}
    for name, row in re.findall(r"^\| `hearthbeat (\w+)(.*)", page("reference"), re.MULTILINE):
        sections[name] = f"{row} --data --database"
    for name, command in typer.main.get_command(app).commands.items():
        options = [o for p in command.params for o in p.opts if o.startswith("--")]
        assert [option for option in options if option not in sections[name]] == []


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("papers", NAMES),
        ("reference", [m.name for m in MARKERS]),
        ("guide", CHANGES),
        ("alerts", [*State, *(kind for kind in AlertKind if kind not in MORNING_KINDS)]),
        ("input", [*Kind, *Room]),
    ],
)
def test_every_name_is_documented(name, terms):
    assert [term for term in terms if f"`{term}`" not in page(name)] == []


def test_the_dashboard_s_roster_is_read(served):
    reply = served.submit(
        "/settings/upload", {"files": ("a.csv", blocks("dashboard", "csv")[0].encode())}
    )
    assert "Homes added: 2. Recipients set: 3." in reply.text


def test_the_programme_s_command_runs(command, tmp_path):
    (tmp_path / "region").mkdir()
    for number in range(2):
        rows = table(plain_days(2)).with_columns(home=pl.lit(f"home{number}"))
        rows.write_csv(tmp_path / "region" / f"{number}.csv")
    assert "of 2 homes" in command(*shlex.split(blocks("programme", "sh")[0])[1:]).stdout


@pytest.mark.parametrize(
    "path", [*sorted(DOCS.glob("*.md")), DOCS.parent / "README.md"], ids=lambda path: path.stem
)
def test_every_link_leads_somewhere(path):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        target = path.parent / (name or path.name)
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings
            ]
