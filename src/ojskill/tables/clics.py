"""The event feed of an ICPC-style contest, as DOMjudge, PC² and Kattis serve it: https://ccs-specs.icpc.io."""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from typing import Any

from ojskill.common.constants import UNJUDGED
from ojskill.common.wording import counted
from ojskill.judges.judge import SavedReply
from ojskill.judges.records import Page, Problem, Submission
from ojskill.tables.cells import text_of
from ojskill.tables.verdicts import VERDICTS, verdict_key

Objects = dict[str, dict[str, Any]]
"""The objects of one type, by id."""

_SINGLE = {"contest": "contest", "contests": "contest", "state": "state"}  # feeds before 2022 say "contests"

# By the specification, these say that the program did not compile, or that something else went wrong.
_NOT_RUN = {"CTL": "CE", "SE": "JE", "CS": "JE"}


def parse_feed(events: list[Any]) -> Page:
    """The submissions and problems as they stand after the last event."""
    objects = _replayed(events)
    teams, problems = objects["teams"], objects["problems"]
    contest, state = objects["contest"].get("", {}), objects["state"].get("", {})
    names, main_group = _team_names(teams), text_of(contest.get("main_scoreboard_group_id"))
    hidden_groups = {key for key, group in objects["groups"].items() if group.get("hidden")}
    # A rejudging leaves the old judgement in the feed, marked `current: false` or, by DOMjudge, `valid: false`.
    judgements = {
        text_of(judgement["submission_id"]): judgement
        for judgement in objects["judgements"].values()
        if _type_of(judgement) and False not in (judgement.get("current"), judgement.get("valid"))
    }
    submissions = []
    for number, (key, submission) in enumerate(objects["submissions"].items()):
        team_id, problem_id = text_of(submission.get("team_id")), text_of(submission["problem_id"])
        team = teams.get(team_id, {})
        groups = set(map(text_of, team.get("group_ids") or ()))
        hidden = (
            not team_id or team.get("hidden") or hidden_groups & groups or (main_group and main_group not in groups)
        )
        verdict = _verdict(judgements.get(key), objects["judgement-types"], problems.get(problem_id, {}))
        time = _seconds(submission.get("time")) or 0
        left_out = "by the jury or a hidden team" if hidden else ""
        submissions.append(Submission(number, names.get(team_id, team_id), problem_id, verdict, time, left_out))

    start = _seconds(state.get("started") or contest.get("start_time"))
    end = _seconds(state.get("ended") or contest.get("end_time"))
    if start and not end and contest.get("duration"):
        end = start + _length(contest["duration"])
    freeze = _seconds(state.get("frozen"))
    if end and not freeze and contest.get("scoreboard_freeze_duration"):
        freeze = end - _length(contest["scoreboard_freeze_duration"])
    frozen = (
        sum(row.verdict == "WJ" and row.time >= freeze and not row.left_out for row in submissions) if freeze else 0
    )
    note = (
        f"The scoreboard's freeze hides the verdicts of {counted(frozen, 'submission')}. "
        "To count them, save the feed after the thaw, or with the jury's account."
    )
    name = text_of(contest.get("name") or contest.get("id"))
    listed = [
        Problem(key, text_of(problem.get("name")), contest=name, released=start, ends=end)
        for key, problem in problems.items()
    ]
    return Page(submissions, problems=listed, notes=[note] if frozen else [])


def _with_type(event: Any) -> Any:
    """A draft of the specification calls an event's type its endpoint."""
    return {"type": event["endpoint"], **event} if isinstance(event, dict) and "endpoint" in event else event


FEED = SavedReply("a CLICS event feed", {"type", "data"}, lambda events: [parse_feed(events)], _with_type)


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


def _type_of(judgement: dict[str, Any]) -> str:
    """Since 2026, a feed for the public may give the simplified type alone."""
    return text_of(judgement.get("judgement_type_id") or judgement.get("simplified_judgement_type_id"))


def _verdict(judgement: dict[str, Any] | None, types: Objects, problem: dict[str, Any]) -> str:
    if judgement is None:
        return "WJ"
    verdict = _NOT_RUN.get(_type_of(judgement), _type_of(judgement))
    if verdict not in types or VERDICTS.get(verdict_key(verdict)) == UNJUDGED:
        return verdict
    score, full_marks = judgement.get("score"), problem.get("max_score")
    partial = score is not None and full_marks is not None and float(score) < float(full_marks)
    return "AC" if types[verdict].get("solved") and not partial else "WA"


def _length(duration: str) -> int:
    hours, minutes, seconds = map(float, duration.split(":"))
    return round(3600 * hours + 60 * minutes + seconds)


def _seconds(time: str | None) -> int | None:
    if not time:
        return None
    moment = datetime.fromisoformat(time)
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
