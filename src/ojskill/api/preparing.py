"""Making a fit ready for a question: with what is known of its problems today, and with the people asked about."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ojskill import banks
from ojskill.api import inputs, offering
from ojskill.api.teams import with_team_solves
from ojskill.assemble import assemble, catalogue_of, describe, locate
from ojskill.assemble.records import Problems, Solves
from ojskill.banks.growing import extended
from ojskill.common.constants import ACCEPTED
from ojskill.common.wording import counted, plural, some
from ojskill.data import RoundSubmissions
from ojskill.fits.fitted import PERCENTILES, Fitted
from ojskill.judges import JUDGES
from ojskill.judges.records import unconfirmed_note

_MOST_NAMED = 10
_MIDDLE_AND_ONE_SD = (0.16, 0.5, 0.84)  # the shares of a normal population below those three levels


def described(fitted: Fitted, tables: Sequence[Problems]) -> Fitted:
    """Add the tables' titles, tags, links and twins to the fit. The labels stay as they were fitted."""
    if tables:
        old, given = fitted.data.catalogue, catalogue_of(tables)
        new = replace(describe(old, tables, given), label=old.label)
        fitted, known = replace(fitted, data=replace(fitted.data, catalogue=new)), locate(new, given.ids)
        if unused := np.count_nonzero(~np.isnan(given.label) & ((known < 0) | (given.label != old.label[known]))):
            remark = f"Ignored {counted(int(unused), 'new or changed label')}: those take effect in `ojskill fit`."
            fitted = replace(fitted, remarks=(*fitted.remarks, remark))
    judge, fitted = offering.judge_of(fitted.data.catalogue), _solves_under_main_ids(with_population_as_shown(fitted))
    return offering.as_offered_by(fitted, judge) if judge else fitted


def bank_of(judge: str, fetched: Problems | None, tables: Sequence[Problems] = ()) -> Fitted:
    """The judge's bank, with what its fetched catalogue and these tables add."""
    bank, tables = with_population_as_shown(banks.load(judge)), [*filter(None, [fetched]), *tables]
    bank = extended(bank, tables) if tables else bank
    known, listed = bank.data.catalogue, {name for table in tables for name in table.rows.problem}
    # A fetch leaves out some problems and the solves of them, so such a problem would never show as solved.
    offered = bank.offered & np.array([not fetched or name in listed for name in known.ids], dtype=bool)
    notes = [bank.provenance]
    if outside := sorted(listed - known.index.keys()):
        note = plural(
            "Left out {count:,} problem with neither a label nor a solver count ({ids}).",
            "Left out {count:,} problems with neither a label nor a solver count ({ids}).",
            len(outside),
            ids=some(outside),
        )
        notes.append(note.in_terminal(f"{note} To rate them, run `ojskill update {judge}`."))
    unrated = tuple(problem for problem in (fetched.listing if fetched else ()) if problem.id not in known.index)
    bank = replace(bank, offered=offered, bank_notes=tuple(notes), unrated=unrated)
    return offering.as_offered_by(bank, JUDGES[judge])


def with_newcomers(fitted: Fitted, logs: list[Solves], until: float | None) -> Fitted:
    """Rate the logs' users, and put them in place of the fit's own."""
    data = assemble(logs, until=until, keep_relays=True, known=fitted.data.catalogue)
    scored = with_team_solves(_solves_under_main_ids(fitted.for_newcomers(data)), inputs.team_solves(logs), until)
    notes = list(scored.data.notes)
    if unconfirmed := [handle for log in logs for handle in log.unconfirmed]:
        notes.append(unconfirmed_note(JUDGES[fitted.bank_of].site_title, unconfirmed))
    unrated = {name for log in logs for name, time in log.unrated_solves.items() if until is None or time <= until}
    if unrated:
        note = plural(
            "{count:,} solved problem has no difficulty, so it does not count ({ids}).",
            "{count:,} solved problems have no difficulty, so they do not count ({ids}).",
            len(unrated),
            ids=some(sorted(unrated), _MOST_NAMED),
        )
        notes.append(note)
        scored = replace(scored, skill_remarks=(note,))
    for log in logs if fitted.unrated else ():  # `assemble` has named these already
        solved = set(log.problem[(log.outcome == ACCEPTED) & ~(log.time > (np.inf if until is None else until))])
        unrated |= solved & {problem.id for problem in fitted.unrated}
    return replace(scored, remarks=(*fitted.remarks, *notes), unrated_solves=tuple(sorted(unrated)))


def with_handles(bank: Fitted, asked: Sequence[str], log: Solves, until: float | None) -> Fitted:
    """Rate the users of a fetched log. Whoever else was asked about is absent.

    Unconfirmed handles are absent too, unless nobody else is there. They may then be newcomers, who want first picks.
    """
    if not len(log.user.categories):
        log = replace(log, user=log.user.add_categories(log.unconfirmed))
        bank = replace(bank, unconfirmed=unconfirmed_note(JUDGES[bank.bank_of].site_title, log.unconfirmed))
    absent = frozenset(name.strip().casefold() for name in asked).difference(map(str.casefold, log.user.categories))
    return replace(with_newcomers(bank, [log], until), absent=absent)


def with_population_as_shown(fitted: Fitted) -> Fitted:
    """Move the draws of `skill_location` and `skill_scale` to the median and the spread of the users' skills.

    The joint model learns those two while it rates the problems, where a solve counts however long it took. The skills
    that people see are the tracker's, for two hours, and can lie hundreds of points from them.
    """
    posterior, percentiles = fitted.joint, fitted.skill_percentiles
    if not (posterior and len(percentiles) and posterior.shared):
        return fitted
    low, median, high = np.interp(_MIDDLE_AND_ONE_SD, PERCENTILES, percentiles)
    location, scale = posterior.shared["skill_location"], posterior.shared["skill_scale"]
    shown = {"skill_location": location - np.median(location) + median}
    if high > low:
        shown["skill_scale"] = scale / np.median(scale) * (high - low) / 2
    return replace(fitted, posterior=replace(posterior, shared=posterior.shared | shown))


def _solves_under_main_ids(fitted: Fitted) -> Fitted:
    """Move each entry of the history from a twin to the problem that it is the same as."""
    catalogue, history = fitted.data.catalogue, fitted.data.history
    main = np.array([catalogue.index[name] for name in catalogue.ids], dtype=np.int32)
    if (main[history.problem] == history.problem).all():
        return fitted
    # Once moved, an entry no longer shows by its problem which round it was in.
    twinned = history.keep(np.bincount(main)[main[history.problem]] > 1)
    not_virtual = np.full(len(twinned.problem), np.nan)
    rounds = catalogue.contest[twinned.problem]
    in_rounds = RoundSubmissions(twinned.user, twinned.problem, rounds, not_virtual, twinned.first_time)
    history = replace(history, round_submissions=history.round_submissions.joined(in_rounds))
    return replace(fitted, data=replace(fitted.data, history=history.renumbered(main)))
