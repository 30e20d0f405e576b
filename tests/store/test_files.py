"""A write that fails or is stopped leaves nothing behind."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ojskill.errors import InputError
from ojskill.store.files import write_together, write_whole

STOPPED_WHILE_WRITING = """
import os, signal, sys
from ojskill.store.files import write_together

signal.signal(signal.SIGHUP, signal.SIG_DFL)  # whatever the test run inherited
signal.signal(signal.SIGINT, signal.default_int_handler)
os.fsync = lambda descriptor: os.kill(os.getpid(), int(sys.argv[1]))
write_together({"first": b"new", "second": b"new"})
print("went on")
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT], ids=lambda stop: stop.name)
def test_a_stop_during_a_write_ends_the_process_and_leaves_whole_files_alone(tmp_path, stop):
    (tmp_path / "first").write_bytes(b"old")
    command = [sys.executable, "-c", STOPPED_WHILE_WRITING, str(stop.value)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout) == (-stop, b"")
    assert contents(tmp_path) == {"first": b"new", "second": b"new"}


@pytest.mark.parametrize("second", ["missing/second", "folder"])
def test_one_file_that_cannot_be_written_keeps_the_others_as_they_were(tmp_path, second):
    (tmp_path / "first").write_bytes(b"old")
    (tmp_path / "folder").mkdir()
    with pytest.raises(InputError, match=f"{second}: .*Nothing was changed"):
        write_together({tmp_path / "first": b"new", tmp_path / second: b"new"})
    assert contents(tmp_path) == {"first": b"old"}


def test_any_thread_may_write(tmp_path):
    with ThreadPoolExecutor() as pool:
        pool.submit(write_whole, tmp_path / "file", b"new").result()
    assert contents(tmp_path) == {"file": b"new"}
