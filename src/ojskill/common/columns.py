"""The columns that each command writes as CSV or JSON, and what they mean. The manual's reference is made from this."""

_PICK = "user problem title url difficulty chance reason label minutes"

COLUMNS = {
    "today": f"{_PICK} kind",
    "recommend": _PICK,
    "contests": "user contest title url date problems solved expected performance",
    "marks": "user problem time verdict",
    "users": "user skill skill_low skill_high try_rate solved contest_level last_active",
    "progress": "user date skill skill_low skill_high solved",
    "topics": "user tag offset offset_low offset_high solved",
    "standings": "user problem status tries time",
    "problems": "problem title difficulty difficulty_low difficulty_high solvers label url contest tags basis",
    "predict": "user problem chance try_rate contest_chance minutes",
    "summary": "parameter mean sd q2.5 q25 q50 q75 q97.5 mode ess r_hat",
    "evaluate": "test group method measure value cases",
}

MEANINGS = {
    "skill": "The difficulty at which the person's `chance` is one half",
    "difficulty": "The skill at which the `chance` of a solve is one half",
    "chance": "That of solving the problem unaided within two hours, or within `--minutes`",
    "minutes": "The median time of the solves that come in time",
    "contest_chance": "That of solving the problem during a contest that the person enters",
    "contest_level": "The difficulty at which `contest_chance` is one half. Compare this with a contest rating",
    "team_chance": "With `--team`: the chance that anyone of the users solves the problem, each working alone",
    "expected": "The solves that were forecast from the history before the contest. It is empty if there was none",
    "performance": "The contest level that this one result suggests, with its speed",
    "solved": "A count of problems. In `contests`, only unaided first solves within its hours count",
    "try_rate": "The share of the problems within the person's reach that they try",
    "offset": "How many points above or below their skill the person is on a topic",
    "label": "The difficulty that the judge or your table gives, as opposed to our estimate",
    "basis": "The best evidence on a difficulty: `log`, `label` or `catalogue`",
    "solvers": "In the fitted log. On a bank it is the judge's own count, once its catalogue has been fetched",
    "kind": "`new`, `upsolve` or `review`",
    "status": "`solved`, `upsolved` (after `--until`), `helped`, `tried` or `untouched`",
    "tries": "The judged submissions between `--since` and `--until`, up to the first accepted one",
    "surprise": "With `problems --audit`: how many standard deviations the solves put a problem from its label",
    "ess": "The effective number of draws. It and `r_hat` are empty where no chain was run",
}
