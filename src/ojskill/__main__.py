"""The command as a process of its own. What is set here must not be imposed on a program that imports ojskill."""

import gc
import os
import sys

from ojskill.cli import main

# These answer one question and end, so most of their time goes on imports.
_BRIEF_COMMANDS = {
    "today",
    "recommend",
    "contests",
    "users",
    "progress",
    "topics",
    "problems",
    "standings",
    "predict",
    "mark",
    "marks",
}


def run() -> None:
    if not _BRIEF_COMMANDS.intersection(sys.argv[1:2]):
        main(prog_name="ojskill")
    _start_quickly()
    try:
        main(prog_name="ojskill")
    except SystemExit as end:
        # The command has flushed its output and closed its files. Taking pandas and SciPy apart would only take time.
        os._exit(int(end.code or 0))


def _start_quickly() -> None:
    # The models share out the cores themselves, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and a catalogue make a few hundred thousand objects that all stay, so a sweep for garbage finds none.
    gc.set_threshold(1_000_000)


if __name__ == "__main__":
    run()
