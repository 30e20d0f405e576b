"""A limit on the size of files stands in for a full disk."""

import os
import resource
import subprocess
import sys

import pytest


def run_with_little_room(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-B", "-m", "ojskill", *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


@pytest.mark.parametrize("unbuffered", ["", "1"], ids=["buffered", "unbuffered"])
@pytest.mark.parametrize("form", ["csv", "table"])
def test_output_that_is_cut_short_exits_1_with_the_cause(tmp_path, form, unbuffered):
    with (tmp_path / "out").open("w") as out:
        arguments = ["problems", "aoj", "--rows", "200", "--format", form]
        done = run_with_little_room(*arguments, stdout=out, env=os.environ | {"PYTHONUNBUFFERED": unbuffered})
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert done.stderr.splitlines()[-1].startswith("Error: Cannot write the output: File too large.")


def test_a_failed_simulate_leaves_nothing_behind(tmp_path):
    done = run_with_little_room("simulate", "-o", tmp_path / "new" / "judge", "--users", "40", "--problems", "40")
    assert (done.returncode, "Nothing was changed" in done.stderr) == (1, True)
    assert list(tmp_path.iterdir()) == []
