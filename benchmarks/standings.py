"""The AtCoder logs, which were made from standings."""

from pathlib import Path

import pandas as pd


def read_standings(folder: Path) -> pd.DataFrame:
    """These logs date an unsolved problem's tries at the closing second, which is too late, so those move back one."""
    log = pd.read_csv(folder / "submissions.csv.gz", dtype={"user": str, "problem": str})
    return log.assign(time=log.time - (log.verdict == "WA"))
