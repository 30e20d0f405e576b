"""Running every test that the data can support."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ojskill.common.progress import Progress, silent
from ojskill.data import Dataset, Floats, History
from ojskill.errors import ConvergenceError, InputError
from ojskill.evaluation import forward, levels, people, splits, visits
from ojskill.evaluation.experiment import MOST_USERS, Experiment, UnsupportedError
from ojskill.evaluation.scores import Row
from ojskill.fits.fitting import check_seed
from ojskill.model.joint.courses import reading_of


def report_card(
    data: Dataset,
    *,
    ratings: pd.DataFrame | None = None,
    course: bool | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Run the tests, and return a `Row` for each figure. `attrs["notes"]` holds sentences for the reader."""
    check_seed(seed)
    if not data.history.solved.any():
        raise InputError("Nobody solved anything in these data, so there is nothing to evaluate.")
    rows: list[Row] = []
    notes = list(data.notes)
    # The whole log is read once, since its parts could be read differently.
    if course := reading_of(data, course).is_course:
        notes.append("Read this log as a course, in which everyone was set every problem.")
    experiment_for = partial(Experiment, seed=seed, notes=notes, course=course)
    # Five tests share this one fit. The first of them starts when the progress bar is about half full.
    backtest = people.Backtest(data, experiment_for("next months", progress=partial(_progress_at, progress, 0.5)))
    past_fit = forward.PastFit(data)
    tests: dict[str, Callable[[Experiment], Iterator[Row]]] = {
        "hidden labels": partial(levels.hidden_labels, data, choose=splits.labels_at_random),
        "hidden series": partial(levels.hidden_labels, data, choose=splits.labels_by_series),
        "hidden visits": partial(visits.hidden_visits, data),
        "later solves": partial(forward.later_solves, past_fit),
        "later submissions": partial(forward.later_submissions, past_fit),
        "next contests": partial(people.next_contests, backtest),
        "time to solve": partial(people.time_to_solve, backtest),
        "minutes": partial(people.minutes, backtest),
        "topics in contests": partial(people.topics_in_contests, backtest),
        "topics in practice": partial(people.topics_in_practice, backtest),
        "ratings": partial(levels.skill, data, rating=None if ratings is None else _by_user(ratings, data.history)),
    }
    if len(data.history) > MOST_USERS:
        notes.append(f"For hidden labels, series and visits, every method sees the {MOST_USERS:,} most active users.")
    for done, (name, test) in enumerate(tests.items()):
        experiment = experiment_for(name, progress=partial(_progress_at, progress, done / len(tests)))
        try:
            with threadpool_limits(1):  # BLAS rounds differently on more threads
                rows += test(experiment)
        except UnsupportedError as need:
            experiment.note(f"skipped. It needs {need}.")
        except ConvergenceError as error:
            experiment.note(f"skipped, as joint did not converge. {error}")
    frame = pd.DataFrame(rows, columns=list(Row._fields)).astype({"value": float, "cases": int})
    frame.attrs["notes"] = tuple(notes)
    return frame


def _progress_at(progress: Progress, share: float, stage: str, _: float | None) -> None:
    progress(stage, share)


def _by_user(ratings: pd.DataFrame, history: History) -> Floats:
    """A user without a rating gets NaN, and one who is listed under several handles gets the mean."""
    position = [history.index.get(user.casefold(), -1) for user in ratings.user]
    return ratings.rating.groupby(np.array(position, dtype=int)).mean().reindex(range(len(history))).to_numpy(float)
