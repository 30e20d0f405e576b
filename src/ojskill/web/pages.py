"""The pages, and the data that their scripts ask for. A page comes at once; its script then waits for any fetch."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse

from ojskill.api.served import Answers
from ojskill.report import templates
from ojskill.report.numbers import Part
from ojskill.report.opening import SITES
from ojskill.report.people import MOST_MEMBERS
from ojskill.report.profiles import AIMS
from ojskill.web import views
from ojskill.web.asking import MOST_PICKS, MOST_SKIPS, AtDesk, Desk, Handle, distinct
from ojskill.web.language import COOKIE, LANGUAGES, Language, Spoken
from ojskill.web.schemas import Count, Level, Members, Seed, Skips

_ENVIRONMENTS = {
    code: templates.environment(Path(__file__).with_name("templates"), phrases=language.phrases)
    for code, language in LANGUAGES.items()
}

router = APIRouter(include_in_schema=False)


def render(name: str, language: Language, source: str = "", *, status: int = 200, **values: Any) -> HTMLResponse:
    data = {
        "phrases": language.phrases,
        "source": source,
        "site": SITES.get(source, source),
        "isJudge": source in SITES,
        "handle": values.get("handle"),
        "cookie": COOKIE,
        "mostMembers": MOST_MEMBERS,
        "mostSkips": MOST_SKIPS,
    }
    template = _ENVIRONMENTS[language.code].get_template(f"{name}.html.j2")
    page = template.render(data=data, language=language.code, shared=templates.SHARED_SCRIPTS, page=name, **values)
    return HTMLResponse(page, status, {"Vary": "Accept-Language, Cookie"})


async def _part(desk: Desk, handles: list[str], view: Callable[[Answers, Sequence[str]], Part]) -> JSONResponse:
    """Of those that the source knows. The script has already told the reader of the others."""
    found = desk.required(await desk.check(distinct(handles)))
    if handles and not found.known:
        raise HTTPException(404, "There is no such user.")
    return await desk.lanes.work(lambda: JSONResponse(view(desk.source.answers(found.known), found.known)))


@router.get("/data/{source}/status")
async def status(
    desk: AtDesk, language: Spoken, user: Annotated[tuple[Handle, ...], Query(max_length=MOST_MEMBERS)] = ()
) -> JSONResponse:
    return JSONResponse(views.status(await desk.check(distinct(user)), language))


@router.get("/data/{source}/person")
async def person_data(desk: AtDesk, user: Handle) -> JSONResponse:
    return await _part(desk, [user], lambda fit, known: views.person(fit, user))


@router.get("/data/{source}/picks")
async def picks_data(
    desk: AtDesk,
    language: Spoken,
    user: Handle,
    seed: Seed,
    skip: Annotated[Skips, Query(default_factory=list)],
    hide: bool = False,
) -> JSONResponse:
    options = {"seed": seed, "hide_difficulty": hide}
    return await _part(desk, [user], lambda fit, known: views.picks(fit, user, language, skip, **options))


@router.get("/data/{source}/club")
async def club_data(
    desk: AtDesk, language: Spoken, user: Annotated[Members, Query()], seed: Seed, n: Count, level: Level
) -> JSONResponse:
    return await _part(desk, user, lambda fit, known: views.club(fit, known, language, seed=seed, n=n, level=level))


@router.get("/data/{source}/problems")
async def problems_data(desk: AtDesk) -> JSONResponse:
    return await _part(desk, [], lambda fit, known: views.problems(fit))


@router.get("/")
async def home(request: Request, language: Spoken) -> HTMLResponse:
    return render("home", language, sites={name: SITES.get(name, name) for name in request.app.state.desks})


@router.get("/find")
async def find(request: Request, source: str, handle: Handle) -> RedirectResponse:
    """Where the home page's form goes."""
    if source not in request.app.state.desks:
        raise HTTPException(404)
    return RedirectResponse(f"/{quote(source, safe='')}/users/{quote(handle, safe='')}", 303)


@router.get("/{source}/users/{handle:path}")
async def person(desk: AtDesk, language: Spoken, handle: Handle) -> HTMLResponse:
    return render("person", language, desk.source.name, handle=handle, aims=AIMS)


@router.get("/{source}/club")
async def club(desk: AtDesk, language: Spoken) -> HTMLResponse:
    return render("club", language, desk.source.name, most_picks=MOST_PICKS)


@router.get("/{source}/problems")
async def problems(desk: AtDesk, language: Spoken) -> HTMLResponse:
    return render("problems", language, desk.source.name)
