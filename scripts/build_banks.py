"""Rebuild the bundled banks: `python scripts/build_banks.py DATA [JUDGE...]`.

DATA holds the folders aoj-2020, atcoder-2018, atcoder-2021, codeforces-2019, codeforces-2024 and catalogues-2026.
The bank of any other judge is fitted to DATA/JUDGE.sqlite, which `ojskill fetch JUDGE --db` makes.
"""

import gzip
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ojskill import banks
from ojskill.api.inputs import FitFiles
from ojskill.banks.copies import bundled_path
from ojskill.data import Dataset, History
from ojskill.fitted import Fitted, fit_dataset
from ojskill.judges import JUDGES, judge_named
from ojskill.model.tracker.tracker import BEGINNER_QUANTILE
from ojskill.model.uptake import Uptake
from ojskill.progress import silent
from ojskill.store import fitfile

# Only AOJ's log holds all of a judge's users. Being above a share of the others' would mean nothing.
NO_PERCENTILES = np.zeros(0)
# Of 34 users of codeforces-2024 who began with thirty easy problems, 31 stayed newbies. With a smaller share than this,
# such a start is rated as if it were a contestant's warm-up.
BEGINNER_SHARE = 0.98


def _distilled(judge: str, fitted: Fitted, credit: str) -> Fitted:
    # A problem that nobody solved and nobody labelled may not be open.
    offered = (fitted.solvers > 0) | ~np.isnan(fitted.data.catalogue.label)
    if (titled := fitted.data.catalogue.title != "").any():
        offered &= titled  # the judge does not list it
    return banks.distil(fitted, offered=offered, judge=judge, credit=credit)


def _for_strangers(bank: Fitted, **start: float) -> Fitted:
    """For a log that holds a judge's keen contestants, who are few among its new accounts."""
    tracker = bank.posterior.tracker
    tracker = tracker.using(replace(tracker.coefficients, beginner_share=BEGINNER_SHARE, **start))
    return replace(bank, posterior=replace(bank.posterior, tracker=tracker), skill_percentiles=NO_PERCENTILES)


def aoj(data: Path) -> Fitted:
    logs = [data / "aoj-2020" / name for name in ("courses.csv.gz", "volumes.csv.gz")]
    return _distilled(
        "aoj",
        fit_dataset(FitFiles(problems=data / "aoj-2020/problems.csv").dataset(logs, silent)),
        "The aoj bank is fitted to submissions up to 2020-02-08 (crawled by YutaNakamuraDotCom/aoj_data), "
        "on the scale of the labels voted by the volunteers of AOJ-ICPC.",
    )


def codeforces(data: Path) -> Fitted:
    """Of today's catalogue, it takes only the problems that the logs have, and those with twins."""
    logs = [data / "codeforces-2019/submissions.csv.gz", pd.read_csv(data / "codeforces-2024/solves.csv.gz", dtype=str)]
    logs[1]["user"] = "2024 " + logs[1].user  # both logs number their users from 0
    then, today, twins = (
        pd.read_csv(data / name, dtype=str)
        for name in (
            "codeforces-2019/problems.csv",
            "catalogues-2026/codeforces-problems.csv",
            "catalogues-2026/codeforces-twins.csv",
        )
    )
    met = {*then.problem, *logs[1].problem}
    tables = [then, today[today.problem.isin(met | set(twins.same_as))], twins]
    bank = _distilled(
        "codeforces",
        fit_dataset(FitFiles(problems=tables).dataset(logs, silent)),
        "The codeforces bank is fitted to 3,300 users rated above 1500, up to October 2019 (crawled by "
        "gilneyjr/climbforces), and to the practice of 562 more, most of them beginners, up to April 2024 (from "
        "brij-desaii/Codeforces-Problem-Recommender), on the scale of Codeforces' problem ratings.",
    )
    # The log's members are alike at their first contest, but a stranger's history may begin at any level.
    return _for_strangers(bank, member_sd=bank.posterior.bank.sds["skill"])


def atcoder(data: Path) -> Fitted:
    """The logs hold contests alone, so where a new account starts and what people take up come from elsewhere."""
    folders = [data / "atcoder-2021", data / "atcoder-2018"]
    logs = [pd.read_csv(folder / "submissions.csv.gz", dtype=str) for folder in folders]
    logs[1]["user"] = "2018 " + logs[1].user  # both logs number their users from 0
    problems = pd.concat([pd.read_csv(folder / "problems.csv", dtype=str) for folder in folders])
    bank = _distilled(
        "atcoder",
        fit_dataset(FitFiles(problems=problems).dataset(logs, silent)),
        "The atcoder bank is fitted to 87 contests up to June 2021 (saved by iilj/atcoder-standings-difficulty-"
        "analyzer) and 66 beginner contests up to August 2018 (saved by tndd/AtCoder_analyzer), on the scale of "
        "AtCoder Problems' difficulties, which also place every other problem.",
    )
    models = json.loads(gzip.decompress((data / "catalogues-2026/atcoder-problem-models.json.gz").read_bytes()))
    labels = np.array([model["difficulty"] for model in models.values() if model.get("difficulty") is not None])
    beginner = float(bank.posterior.bank.scale.to_logits(np.quantile(labels, BEGINNER_QUANTILE)))
    bank = replace(bank, uptake=Uptake.fit(Dataset(bank.data.catalogue, History.empty())))
    return _for_strangers(bank, beginner_mean=beginner)


def _from_fetched(judge: str, data: Path) -> Fitted:
    fitted = fit_dataset(FitFiles(judge=judge).dataset(data / f"{judge}.sqlite", silent))
    credit = f"The {judge} bank is fitted to the histories of {len(fitted.data.history):,} users."
    return replace(_distilled(judge, fitted, credit), skill_percentiles=NO_PERCENTILES)


def main(data: Path, judges: list[str]) -> None:
    recipes = {"aoj": aoj, "atcoder": atcoder, "codeforces": codeforces}
    for judge in [judge_named(name).name for name in judges or JUDGES]:
        bank, path = recipes[judge](data) if judge in recipes else _from_fetched(judge, data), bundled_path(judge)
        fitfile.save(bank, path)
        offered = f"{bank.offered.sum():,} of {len(bank.offered):,} problems on offer"
        print(f"{path.name}: {offered}, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
