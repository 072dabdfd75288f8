"""The product as users get it: in a clean environment outside the clone, with no network."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT
from servers import LOOPBACK, Hearthbeat
from test_docs import blocks

import hearthbeat

LOCKED = "--constraint", ROOT / "requirements.lock"
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*call, cwd=None):
    done = subprocess.run(
        call, cwd=cwd, env=CLEAN, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{call}: {done.stderr}"
    return done.stdout


def uv(*arguments):
    return run(sys.executable, "-m", "uv", "--quiet", *arguments)


def install(source, folder):
    """Returns its command."""
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder / "bin/python", *LOCKED, source)
    (packages,) = folder.glob("lib/*/site-packages")
    shutil.copy(ROOT / "tests/real/no_network.py", packages / "sitecustomize.py")
    return folder / "bin/hearthbeat"


def files_in(command):
    (package,) = command.parents[1].glob("lib/*/site-packages/hearthbeat")
    paths = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(package): path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--out-dir", folder, ROOT)  # by way of the source distribution
    return install(next(folder.glob("*.whl")), folder / "environment")


def test_a_git_url_installs_the_same_files(installed, tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "clone/src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path / "clone")
    git = "git", "-c", "user.name=A test", "-c", "user.email=test@localhost"
    for step in (("init",), ("add", "."), ("commit", "--message", "All")):
        run(*git, *step, cwd=tmp_path / "clone")
    command = install(f"git+{(tmp_path / 'clone').as_uri()}", tmp_path / "environment")
    assert files_in(command) == files_in(installed)
    assert "Report:" in run(command, "demo", cwd=tmp_path)


def test_the_papers_commands_run(installed, tmp_path):
    """`reproduce activities` takes minutes, so only its imports are tried."""
    run(
        installed.with_name("python"), "-c", "import hearthbeat.evaluation.activities", cwd=tmp_path
    )
    hearthbeat.simulate(days=30, faults=False, kit="basic").write(tmp_path)
    (tmp_path / "labels.csv").write_text("date\n2026-01-30\n")
    for line in "".join(blocks("papers", "sh")).splitlines():
        assert "Report:" in run(installed, *shlex.split(line)[1:], cwd=tmp_path)


def test_it_serves_its_pages(installed, tmp_path):
    class Installed(Hearthbeat):
        def command(self):
            return ["env", "-u", "PYTHONPATH", installed, *super().command()[3:]]

    with Installed(tmp_path) as server:
        link = (tmp_path / "data/first-sign-in.txt").read_text().strip()
        for address, word in {
            link: "password",
            f"{server.url}/live.js": "fetch",
            f"{server.url}/style.css": "color",
        }.items():
            with LOOPBACK.open(address) as reply:
                assert word in reply.read().decode()


def test_a_scheduler_without_the_extra_says_what_to_install(installed, write):
    call = [installed, "analyze", write("time,sensor\n"), "--scheduler", "tcp://127.0.0.1:1"]
    done = subprocess.run(call, cwd=call[2].parent, env=CLEAN, capture_output=True, text=True)
    assert 'pip install ".[fleet]"' in done.stderr


def test_every_dependency_has_a_wheel_for_a_raspberry_pi():
    platform = "--python-platform", "aarch64-manylinux_2_36"  # Raspberry Pi OS 12, 64-bit
    only_wheels = "--only-binary", ":all:", "--extra", "fleet"
    asked = *platform, *only_wheels, *LOCKED, "--python-version", "3.11", ROOT / "pyproject.toml"
    assert "jaxlib==" in run(sys.executable, "-m", "uv", "pip", "compile", *asked)
