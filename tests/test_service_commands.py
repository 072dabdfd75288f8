"""The service's commands and pages, as processes and in a browser."""

import json
import os
import pty
import shlex
import subprocess
import sys
from datetime import date, timedelta
from importlib.metadata import version
from pathlib import Path

import httpx2
import pytest
from homes import plain_days, table
from servers import Hearthbeat, HomeAssistant, free_port, until
from test_docs import blocks
from typer.testing import CliRunner

import hearthbeat
from hearthbeat.cli import app
from hearthbeat.service.inputs import connecting
from hearthbeat.sources.home import Home
from hearthbeat.sources.settings import draft_settings

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HEARTHBEAT_DATA", str(tmp_path / "data"))


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with HomeAssistant(tmp_path_factory.mktemp("hub")) as server:
        server.set("binary_sensor.hall_motion", "off", device_class="motion")
        yield server


def test_from_four_answers_to_a_test_message_and_a_page(tmp_path, hub, webhook, browser):
    ours, theirs = pty.openpty()
    call = [sys.executable, "-m", "hearthbeat", "setup"]
    pipes = {"stdin": theirs, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(call, start_new_session=True, text=True, **pipes) as asking:
        for answer in ("Mum's flat", hub.url, hub.tokens[1], webhook.url("anna")):
            while asking.stdout.read(1) != ":" or asking.stdout.read(1) != " ":
                assert asking.poll() is None
            os.write(ours, f"{answer}\n".encode())
        said = asking.stdout.read()
    os.close(ours), os.close(theirs)
    assert webhook.titles("anna") == ["Hearthbeat: a test"]
    assert all(words in said for words in ("hall_motion", "Button helper", "hearthbeat serve"))

    with Hearthbeat(tmp_path) as service:
        assert httpx2.get(f"{service.url}/api/homes", trust_env=False).status_code == 401
        link = (tmp_path / "data/first-sign-in.txt").read_text().strip()
        page = browser.new_page()
        page.goto(link)
        page.get_by_label("Your name").fill("Anna")
        page.get_by_label("password").fill("correct horse")
        page.get_by_role("button").click()
        page.get_by_role("heading", name="Mum's flat").wait_for()
        hub.set("binary_sensor.hall_motion", "on", device_class="motion")
        until(lambda: page.reload() and "Last seen in the hall" in page.content())
        page.get_by_role("button", name="Sign out").click()
        page.get_by_role("heading", name="Sign in").wait_for()
        page.close()
        service.stop()
    log = (tmp_path / "log").read_text()
    assert service.process.returncode == 0
    assert not any(secret in log for secret in (link[-20:], hub.tokens[1], "Traceback"))


def test_the_add_on_s_start_script_sets_up_its_home(tmp_path, hub, webhook, command):
    (tmp_path / "data").mkdir()
    options = {"name": "Dad", "notify": webhook.url("ben"), "sensitivity": "high"}
    (tmp_path / "data/options.json").write_text(json.dumps(options))
    supervisor = {"HEARTHBEAT_SUPERVISOR": hub.url, "HEARTHBEAT_CORE": hub.url}
    call = [sys.executable, ROOT / "deploy/add-on/start.py", "--port", str(free_port())]
    with subprocess.Popen(
        call, env=os.environ | supervisor | {"SUPERVISOR_TOKEN": hub.tokens[0]}
    ) as add_on:
        try:
            until(lambda: webhook.got["ben"], 60)
            assert "is running.\n\nDad (number 1; home-assistant)" in command("status").stdout
        finally:
            add_on.terminate()
    assert add_on.returncode == 0
    assert f'version: "{version("hearthbeat")}"' in (ROOT / "deploy/add-on/config.yaml").read_text()


def test_a_drafted_home_toml_leaves_the_time_zone_to_home_assistant(write, monkeypatch):
    monkeypatch.setattr(connecting, "try_home_assistant", lambda _: ("Asia/Seoul", []))
    draft = write(draft_settings([Home("home", "UTC", ())]), "home.toml")
    source = "--home-assistant", "http://127.0.0.1:8123", "--token", "unused"
    done = CliRunner().invoke(app, ["setup", *source, "--home", str(draft)])
    assert "Home is added (home 1, Asia/Seoul)" in done.stdout, done.exception


def test_the_manual_s_commands_run(command, tmp_path, webhook):
    start = date.today() - timedelta(days=12)
    hearthbeat.simulate(days=10, kit="basic", start=start).events.write_csv(
        tmp_path / "history.csv"
    )
    for line in "".join(blocks("service", "sh") + blocks("hosting", "sh")).splitlines():
        done = command(*shlex.split(line.replace("json://127.0.0.1:9000/", webhook.url("")))[1:])
        assert done.returncode == 0, f"{line}: {done.stderr}"
    assert sorted(webhook.got) == ["anna", "ben", "tom"]
    assert "Recipients: Anna, Ben, Tom" in command("status", "--data", "restored").stdout
    assert (
        len(hearthbeat.analyze(tmp_path / "export/events.csv", timezone="Europe/London").days) == 10
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("status", "no store"),
        ("setup --name Mum", "time zone"),
        ("import history.csv", "add --timezone"),
        ("setup --timezone UTC --notify anna@example.org", "Apprise URL"),
        ("setup --home-assistant ftp://127.0.0.1 --token x", "whole address"),
        ("setup --timezone UTC --mqtt mqtt://127.0.0.1:{port}", "cannot be heard"),
        ("serve --database postgresql://me:s3cret@127.0.0.1:{port}/db", "store cannot be used"),
        ("settings --retention-days 5", "90"),
    ],
)
def test_mistakes_get_one_sentence(command, tmp_path, line, words):
    table(plain_days(1)).write_csv(tmp_path / "history.csv")
    done = command(*line.format(port=free_port()).split())
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert words in done.stderr
    assert "s3cret" not in done.stderr


def test_an_address_left_in_the_environment_takes_nobody_s_messages(webhook, monkeypatch):
    def run(*words):
        assert CliRunner().invoke(app, words).exit_code == 0

    run("setup", "--name", "Mum", "--timezone", "UTC")
    run("recipient", "Anna", webhook.url("anna"))
    monkeypatch.setenv("HEARTHBEAT_NOTIFY", webhook.url("ben"))
    run("recipient", "Ben")
    run("recipient", "Anna", "--rank", "2")
    run("recipient", "Anna")
    assert (len(webhook.titles("anna")), len(webhook.titles("ben"))) == (2, 1)


def test_the_version_is_shown():
    assert CliRunner().invoke(app, ["--version"]).output == f"{version('hearthbeat')}\n"
