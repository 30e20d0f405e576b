"""Running the manual's examples. `python -m tests.manual` writes their outputs into its pages.

The judge is AtCoder on loopback, with its real catalogue and the invented histories of ann, bob and cho. The clock
stands still. A page moves it, and makes submissions, with comments that its readers do not see:

    <!-- at 2026-06-08 12:00 -->
    <!-- ann: abc400_a +4, abc400_b WA +30, B +40 -->     minutes after the clock; a lone letter is of week1.xlsx
"""

import code
import gzip
import io
import json
import os
import re
import shlex
import sys
import tempfile
import time
from contextlib import chdir, contextmanager, redirect_stdout
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit

from ojskill.cli import main
from tests.judges.fake import FAKES, Reply

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(r"^```(console|pycon|csv) ?(\S*)\n(.*?)^```|^<!-- (at |\w+: )(.*?) -->", re.DOTALL | re.MULTILINE)

_MONDAY = "2026-06-08 10:00"
_LEVELS = {"ann": (650, 1150), "bob": (500, 750), "cho": (-100, 450)}  # in their first contest, and in their last
_CONTESTS = [f"abc{number}" for number in range(436, 462)]


def _moment(text):
    return datetime.fromisoformat(f"{text}Z").timestamp()


@cache
def _resource(data, name):
    return gzip.decompress((data / "catalogues-2026" / f"atcoder-{name}.gz").read_bytes())


def _fill(judge, data):
    """Each member enters most ABCs of half a year, and upsolves some of the problems that stopped them."""
    starts = {row["id"]: row["start_epoch_second"] for row in json.loads(_resource(data, "contests.json"))}
    models, rng = json.loads(_resource(data, "problem-models.json")), np.random.default_rng(0)
    for user, ends in _LEVELS.items():
        for contest, level in zip(_CONTESTS, np.linspace(*ends, len(_CONTESTS)), strict=True):
            minutes, is_absent = 0.0, rng.random() < 0.2 and contest != _CONTESTS[-1]
            for problem in () if is_absent else (f"{contest}_{letter}" for letter in "abcdefg"):
                gap = (level - models[problem]["difficulty"]) / 220
                minutes += 2 + rng.lognormal(3.7 - 0.45 * gap, 0.4)
                if minutes < 100 and rng.random() < expit(gap + 0.5):
                    judge.submit(user, problem, "AC", starts[contest] + 60 * minutes)
                    continue
                if rng.random() < expit(gap + 1) and contest != _CONTESTS[-1]:
                    judge.submit(user, problem, "AC", starts[contest] + 86_400 * rng.uniform(1, 5))
                break


class Desk:
    """A reader's folder, clock and judge."""

    def __init__(self, judge):
        self.judge, self.now, self._python = judge, _moment(_MONDAY), code.InteractiveInterpreter()

    def rewritten(self, text):
        """Carry out a page's examples in turn, and give the page with their outputs."""
        return EXAMPLE.sub(self._carried_out, text)

    def _carried_out(self, example):
        language, name, lines, direction, words = example.groups()
        if direction == "at ":
            self.now = _moment(words)
        elif direction:
            self._submit(direction.strip(": "), words)
        elif language == "csv":
            Path(name).write_text(lines, encoding="utf-8")
        else:
            prompt, run = ("$ ", self._command) if language == "console" else (">>> ", self._statement)
            typed = [line for line in lines.splitlines() if line.startswith(prompt)]
            lines = "\n".join(f"{line}\n{run(line.removeprefix(prompt))}".rstrip() for line in typed)
            return f"```{language}\n" + re.sub(r" +$", "", lines, flags=re.MULTILINE) + "\n```"
        return example[0]

    def _submit(self, user, words):
        for problem, *verdict, minutes in map(str.split, words.split(",")):
            if len(problem) == 1:
                problem = pd.read_excel("week1.xlsx", index_col="letter", engine="openpyxl").problem[problem]
            self.judge.submit(user, problem, *verdict or ["AC"], self.now + 60 * int(minutes))

    def _command(self, line):
        program, *arguments = shlex.split(line, comments=True)
        if program == "head":
            return "".join(Path(arguments[1]).read_text(encoding="utf-8").splitlines(True)[: -int(arguments[0])])
        result = CliRunner().invoke(main, arguments, prog_name=program, catch_exceptions=False)
        assert (program, result.exit_code) == ("ojskill", 0), (line, result.output)
        return result.output

    def _statement(self, line):
        with redirect_stdout(io.StringIO()) as printed, pd.option_context("display.width", 120):
            exec(compile(line, "<manual>", "single"), self._python.locals)
        return printed.getvalue()


@contextmanager
def desk(data):
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as home, FAKES["atcoder"]() as judge:
        _fill(judge, data)
        judge.fault = lambda asked: Reply(_resource(data, asked.path[11:])) if "/resources/" in asked.path else None
        settings = {"XDG_DATA_HOME": home, "XDG_CONFIG_HOME": home, "OJSKILL_DB": f"{home}/judges.sqlite", "TZ": "UTC"}
        settings |= {"OJSKILL_ATCODER_URL": judge.url, "OJSKILL_PAUSE_SCALE": "0.001", "no_proxy": "127.0.0.1"}
        for name, value in settings.items():
            patch.setenv(name, value)
        time.tzset()
        own = Desk(judge)
        patch.setattr(time, "time", lambda: own.now)
        with chdir(home):
            yield own
    time.tzset()


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        if EXAMPLE.search(text := page.read_text(encoding="utf-8")):
            with desk(ROOT.parent / "shared" / "data") as reader:
                page.write_text(reader.rewritten(text), encoding="utf-8")
