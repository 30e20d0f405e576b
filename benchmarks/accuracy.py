"""Skills, performances and difficulties from bare logs against the official figures, through the public API alone.

No fit sees a rating, and a bare log's fit sees no label. But the models were developed on these data, and the AOJ bank
was fitted to the log whose users it rates here. AtCoder's labels were fitted to the same standings as its log.
"""

from itertools import product
from pathlib import Path

import pandas as pd

import ojskill

PARTS = ("codeforces", "atcoder", "aoj", "performance", "bare")
RATED_SOLVES, RATED_CONTESTS = 20, 5  # with fewer, a user is not scored
BARE_SOLVES, BARE_SOLVERS, BARE_STRIDES = 10, 5, (3, 10)
CONTEST_SECONDS = 3 * 3600  # Codeforces' table gives no ends, and few of its rounds run longer


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype={"user": str, "problem": str, "contest": str})


def solves(log: pd.DataFrame) -> pd.DataFrame:
    return log.loc[log.verdict == "AC", ["user", "problem"]].drop_duplicates()


def frequent(values: pd.Series, fewest: int) -> pd.Index:
    counts = values.value_counts()
    return counts.index[counts >= fewest]


def ratings(source: Path, users: pd.Index) -> pd.Series:
    rating = read(source / "contest-ratings.csv").set_index("user").rating
    return rating[rating.index.isin(users)]


def spearman(estimate: pd.Series, truth: pd.Series) -> str:
    """A case without an estimate spoils the figure, so that no method gains by leaving hard cases out."""
    estimate = estimate.loc[truth.index]
    return f"{float('nan') if estimate.hasnans else estimate.corr(truth, method='spearman'):.3f} (n = {len(truth):,})"


def level_error(users: pd.DataFrame, truth: pd.Series) -> str:
    return f"{(users.contest_level.loc[truth.index] - truth).abs().mean(skipna=False):.0f} (n = {len(truth):,})"


def codeforces(data: Path):
    source = data / "codeforces-2019"
    log = read(source / "submissions.csv.gz")
    fit = ojskill.fit(source / "submissions.csv.gz", problems=source / "problems.csv")
    users, truth = fit.users().set_index("user"), ratings(source, frequent(solves(log).user, RATED_SOLVES))
    yield "codeforces-2019, Spearman of skill with rating", spearman(users.skill, truth)
    yield "codeforces-2019, mean error of contest_level", level_error(users, truth)

    # A problem met in a contest goes whole, since its later solve is no ordinary practice.
    elapsed = log.time - log.problem.map(read(source / "problems.csv").set_index("problem").released)
    practice = log[~elapsed.between(0, CONTEST_SECONDS).groupby([log.user, log.problem]).transform("any")]
    truth = ratings(source, frequent(solves(practice).user, RATED_SOLVES))
    skill = fit.users(solved=practice).set_index("user").skill
    yield "codeforces-2019, Spearman from practice alone", spearman(skill, truth)


def atcoder(data: Path):
    source = data / "atcoder-2021"
    log, contest = read(source / "submissions.csv.gz"), read(source / "problems.csv").set_index("problem").contest
    entered = log.assign(contest=log.problem.map(contest)).drop_duplicates(["user", "contest"])
    truth = ratings(source, frequent(entered.user, RATED_CONTESTS))
    users = ojskill.load("atcoder").users(solved=log[log.user.isin(truth.index)], problems=source / "problems.csv")
    users = users.set_index("user")
    yield "atcoder bank, Spearman of skill with rating", spearman(users.skill, truth)
    yield "atcoder bank, mean error of contest_level", level_error(users, truth)


def aoj(data: Path):
    source = data / "aoj-2020"
    rated = read(source / "contest-ratings.csv").user
    log = pd.concat([part[part.user.isin(rated)] for part in map(read, sorted(source.glob("*.csv.gz")))])
    skill = ojskill.load("aoj").users(solved=log.reset_index(drop=True)).set_index("user").skill
    truth = ratings(source, frequent(solves(log).user, RATED_SOLVES))
    yield "aoj bank, Spearman of skill with rating", spearman(skill, truth)


def performance(data: Path):
    """A result gives its last solve's time alone, with penalties. Each earlier solve is put at half the next one's."""
    results = read(data / "atcoder-performances/results.csv").rename_axis("user").reset_index()
    rounds = pd.read_json(data / "catalogues-2026/atcoder-contests.json.gz").set_index("id")
    log = results.assign(problem=results.solved.str.split("|")).explode("problem", ignore_index=True)
    last = log.seconds.clip(upper=log.contest.map(rounds.duration_second) - 1)
    later_solves = log.groupby("user").cumcount(ascending=False)
    log["time"] = log.contest.map(rounds.start_epoch_second) + last // 2**later_solves
    entered = ojskill.load("atcoder").contests(solved=log[["user", "problem", "time"]]).astype({"user": int})
    found = results.user.map(entered.set_index("user").performance)
    error = (found - results.performance).abs().mean(skipna=False)
    yield "atcoder bank, mean error of performance", f"{error:.0f} (n = {len(results):,})"
    for official, mean in found.groupby(results.performance).mean().items():
        yield f"atcoder bank, mean performance where the official one is {official}", f"{mean:.0f}"


def bare(data: Path):
    for name, stride in product(("atcoder-2021", "codeforces-2019"), BARE_STRIDES):
        log = solves(read(data / name / "submissions.csv.gz"))
        log = log[(log.user.astype(int) % stride == 0) & log.user.isin(frequent(log.user, BARE_SOLVES))]
        label = read(data / name / "problems.csv").set_index("problem").label.dropna()
        label = label[label.index.isin(frequent(log.problem, BARE_SOLVERS))]
        difficulty = ojskill.fit(log).problems().set_index("problem").difficulty
        yield (
            f"{name}, bare log of one user in {stride}, Spearman of difficulty with labels",
            spearman(difficulty, label),
        )
        yield (
            f"{name}, bare log of one user in {stride}, the same by counting solvers",
            spearman(-log.problem.value_counts(), label),
        )


def run(data: Path, *parts: str):
    measures = dict(zip(PARTS, (codeforces, atcoder, aoj, performance, bare), strict=True))
    for part in parts or PARTS:
        yield from measures[part](data)
