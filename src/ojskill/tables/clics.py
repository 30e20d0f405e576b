"""The event feed of an ICPC-style contest, as DOMjudge, PC² and Kattis serve it: https://ccs-specs.icpc.io."""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from typing import Any

from ojskill.constants import UNJUDGED
from ojskill.judges.records import Page, Problem, Submission
from ojskill.tables.cells import text_of
from ojskill.tables.verdicts import VERDICTS, verdict_key

Objects = dict[str, dict[str, Any]]
"""The objects of one type, by id."""

_SINGLE = {"contest": "contest", "contests": "contest", "state": "state"}  # feeds before 2022 say "contests"


def parse_feed(events: list[Any]) -> Page:
    """The submissions and problems as they stand after the last event."""
    objects = _replayed(events)
    teams, problems = objects["teams"], objects["problems"]
    names = _team_names(teams)
    hidden_groups = {key for key, group in objects["groups"].items() if group.get("hidden")}
    # A rejudging leaves the old judgement in the feed, marked `current: false` or, by DOMjudge, `valid: false`.
    judgements = {
        text_of(judgement["submission_id"]): judgement
        for judgement in objects["judgements"].values()
        if judgement.get("judgement_type_id") and False not in (judgement.get("current"), judgement.get("valid"))
    }
    submissions = []
    for number, (key, submission) in enumerate(objects["submissions"].items()):
        team_id, problem_id = text_of(submission.get("team_id")), text_of(submission["problem_id"])
        team = teams.get(team_id, {})
        hidden = not team_id or team.get("hidden") or hidden_groups & set(map(text_of, team.get("group_ids") or ()))
        verdict = _verdict(judgements.get(key), objects["judgement-types"], problems.get(problem_id, {}))
        time = _seconds(submission.get("time")) or 0
        left_out = "by the jury or a hidden team" if hidden else ""
        submissions.append(Submission(number, names.get(team_id, team_id), problem_id, verdict, time, left_out))

    contest, state = objects["contest"].get("", {}), objects["state"].get("", {})
    start = _seconds(state.get("started") or contest.get("start_time"))
    end = _seconds(state.get("ended") or contest.get("end_time"))
    if start and not end and contest.get("duration"):
        hours, minutes, seconds = map(float, contest["duration"].split(":"))
        end = start + round(3600 * hours + 60 * minutes + seconds)
    name = text_of(contest.get("name") or contest.get("id"))
    listed = [
        Problem(key, text_of(problem.get("name")), contest=name, released=start, ends=end)
        for key, problem in problems.items()
    ]
    return Page(submissions, problems=listed)


def _replayed(events: list[Any]) -> dict[str, Objects]:
    objects: dict[str, Objects] = defaultdict(dict)
    for event in events:
        kind, data = event["type"], event.get("data")
        if kind in _SINGLE:
            objects[_SINGLE[kind]] = {"": data[0] if isinstance(data, list) and data else data or {}}
        elif isinstance(data, list):
            objects[kind] = {text_of(each.get("id")): each for each in data}
        elif data is None or event.get("op") == "delete":
            objects[kind].pop(text_of((data or event).get("id")), None)
        else:
            objects[kind][text_of(data.get("id", event.get("id")))] = data
    return objects


def _team_names(teams: Objects) -> dict[str, str]:
    """Name each team. Teams that share a name, such as their university's, get their id after it."""
    names = {key: text_of(team.get("display_name") or team.get("name")) or key for key, team in teams.items()}
    uses = Counter(name.casefold() for name in names.values())
    return {key: name if uses[name.casefold()] == 1 else f"{name} ({key})" for key, name in names.items()}


def _verdict(judgement: dict[str, Any] | None, types: Objects, problem: dict[str, Any]) -> str:
    if judgement is None:
        return "WJ"
    verdict = text_of(judgement["judgement_type_id"])
    if verdict not in types or VERDICTS.get(verdict_key(verdict)) == UNJUDGED:
        return verdict
    score, full_marks = judgement.get("score"), problem.get("max_score")
    partial = score is not None and full_marks is not None and score < full_marks
    return "AC" if types[verdict].get("solved") and not partial else "WA"


def _seconds(time: str | None) -> int | None:
    if not time:
        return None
    moment = datetime.fromisoformat(time)
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
