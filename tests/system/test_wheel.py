"""Evarium as users get it: installed from a wheel, away from the checkout, and read-only."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest

from support.reference import REPOSITORY

FOLDERS = [link.name for link in (REPOSITORY / ".typing/evarium").iterdir()]
# Root writes anywhere unless it gives that right up.
OBEYING = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def build_wheel(folder):
    source = folder / "source"
    for name in FOLDERS:
        shutil.copytree(REPOSITORY / name, source / name, ignore=shutil.ignore_patterns("__py*"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / name, source)
    wanted = {
        f"evarium/{file.relative_to(source)}"
        for name in FOLDERS
        for file in (source / name).rglob("*")
        if file.is_file()
    }
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, source], check=True)
    (wheel,) = folder.glob("*.whl")
    assert wanted - set(zipfile.ZipFile(wheel).namelist()) == set()
    return wheel


def install(wheel, place):
    venv.create(place)
    pip = [sys.executable, "-m", "pip", "--quiet", "--python", place / "bin/python"]
    subprocess.run([*pip, "install", "--no-deps", wheel], check=True)
    # It borrows the dependencies, but not the editable Evarium, which needs a .pth file run.
    packages = next(place.glob("lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    subprocess.run(["chmod", "-R", "a-w", place], check=True)


@pytest.mark.timeout(600)
def test_the_main_jobs_work_from_a_read_only_install(tmp_path):
    place, desk = tmp_path / "installed", tmp_path / "desk"
    install(build_wheel(tmp_path), place)
    (desk / "agents").mkdir(parents=True)  # a user's own folder of that name must not matter
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("EVARIUM", "PYTHON"))}
    environment |= {"EVARIUM_HOME": str(desk / "home"), "XDG_CACHE_HOME": str(desk / "cache")}
    options = {"cwd": desk, "env": environment, "text": True, "stdout": subprocess.PIPE}
    evarium = [*OBEYING, place / "bin/evarium"]

    def run(*arguments):
        done = subprocess.run([*evarium, *arguments, "--json"], stderr=subprocess.PIPE, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout), done.stderr

    homeless = {**options, "env": environment | {"XDG_CACHE_HOME": str(place / "cache")}}
    refused = subprocess.run([*evarium, "explore", "maze"], stderr=subprocess.PIPE, **homeless)
    assert "NUMBA_CACHE_DIR" in refused.stderr and len(refused.stderr.splitlines()) == 1
    explored, said = run("explore", "courtyard")
    assert explored["coverage"] >= 0.99
    assert "compiling" in said
    assert "compiling" not in run("explore", "courtyard")[1]
    assert run("evolve", "quintic", "--seed", "1")[0]["solved"]
    with subprocess.Popen([*evarium, "up"], **options) as up:
        try:
            assert up.stdout.readline().startswith("Evarium is up")
            assert re.search(r"23|25", run("chat", "world", "-m", "how big is it?")[0]["reply"])
        finally:
            up.terminate()
    assert not list(place.rglob("*.nbi"))
