"""One person on several judges: carrying what the other judges say of them to the one that was asked."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ojskill.banks.lines import line_between
from ojskill.common.wording import joined, message, plural
from ojskill.data import History, Ints, Readings
from ojskill.fits.people import People
from ojskill.judges import JUDGES
from ojskill.model.tracker.elsewhere import readings_from


def with_readings(here: People, *elsewhere: People) -> People:
    """Rate the people again, with their ratings on other judges as evidence. All have the same users, in order."""
    if not elsewhere:
        return here
    for there in elsewhere:
        here = _informed_by(here, there)
    posterior = here.joint_for("other judges")
    return replace(here, posterior=posterior.score(posterior.history))


def note_from(judge: str, note: str) -> str:
    """Say which judge a note is about. A plain note stays plain, since only a message may reach a page."""
    site = JUDGES[judge].site_title
    return f"{site}: {note}" if type(note) is str else joined(": ", [site, note])


def _informed_by(people: People, other: People) -> People:
    here, there, judge = people.joint_for("other judges"), other.joint_for("other judges"), other.fitted.bank_of
    line, history = line_between(people.fitted.bank_of, judge), there.history
    active: Ints = np.union1d(history.user, history.marks.user)
    readings = Readings()
    if len(active):
        readings = readings_from(there.tracker, history.select(active), line, here.tracker.skills)
        readings = readings._replace(user=active[readings.user].astype(np.int32))

    def informed(own: History) -> History:
        last_time = np.fmax(own.last_time, other.history.last_time)
        return replace(own, readings=own.readings.joined(readings), last_time=last_time)

    solves = other.history.keep(other.history.solved)
    table = {
        "user": people.history.users[solves.user],
        "problem": other.catalogue.ids[solves.problem],
        "title": other.catalogue.title[solves.problem],
        "difficulty": here.scale.to_points(line.skill_at(there.calibration.difficulty.mean[solves.problem])),
        "time": solves.solve_time,
    }
    count = plural("{count:,} solve", "{count:,} solves", len(solves.problem))
    counted = message("Counted {solves} on {site} towards skill.", solves=count, site=JUDGES[judge].site_title)
    return replace(
        people,
        history=informed(people.history),
        posterior=replace(here, history=informed(here.history)),
        solves_elsewhere={**people.solves_elsewhere, judge: pd.DataFrame(table)},
        skill_notes=(*people.skill_notes, counted, *(note_from(judge, note) for note in other.notes)),
    )
