"""Made-up judges, as the tables that `fit` reads."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pandas as pd

from ojskill.common.constants import ACCEPTED, FAILED, MARKS
from ojskill.common.options import Model
from ojskill.data import Dataset
from ojskill.errors import InputError
from ojskill.fits.fitting import check_choice
from ojskill.model import fixed
from ojskill.model.composed import simulation as joint
from ojskill.store.files import FilePath, folder_for_output, write_together
from ojskill.tables import to_csv

MOST_CELLS = 2_000_000_000
_SIMULATED_OPENING = re.compile(rb"parameter,value\r?\n|(user|problem),.*\n((user|p)\d+,|\Z)")


@dataclass(frozen=True)
class SimulatedJudge:
    solves: pd.DataFrame
    problems: pd.DataFrame
    true_users: pd.DataFrame
    true_problems: pd.DataFrame
    true_parameters: pd.DataFrame

    def save(self, folder: FilePath) -> list[Path]:
        """Write each table as a CSV file. A folder that holds other data under those names is refused."""
        paths = {field.name: Path(folder) / f"{field.name.replace('_', '-')}.csv" for field in fields(self)}
        for path in filter(Path.is_file, paths.values()):
            with path.open("rb") as file:
                is_simulated = _SIMULATED_OPENING.match(file.read(1000)) and paths["true_parameters"].exists()
            if not is_simulated:
                raise InputError(f"{folder} already holds {path.name}, and it is not simulated. Choose another folder.")
        # The log holds only our own ids and whole numbers, and pandas writes millions of rows far faster.
        contents: dict[FilePath, bytes] = {
            path: (self.solves.to_csv(index=False) if name == "solves" else to_csv(getattr(self, name))).encode()
            for name, path in paths.items()
        }
        with folder_for_output(folder):
            write_together(contents)
        return list(paths.values())


def simulate(
    *,
    model: Model = "joint",
    users: int = 300,
    problems: int = 200,
    seed: int = 0,
    settings: Mapping[str, float] | None = None,
) -> SimulatedJudge:
    """Draw a made-up judge.

    Args:
        model: The model to draw from: "joint", "irt" or "normal".
        users: How many users it has.
        problems: How many problems it has.
        seed: Another seed gives another judge.
        settings: Values to replace the model's shared parameters, by name.
    """
    check_choice(model, "default")
    if min(users, problems) < 1 or seed < 0:
        raise InputError("A judge needs at least one user and one problem, and a seed from 0 up.")
    if users * problems > MOST_CELLS:
        raise InputError(
            f"Users times problems is {users * problems:,}, and the limit is {MOST_CELLS:,}. Ask for fewer."
        )
    if model == "joint":
        made = joint.simulate(users=users, problems=problems, seed=seed, settings=settings or {})
    else:
        made = fixed.simulate(model=model, users=users, problems=problems, seed=seed, settings=settings or {})
    catalogue = made.data.catalogue
    listed = {"problem": catalogue.ids, "label": catalogue.label}
    if model == "joint":
        listed |= {"contest": catalogue.contest, "released": catalogue.released, "ends": catalogue.ends}
        listed |= {"tags": catalogue.tags}
    people = {"user": made.data.history.users, "skill": made.skill, "try_rate": made.try_rate}
    people |= {f"offset[{tag}]": offset for tag, offset in made.topic_offset.items()}
    return SimulatedJudge(
        solves=_log(made.data),
        problems=pd.DataFrame(listed),
        true_users=pd.DataFrame(people if made.habit is None else people | {"habit": made.habit}),
        true_problems=pd.DataFrame({"problem": catalogue.ids, "difficulty": made.difficulty}),
        true_parameters=pd.DataFrame({"parameter": list(made.shared), "value": list(made.shared.values())}),
    )


def _log(data: Dataset) -> pd.DataFrame:
    """The fewest rows that give this history: each first submission, each later solve, and each mark."""
    history = data.history
    timed = not np.isnan(history.first_time).any()
    entry = np.repeat(np.arange(len(history.problem)), 1 + (timed & history.solved & (history.first_try != ACCEPTED)))
    log = pd.DataFrame(
        {
            "user": pd.Categorical.from_codes(history.user[entry], pd.Index(history.users)),
            "problem": pd.Categorical.from_codes(history.problem[entry], pd.Index(data.catalogue.ids)),
        }
    )
    if not timed:
        return log
    later, first_try = np.diff(entry, prepend=-1) == 0, history.first_try[entry]
    verdict = np.select([later | (first_try == ACCEPTED), first_try == FAILED], [0, 1], 2)
    time = np.where(later, history.solve_time[entry], history.first_time[entry]).astype(np.int64)
    marks, verdicts = history.marks, pd.Index(["AC", "WA", "CE", *MARKS])
    marked = pd.DataFrame(
        {
            "user": pd.Categorical.from_codes(marks.user, pd.Index(history.users)),
            "problem": pd.Categorical.from_codes(marks.problem, pd.Index(data.catalogue.ids)),
            "verdict": pd.Categorical(
                pd.Series(marks.kind).map({kind: name for name, kind in MARKS.items()}), verdicts
            ),
            "time": marks.time.astype(np.int64),
        }
    )
    log = log.assign(verdict=pd.Categorical.from_codes(verdict, verdicts), time=time)
    return pd.concat([log, marked], ignore_index=True) if len(marked) else log
