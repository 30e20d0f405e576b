"""Fetching some histories and reading them back, as a question about those handles does."""

from dataclasses import replace

from ojskill.api.sources import JudgeBank
from ojskill.fetching import refresh_histories


def histories(judge, handles):
    found, notes = refresh_histories(judge, handles)
    bank = JudgeBank(judge, None)
    log = bank.histories({handle: handle for handle in found})
    return replace(log, listed=bank.catalogue()), (*notes, *log.notes)
