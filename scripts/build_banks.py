"""Rebuild the bundled banks: `python scripts/build_banks.py DATA [JUDGE...]`.

DATA holds the folders aoj-2020, atcoder-2018, atcoder-2021, atcoder-practice, codeforces-2019, codeforces-2024 and
catalogues-2026. Any other judge's bank is fitted to DATA/JUDGE.sqlite, which `ojskill fetch JUDGE --db` makes.
"""

import gzip
import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ojskill import banks
from ojskill.api.inputs import FitFiles
from ojskill.assemble import assemble
from ojskill.banks import growing, learning
from ojskill.banks.copies import bundled_path
from ojskill.common.constants import DAY
from ojskill.common.progress import silent
from ojskill.data import Bools, Catalogue, Dataset, History
from ojskill.fits.fitted import Fitted
from ojskill.fits.fitting import fit_dataset
from ojskill.fits.people import People
from ojskill.judges import JUDGES, judge_named
from ojskill.judges import aoj as aoj_site
from ojskill.judges import atcoder as atcoder_site
from ojskill.judges import codeforces as codeforces_site
from ojskill.judges.records import Problem
from ojskill.model.tracker.tracker import BEGINNER_QUANTILE
from ojskill.model.uptake import Uptake
from ojskill.store.solves import stored_problems
from ojskill.tables import read_solves

# Only AOJ's log holds all of a judge's users. Being above a share of the others' would mean nothing.
NO_PERCENTILES = np.zeros(0)
# Of 34 users of codeforces-2024 who began with thirty easy problems, 31 stayed newbies. With a smaller share than this,
# such a start is rated as if it were a contestant's warm-up.
BEGINNER_SHARE = 0.98
# In days. AOJ's catalogue has no young problem of a known difficulty, but its log shows every problem when young.
AOJ_AGES = {"after a week": 7, "after two months": 60, "after a year": 365, "at the log's end": np.inf}


def _distilled(judge: str, members: People, credit: str) -> Fitted:
    fitted = members.fitted
    # A problem that nobody solved and nobody labelled may not be open.
    offered = (fitted.solvers > 0) | ~np.isnan(fitted.catalogue.label)
    if (titled := fitted.catalogue.title != "").any():
        offered &= titled  # the judge does not list it
    return banks.distil(members, offered=offered, judge=judge, credit=credit)


def _for_strangers(bank: Fitted, **start: float) -> Fitted:
    """For a log that holds a judge's keen contestants, who are few among its new accounts."""
    tracker = bank.posterior.tracker
    tracker = tracker.using(replace(tracker.coefficients, beginner_share=BEGINNER_SHARE, **start))
    return replace(bank, posterior=replace(bank.posterior, tracker=tracker), skill_percentiles=NO_PERCENTILES)


def _saved(data: Path, name: str) -> Any:
    return json.loads(gzip.decompress((data / f"catalogues-2026/{name}.json.gz").read_bytes()))


def _filled(
    bank: Fitted,
    listing: Sequence[Problem],
    grades: Mapping[str, str],
    *,
    keep_tags: bool,
    earlier: Mapping[str, Sequence[Problem]] | None = None,
) -> Fitted:
    """Add every listed problem, and keep no title, link or label. Tags may be kept where they name sets and series."""
    bank, lines = learning.filled(banks.with_rounds_named(bank), listing, grades, earlier or {})
    print(*lines, sep="\n")
    full, posterior = bank.catalogue, bank.joint_for("a bank")
    facts = {name: getattr(full, name) for name in ("contest", "released", "ends", "twins", "held_by", "other_rounds")}
    catalogue = Catalogue.of(full.ids, **facts, **({"tags": full.tags} if keep_tags else {}))
    calibration = replace(posterior.calibration, problems=banks.rounded(posterior.calibration.problems))
    posterior = posterior.with_calibration(calibration, np.arange(len(full)))
    return replace(bank, catalogue=catalogue, posterior=posterior)


def _aoj_logs(data: Path) -> list[Path]:
    return [data / "aoj-2020" / name for name in ("courses.csv.gz", "volumes.csv.gz")]


def _aoj_contests(data: Path) -> dict[str, dict[str, Problem]]:
    """Read the table as the replies that it was made from, so that the bank spells everything as a fetch does."""
    table = pd.read_csv(data / "catalogues-2026/aoj-contests.csv", dtype={"problem": str})

    def reply(series: pd.DataFrame) -> dict[str, Any]:
        contests = [
            {
                "abbr": name,
                "year": year,
                "days": [{"problems": day.to_dict("records")} for _, day in rows.groupby("day")],
            }
            for (name, year), rows in series.rename(columns={"problem": "id"}).groupby(["contest", "year"])
        ]
        return {"contests": contests}

    return {str(name): aoj_site.parse_contests(reply(series)) for name, series in table.groupby("series")}


def _when_younger(listing: Sequence[Problem], log: pd.DataFrame) -> dict[str, list[Problem]]:
    """Count each logged problem's solvers and submissions as they stood at each of `AOJ_AGES`.

    The age runs from the first submission to any problem of its group, since a hard one may wait long for its own.
    """
    group = log.problem.map({problem.id: aoj_site.group_of(problem) for problem in listing})
    debut = log.time.groupby(group).transform("min")
    debuts, listings = debut.groupby(log.problem).first().dropna().to_dict(), {}
    for name, days in AOJ_AGES.items():
        seen = log[log.time - debut < days * DAY]
        submissions, solvers = seen.problem.value_counts(), seen[seen.verdict == "AC"].groupby("problem").user.nunique()
        listings[name] = [
            each._replace(
                released=each.released or int(debuts[each.id]),
                solvers=int(solvers.get(each.id, 0)),
                submissions=int(submissions.get(each.id, 0)),
            )
            for each in listing
            if each.id in debuts
        ]
    return listings


def _misjudged(bank: Fitted, listing: Sequence[Problem]) -> Bools:
    """Flag the problems of contests that the fit rates too high, and that the catalogue rates better.

    The table of 2020 gives no contest to some problems of the labelled series, so the fit counted everyone as having
    passed them by. They come out 1.4 logits harder than labelled problems with the same counts. The contests of the
    log's last full year had found few solvers yet, and come out about 1 logit harder.
    """
    labelled_series = {problem.tags.partition("|")[0] for problem in listing if problem.label is not None}
    recent = bank.calibration.seen_until - 2 * 365 * DAY
    doubtful = [
        problem.id
        for problem in listing
        if problem.released
        and problem.solvers
        and (problem.tags.partition("|")[0] in labelled_series or problem.released > recent)
    ]
    return np.isin(bank.catalogue.ids, doubtful) & bank.calibration.layout.standalone & ~bank.calibration.label_used


def fill_aoj(bank: Fitted, data: Path) -> Fitted:
    """The problems of 2020 that have no count of 2026 are listed too, for the sake of their courses."""
    then = pd.read_csv(data / "aoj-2020/problems.csv", dtype={"problem": str}).set_index("problem")
    today = pd.read_csv(data / "catalogues-2026/aoj-problems.csv", dtype={"problem": str})
    rows = today.rename(columns={"problem": "id", "solvers": "solvedUser"}).to_dict("records")
    rows += [{"id": name} for name in then.index.difference(today.problem)]
    labels = then.label.dropna().to_dict()
    listed = [each._replace(label=labels.get(each.id)) for each in aoj_site.parse_problems(rows)]
    listing = aoj_site.join_catalogue(listed, _aoj_contests(data))
    log = pd.concat([pd.read_csv(path, dtype={"problem": str}) for path in _aoj_logs(data)], ignore_index=True)
    whole = log[~log.problem.isin(then.logged_from.dropna().index)]
    bank = growing.without_log(bank, _misjudged(bank, listing))
    return _filled(bank, listing, {}, keep_tags=True, earlier=_when_younger(listing, whole))


def fill_codeforces(bank: Fitted, data: Path) -> Fitted:
    listed = codeforces_site.parse_problems(_saved(data, "codeforces-problemset.problems"))
    contests = codeforces_site.parse_contests(_saved(data, "codeforces-contest.list"))
    return _filled(bank, codeforces_site.join_catalogue(listed, [], contests).problems, {}, keep_tags=False)


def fill_atcoder(bank: Fitted, data: Path) -> Fitted:
    listing = atcoder_site.join_catalogue(
        atcoder_site.parse_problems(_saved(data, "atcoder-merged-problems")),
        atcoder_site.parse_contests(_saved(data, "atcoder-contests")),
        atcoder_site.parse_appearances(_saved(data, "atcoder-contest-problem")),
        atcoder_site.parse_difficulties(_saved(data, "atcoder-problem-models")),
    ).problems
    grades = pd.read_csv(data / "catalogues-2026/atcoder-grades.csv")
    bank = _filled(bank, listing, dict(zip(grades.problem, grades.grade, strict=True)), keep_tags=True)
    # The logs hold contests alone, so popularity comes from the catalogue. The practice of a few people gives the
    # weights and nothing else, since links between single problems would only repeat those people's own choices.
    bank = replace(bank, uptake=Uptake.fit(Dataset(bank.catalogue, History.empty())))
    bank = growing.with_counted_popularity(bank, listing, np.ones(len(bank.offered), dtype=bool))
    practice = assemble([read_solves(data / "atcoder-practice/submissions.csv.gz")], known=bank.catalogue)
    return replace(bank, uptake=bank.uptake.reweighted(practice, bank.difficulty))


def aoj(data: Path) -> Fitted:
    return _distilled(
        "aoj",
        fit_dataset(FitFiles(problems=data / "aoj-2020/problems.csv").dataset(_aoj_logs(data), silent)),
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
    return _for_strangers(bank, member_sd=bank.posterior.calibration.sds["skill"])


def atcoder(data: Path) -> Fitted:
    """The logs hold contests alone, so where a new account starts comes from elsewhere."""
    folders = [data / "atcoder-2021", data / "atcoder-2018"]
    logs = [pd.read_csv(folder / "submissions.csv.gz", dtype={"user": str}) for folder in folders]
    logs[1]["user"] = "2018 " + logs[1].user  # both logs number their users from 0
    problems = pd.concat([pd.read_csv(folder / "problems.csv", dtype=str) for folder in folders])
    bank = _distilled(
        "atcoder",
        fit_dataset(FitFiles(problems=problems).dataset(logs, silent)),
        "The atcoder bank is fitted to 87 contests up to June 2021 (saved by iilj/atcoder-standings-difficulty-"
        "analyzer) and 66 beginner contests up to August 2018 (saved by tndd/AtCoder_analyzer), on the scale of "
        "AtCoder Problems' difficulties, which also place the newer problems.",
    )
    models = _saved(data, "atcoder-problem-models")
    labels = np.array([model["difficulty"] for model in models.values() if model.get("difficulty") is not None])
    beginner = float(bank.posterior.calibration.scale.to_logits(np.quantile(labels, BEGINNER_QUANTILE)))
    return _for_strangers(bank, beginner_mean=beginner)


def _from_fetched(judge: str, data: Path) -> Fitted:
    members = fit_dataset(FitFiles(judge=judge).dataset(data / f"{judge}.sqlite", silent), course=False)
    credit = f"The {judge} bank is fitted to the histories of {len(members.history):,} users."
    bank = replace(_distilled(judge, members, credit), skill_percentiles=NO_PERCENTILES)
    listed = stored_problems(judge, data / f"{judge}.sqlite")
    return _filled(bank, listed.listing, {}, keep_tags=False) if listed else bank


def main(data: Path, names: list[str]) -> None:
    recipes = {
        "aoj": lambda: fill_aoj(aoj(data), data),
        "atcoder": lambda: fill_atcoder(atcoder(data), data),
        "codeforces": lambda: fill_codeforces(codeforces(data), data),
    }
    for judge in [judge_named(name).name for name in names or JUDGES]:
        bank, path = recipes[judge]() if judge in recipes else _from_fetched(judge, data), bundled_path(judge)
        banks.save(bank, path)
        offered = f"{bank.offered.sum():,} of {len(bank.offered):,} problems on offer"
        print(f"{path.name}: {offered}, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
