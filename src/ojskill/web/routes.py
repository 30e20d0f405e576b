"""The JSON routes. Each calls the method that its command calls, and writes the table as that does."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from ojskill.api.questions import Questions
from ojskill.results import Result
from ojskill.tables import to_csv, to_json
from ojskill.web import schemas
from ojskill.web.asking import Handle
from ojskill.web.downloads import as_shown
from ojskill.web.visits import CurrentVisit, Visit

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Refusal, "description": description}
    for status, description in {
        400: "The source cannot answer this, such as for a tag that it lacks",
        404: "There is no such source or user",
        422: "A parameter is unknown, malformed or past its limit",
        503: "Not now: ask again after `Retry-After` seconds",
    }.items()
}

router = APIRouter(prefix="/api/{source}", responses=_REFUSALS)

Question = Callable[[Questions, Sequence[str]], Result]


async def _table(
    visit: Visit,
    handles: list[str],
    ask: Question,
    query: schemas.TableQuery,
    *,
    one: bool = False,
    page: slice | None = None,
) -> Response:
    found = await visit.client.await_fetch(visit.asked(handles))

    def answer() -> Response:
        result = ask(visit.questions, found.known)
        frame = as_shown(result, visit.language) if query.shown else result.frame
        headers = {} if found.age is None else {"X-History-Age": str(max(round(found.age), 0))}
        if page:
            headers["X-Total-Count"], frame = str(len(frame)), frame.iloc[page]
        if query.format == "csv":
            return Response(to_csv(frame), headers=headers, media_type="text/csv")
        text = to_json(frame)
        return Response(text.strip("[]\n") if one else text, headers=headers, media_type="application/json")

    return await visit.client.workers.work(answer)


def _skills(method: Callable[..., Result], query: schemas.SkillQuery) -> Question:
    return lambda fit, users: method(fit, users, until=query.until, also=query.also)


def _options(query: schemas.TodayQuery) -> dict[str, Any]:
    options = query.model_dump(exclude={"format", "shown", "user", "tag", "without_tag"})
    return options | {"tags": query.tag, "without_tags": query.without_tag, "only": query.only or None}


def _picks(query: schemas.PicksQuery) -> Question:
    return lambda fit, users: fit.recommend(users, **_options(query))


def _contests(query: schemas.ContestsQuery) -> Question:
    options = query.model_dump(exclude={"format", "shown", "user", "tag"})
    return lambda fit, users: fit.contests(users, tags=query.tag, **options)


# A handle in a fit may hold a slash, so the routes with a longer path come first.
@router.get("/users/{handle:path}/picks", response_model=list[schemas.Pick])
async def picks(visit: CurrentVisit, handle: Handle, query: Annotated[schemas.PicksQuery, Query()]) -> Response:
    """Problems to practise, as `ojskill recommend` gives them."""
    return await _table(visit, [handle], _picks(query), query)


@router.get("/users/{handle:path}/today", response_model=list[schemas.TodaysPick])
async def today(visit: CurrentVisit, handle: Handle, query: Annotated[schemas.TodayQuery, Query()]) -> Response:
    """The list for one sitting, as `ojskill today` gives it."""
    return await _table(visit, [handle], lambda fit, users: fit.today(users[0], **_options(query)), query)


@router.get("/users/{handle:path}/contests", response_model=list[schemas.Contest])
async def contests(visit: CurrentVisit, handle: Handle, query: Annotated[schemas.ContestsQuery, Query()]) -> Response:
    """How each contest went, or which to try next, as `ojskill contests` gives it."""
    return await _table(visit, [handle], _contests(query), query)


@router.get("/users/{handle:path}/progress", response_model=list[schemas.Week])
async def progress(visit: CurrentVisit, handle: Handle, query: Annotated[schemas.SkillQuery, Query()]) -> Response:
    """The skill after each active week, as `ojskill progress` gives it."""
    return await _table(visit, [handle], _skills(Questions.progress, query), query)


@router.get("/users/{handle:path}/topics", response_model=list[schemas.Topic])
async def topics(visit: CurrentVisit, handle: Handle, query: Annotated[schemas.SkillQuery, Query()]) -> Response:
    """Points above or below the skill on each tag, as `ojskill topics` gives them."""
    return await _table(visit, [handle], _skills(Questions.topics, query), query)


@router.get("/users/{handle:path}", response_model=schemas.User)
async def user(visit: CurrentVisit, handle: Handle, query: Annotated[schemas.SkillQuery, Query()]) -> Response:
    """One row of `ojskill users`."""
    return await _table(visit, [handle], _skills(Questions.users, query), query, one=True)


@router.get("/users", response_model=list[schemas.User])
async def group(visit: CurrentVisit, query: Annotated[schemas.GroupQuery, Query()]) -> Response:
    """The rows of `ojskill users` for several users, best first."""
    return await _table(visit, query.user, _skills(Questions.users, query), query)


@router.get("/picks", response_model=list[schemas.GroupPick])
async def group_picks(visit: CurrentVisit, query: Annotated[schemas.GroupPicksQuery, Query()]) -> Response:
    """One set that none of the users has solved, with a row for each member and problem."""
    return await _table(visit, query.user, _picks(query), query)


@router.get("/contests", response_model=list[schemas.Contest])
async def group_contests(visit: CurrentVisit, query: Annotated[schemas.GroupContestsQuery, Query()]) -> Response:
    """The rows of `ojskill contests` for several users, or for a team."""
    return await _table(visit, query.user, _contests(query), query)


@router.get("/standings", response_model=list[schemas.Standing])
async def standings(visit: CurrentVisit, query: Annotated[schemas.StandingsQuery, Query()]) -> Response:
    """What each user has done on each problem of a set, as `ojskill standings` gives it."""

    def ask(fit: Questions, users: Sequence[str]) -> Result:
        return fit.standings(query.problem, users, since=query.since, until=query.until, penalty=query.penalty)

    return await _table(visit, query.user, ask, query)


@router.get("/problems", response_model=list[schemas.Problem])
async def problems(visit: CurrentVisit, query: Annotated[schemas.ProblemsQuery, Query()]) -> Response:
    """Some rows of `ojskill problems`, easiest first. The header `X-Total-Count` says how many there are in all."""
    page = slice(query.offset, query.offset + query.limit)
    return await _table(visit, [], lambda fit, _: fit.problems(audit=query.audit), query, page=page)
