"""The lock has wheels of the compiled libraries for every Python that `run.py` accepts."""

import os
import platform
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("system", "machine", "tag"),
    [
        ("darwin", "x86_64", "macosx"),
        ("darwin", "arm64", "macosx"),
        ("win32", "amd64", "win"),
        ("linux", "x86_64", "linux"),
    ],
)
def test_the_newest_python_that_is_accepted_has_wheels(system, machine, tag, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("UV_PYTHON", raising=False)
        patch.setattr(platform, "machine", lambda: machine)
        patch.setattr(sys, "platform", system)
        newest = int(runpy.run_path(ROOT / "run.py")["PYTHONS"].rpartition(".")[2]) - 1
    locked = tomllib.loads((ROOT / "uv.lock").read_text())["package"]
    wheels = [(package["name"], wheel["url"]) for package in locked for wheel in package.get("wheels", ())]
    usable = {name for name, url in wheels if f"-cp3{newest}-" in url and tag in url and machine in url}
    assert {"h5py", "llvmlite", "numba", "numpy", "pandas", "scipy"} <= usable


def test_uv_can_find_the_python_that_started_it(tmp_path, monkeypatch):
    for scripts in ("bin", "Scripts"):
        (tmp_path / ".bootstrap" / scripts / "uv").mkdir(parents=True)
    monkeypatch.setenv("PATH", "elsewhere")
    monkeypatch.setattr(sys, "argv", ["run.py", "pytest"])
    monkeypatch.setattr(subprocess, "call", lambda command: os.get_exec_path())
    with pytest.raises(SystemExit) as ended:
        runpy.run_path(shutil.copy(ROOT / "run.py", tmp_path), run_name="__main__")
    assert ended.value.code == ["elsewhere", str(Path(sys.executable).parent)]
