"""Reading a `joint` fit of format 1, which holds the problems and the history, but no tracker."""

from dataclasses import asdict, replace

import numpy as np
from threadpoolctl import threadpool_limits

from ojskill.data import Dataset
from ojskill.model.joint import storage
from ojskill.model.joint.evidence import Layout
from ojskill.model.joint.posterior import JointPosterior
from ojskill.model.joint.terms import INTERCEPT
from ojskill.model.posterior import Groups
from ojskill.model.tracker import Teacher


def joint_of_format_1(groups: Groups, data: Dataset) -> JointPosterior:
    """The tracker is learned from the stored history, as it would have been at the end of the fit."""
    stored = storage.plain(groups)
    layout = Layout.timed(stored["layout"]["contest"], stored["layout"]["available"], data.catalogue)
    equations = {**stored["equations"], "shows_failures": np.isfinite(stored["equations"]["shown"][INTERCEPT])}
    bank = storage.bank_from({**stored, "layout": asdict(layout), "equations": equations})
    teacher = Teacher(np.arange(len(data.history)), bank.lasting_skill(storage.blocks_from(stored["user_blocks"])))
    with threadpool_limits(1):  # BLAS rounds differently on more threads
        posterior = JointPosterior.taught(bank, data, teacher)
    return replace(posterior, shared=dict(stored["posterior"]), movement=stored["convergence"]["movement"])
