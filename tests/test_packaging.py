"""What is built from the checkout works outside it, and holds nothing stray."""

import os
import site
import subprocess
import sys
import tarfile
import venv
import zipfile
from pathlib import Path, PurePosixPath

import pytest

from tests.places import CHECKOUT, EXAMPLES


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """The sdist, and the wheel built from it."""
    folder = tmp_path_factory.mktemp("dist")
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, CHECKOUT]
    subprocess.run(command, check=True, capture_output=True)
    return next(folder.glob("*.tar.gz")), next(folder.glob("*.whl"))


def test_the_wheel_holds_the_package_and_its_migrations(dist):
    with zipfile.ZipFile(dist[1]) as wheel:
        names = [name for name in wheel.namelist() if ".dist-info/" not in name]
    assert {name.partition("/")[0] for name in names} == {"catalog"}
    assert {"catalog/py.typed", "catalog/_migrations/env.py"} <= set(names)
    suffixes = {PurePosixPath(name).suffix for name in names}
    assert suffixes <= {".py", ".typed", ".mako", ".html", ".css", ".js", ".svg", ".json"}


def test_the_sdist_holds_nothing_stray(dist):
    with tarfile.open(dist[0]) as sdist:
        paths = [PurePosixPath(*PurePosixPath(name).parts[1:]) for name in sdist.getnames()]
    assert {path.parts[0] for path in paths} == {
        *("catalog", "migrations", "tests", "docs", "examples", "benchmarks"),
        *("alembic.ini", "Makefile", "requirements.lock", "pyproject.toml"),
        *("README.md", "CHANGELOG.md", "LICENSE", "PKG-INFO", ".gitignore"),
    }
    assert [path for path in paths if path.suffix in (".pyc", ".db")] == []


def test_the_wheel_runs_in_a_new_environment(dist, tmp_path):
    home = tmp_path / "a 100% new env"
    venv.create(home)
    python = home / "bin" / "python"
    install = ["install", "--no-deps", "--no-index", dist[1]]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)
    # The dependencies are borrowed, so that no network is needed. The checkout is not: a folder
    # that a .pth file names does not get its own .pth files read.
    packages = next(home.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}

    def run(*command):
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout

    where = run(python, "-c", "import catalog; print(catalog.__file__)")
    assert Path(where.strip()).is_relative_to(packages)
    assert run(home / "bin/tokcat", "ingest", EXAMPLES, "--jobs", "2").startswith("13 added")
    assert "2 groups" in run(home / "bin/tokcat", "shared", "pad")
    assert "<|im_start|>assistant" in run(home / "bin/tokcat", "chat")
    assert run(home / "bin/tokcat", "--version").startswith("tokcat 0.")
