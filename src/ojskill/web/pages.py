"""The pages, and the data that their scripts ask for. A page comes at once; its script then waits for any fetch."""

import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote, urlencode

import pandas as pd
from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from ojskill.api import sets
from ojskill.api.asked import people_named
from ojskill.common.constants import ATTEMPT_MINUTES
from ojskill.common.wording import worded
from ojskill.fits.fitted import Fitted
from ojskill.judges import JUDGES
from ojskill.judges.handles import handles_in
from ojskill.recommend.selection import FEW_SOLVES
from ojskill.report import templates
from ojskill.report.persons import MOST_MEMBERS
from ojskill.report.profiles import AIMS
from ojskill.web import contests, views
from ojskill.web.asking import MOST_PICKS, Handle, RequestedSource
from ojskill.web.club import club as club_view
from ojskill.web.guard import LONGEST_BODY
from ojskill.web.language import COOKIE, LANGUAGES, Language, RequestedLanguage
from ojskill.web.marks import kept_forecasts
from ojskill.web.picks import picks
from ojskill.web.schemas import LONGEST_LIST, ClubQuery, Minutes, Seed, SetIds
from ojskill.web.scripts import imported_by
from ojskill.web.visits import MOST_MARKS, CurrentVisit, VisitWithMarks

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_ENVIRONMENTS = {
    code: templates.environment(Path(__file__).with_name("templates"), language=language.translations)
    for code, language in LANGUAGES.items()
}

router = APIRouter(include_in_schema=False)


def _title(source: str) -> str:
    return JUDGES[source].site_title if source in JUDGES else source


def render(name: str, language: Language, source: str = "", *, status: int = 200, **values: Any) -> HTMLResponse:
    data = {
        "phrases": language.phrases,
        "source": source,
        "site": _title(source),
        "isJudge": source in JUDGES,
        "judges": {name: judge.site_title for name, judge in JUDGES.items()},
        "labelName": worded(JUDGES[source].label_name, language.translations) if source in JUDGES else "",
        "ratingColours": JUDGES[source].rating_colours if source in JUDGES else (),
        "handle": values.get("handle", ""),
        "accounts": values.get("accounts", {}),
        "cookie": COOKIE,
        "mostMembers": MOST_MEMBERS,
        "mostInGrid": contests.MOST_IN_GRID,
        "mostMarks": MOST_MARKS,
        "longestFile": LONGEST_BODY * 3 // 4,  # it grows a little as JSON
        "longestList": LONGEST_LIST,
        "attemptMinutes": ATTEMPT_MINUTES,
        "fewSolves": FEW_SOLVES,
    }
    template = _ENVIRONMENTS[language.code].get_template(f"{name}.html.j2")
    modules = imported_by(f"app/{name}.js")
    page = template.render(data=data, language=language.code, modules=modules, page=name, **values)
    return HTMLResponse(page, status, {"Vary": "Accept-Language, Cookie"})


@router.get("/data/{source}/status")
async def status(
    visit: CurrentVisit,
    language: RequestedLanguage,
    user: Annotated[tuple[Handle, ...], Query(max_length=MOST_MEMBERS)] = (),
    watched: bool = False,
) -> JSONResponse:
    """Besides how a fetch is going, this says where marks are kept, and the time: a browser's clock may be wrong."""
    found = await visit.client.check(visit.asked(user), watched)
    pending = found.pending and {
        "ahead": found.pending.ahead,
        "stage": worded(found.pending.stage, language.translations),
    }
    return JSONResponse({**vars(found), "pending": pending, "shared": visit.shared, "now": time.time()})


@router.get("/data/{source}/handles")
async def handles(client: RequestedSource, text: str) -> JSONResponse:
    return JSONResponse({"handles": handles_in(text, client.source.members)})


@router.api_route("/data/{source}/person", methods=["GET", "POST"])
async def person_data(
    visit: VisitWithMarks,
    language: RequestedLanguage,
    user: Handle,
    seed: Seed | None = None,
    hide: bool = False,
    minutes: Minutes | None = None,
    today: int | None = None,
) -> JSONResponse:
    """Give a person's data and, with a `seed`, picks. A skip since `today`, the reader's midnight, moves no other."""

    def view(known: Sequence[str]) -> JSONResponse:
        marks, people = visit.marks(user), visit.people(known)
        part = views.about(people, language) | views.person(people, language)
        part |= views.attempts(people, marks, kept_forecasts(visit, user) if marks else {})
        if seed is not None:
            skips = [mark for mark in marks if mark.verdict == "skip" and today and mark.time >= today][-MOST_PICKS:]
            people = visit.people(known, without=skips) if skips else people
            skipped = {mark.problem for mark in skips}
            part["picks"] = picks(
                people, language, visit.brought.filters, skipped, minutes=minutes, seed=seed, hide=hide, midnight=today
            )
        return JSONResponse(part)

    return await visit.answer([user], view)


@router.post("/data/{source}/sittings")
async def sittings_data(visit: VisitWithMarks, language: RequestedLanguage, user: Handle) -> JSONResponse:
    def view(known: Sequence[str]) -> JSONResponse:
        return JSONResponse(contests.sittings(visit.people(known), views.ALONE, language, contests.LATEST))

    return await visit.answer([user], view)


@router.api_route("/data/{source}/grid", methods=["GET", "POST"])
async def grid_data(
    visit: VisitWithMarks,
    language: RequestedLanguage,
    user: Annotated[tuple[Handle, ...], Query(max_length=contests.MOST_IN_GRID)] = (),
) -> JSONResponse:
    def view(known: Sequence[str]) -> JSONResponse:
        people = visit.people(known) if known else visit.client.source.described()
        marks = visit.marks(known[0]) if len(known) == 1 else []
        part = contests.grid(people, pd.unique(people.positions(known)), marks, language)
        return JSONResponse(views.about(people, language) | part)

    return await visit.answer(user, view)


@router.get("/data/{source}/rounds")
async def rounds_data(visit: CurrentVisit, language: RequestedLanguage) -> Response:
    def view(known: Sequence[str]) -> Response:
        return Response(
            _rounds_text(visit.client.source.described().fitted, language.code), media_type="application/json"
        )

    return await visit.answer([], view)


@lru_cache(maxsize=8)  # the three judges and a fit, in both languages
def _rounds_text(fitted: Fitted, language: str) -> bytes:
    """Codeforces' rounds are a megabyte, which is the same for everyone."""
    return bytes(JSONResponse(contests.rounds(fitted, LANGUAGES[language])).body)


@router.get("/data/{source}/club")
async def club_data(
    visit: CurrentVisit, language: RequestedLanguage, query: Annotated[ClubQuery, Query()]
) -> JSONResponse:
    def view(known: Sequence[str]) -> JSONResponse:
        people = visit.people(known)
        absent = {"absent": [name for name in known if name.casefold() in people.absent]}
        return JSONResponse(views.about(people, language) | club_view(people, language, query) | absent)

    return await visit.answer(query.user, view)


@router.get("/data/{source}/sheet")
async def sheet(visit: CurrentVisit, problem: Annotated[SetIds, Query()]) -> Response:
    def respond(known: Sequence[str]) -> Response:
        return Response(sets.workbook(visit.client.source.described().fitted, problem), media_type=_XLSX)

    return await visit.answer([], respond)


@router.get("/data/{source}/problems")
async def problems_data(visit: CurrentVisit, language: RequestedLanguage) -> JSONResponse:
    def view(known: Sequence[str]) -> JSONResponse:
        members = visit.client.source.described()
        return JSONResponse(views.about(members, language, *members.fitted.bank_notes) | views.problems(members.fitted))

    return await visit.answer([], view)


@router.get("/")
async def home(request: Request, language: RequestedLanguage) -> HTMLResponse:
    return render("home", language, sites={name: _title(name) for name in request.app.state.clients})


@router.get("/find")
async def find(request: Request, source: str, handle: str) -> RedirectResponse:
    """Where the home page's form goes. A profile's link names its judge, and several handles make a club."""
    if source not in request.app.state.clients:
        raise HTTPException(404)
    source = next((name for name, judge in JUDGES.items() if judge.is_own_link(handle.strip())), source)
    root = f"/{quote(source, safe='')}"
    match handles_in(handle, request.app.state.clients[source].source.members):
        case []:
            return RedirectResponse(f"/?{urlencode({'source': source})}", 303)
        case [one]:
            return RedirectResponse(f"{root}/users/{quote(one, safe='')}", 303)
        case several:
            return RedirectResponse(f"{root}/club?{urlencode({'users': ','.join(several)})}", 303)


@router.get("/{source}/users/{handle:path}")
async def person(request: Request, client: RequestedSource, language: RequestedLanguage, handle: Handle) -> Response:
    accounts = _accounts(judge, handle, request.query_params.getlist("also")) if (judge := client.source.judge) else {}
    return render("person", language, client.source.name, handle=handle, accounts=accounts, aims=AIMS)


def _accounts(judge: str, name: str, also: list[str]) -> dict[str, str]:
    """The handle on each judge that an address names. Its name may itself be JUDGE:HANDLE."""
    is_account = name.startswith(tuple(f"{each}:" for each in JUDGES))
    (named,) = people_named(judge, [name], [name, *also] if is_account else also)
    return {each: handle for each, handle in ({judge: name} | dict(named.accounts)).items() if handle}


@router.get("/{source}/club")
async def club(client: RequestedSource, language: RequestedLanguage) -> HTMLResponse:
    return render("club", language, client.source.name, most_picks=MOST_PICKS, most_penalty=sets.LONGEST_PENALTY)


@router.get("/{source}/contests")
async def grid(request: Request, client: RequestedSource, language: RequestedLanguage) -> HTMLResponse:
    """With one handle, the page is that person's, and so has their marks and their other accounts."""
    users, judge = list(filter(None, request.query_params.getlist("user"))), client.source.judge
    also = request.query_params.getlist("also") if len(users) == 1 else []
    accounts = _accounts(judge, users[0], also) if judge and users else {}
    return render("contests", language, client.source.name, handle=next(iter(users), ""), accounts=accounts)


@router.get("/{source}/problems")
async def problems(client: RequestedSource, language: RequestedLanguage) -> HTMLResponse:
    return render("problems", language, client.source.name)
