"""Kumo, an invented judge. `test_fourth_judge.py` puts this module into a copy of ojskill, and changes nothing else."""

from ojskill.judges.judge import Judge, SavedReply, Verdicts, rows_of, segment
from ojskill.judges.paging import newest_first
from ojskill.judges.records import Cursor, Page, Problem, ProblemList, Submission

_VERDICTS = Verdicts(accepted="sunny", failed="rainy", pending="cloudy")


def problem_url(problem, contest=""):
    return f"https://kumo.invalid/tasks/{segment(problem)}"


def parse_runs(body):
    return Page([Submission(row["run"], row["who"], row["task"], row["sky"], row["at"]) for row in rows_of(body)])


def parse_tasks(body):
    return ProblemList([Problem(row["task"], row["name"], row["stars"], url=problem_url(row["task"])) for row in body])


def history(service, handle, stored):
    def get(at, size):
        return service.get(f"/runs/{segment(handle)}", parse_runs, skip=at.rows, take=size)

    return newest_first(get, stored.cursor if stored else Cursor(), _VERDICTS.pending)


JUDGE = Judge(
    name="kumo",
    site_title="Kumo Online Judge",
    title="Kumo",
    verdicts=_VERDICTS,
    base_url="https://kumo.invalid/api",
    domain="kumo.invalid",
    gap=1.0,
    catalogue=lambda service, stored: service.get("/tasks", parse_tasks),
    history=history,
    top_users=lambda service, wanted: service.get("/ranking", rows_of)[:wanted],
    saved_reply=SavedReply("Kumo's runs", {"run", "sky"}, lambda rows: [parse_runs(rows)]),
    problem_url=problem_url,
    withheld=lambda catalogue, is_bank: [problem.endswith("0") for problem in catalogue.ids],
    rating_colours=[("grey", 0), ("red", 1234)],
)
