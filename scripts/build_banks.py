"""Rebuild the bundled banks: `python scripts/build_banks.py DATA`.

DATA holds the folders aoj-2020 and codeforces-2019.
"""

import sys
from pathlib import Path

import numpy as np

from ojskill import banks
from ojskill.api.inputs import Reading
from ojskill.fitted import fit_dataset
from ojskill.progress import silent
from ojskill.store import fitfile

SOURCES = {
    "aoj": (
        "aoj-2020",
        ("courses.csv.gz", "volumes.csv.gz"),
        "The aoj bank is fitted to submissions up to 2020-02-08 (crawled by YutaNakamuraDotCom/aoj_data), "
        "on the scale of the labels voted by the volunteers of AOJ-ICPC.",
    ),
    "codeforces": (
        "codeforces-2019",
        ("submissions.csv.gz",),
        "The codeforces bank is fitted to 3,300 users rated above 1500, up to October 2019 (crawled by "
        "gilneyjr/climbforces), on the scale of Codeforces' problem ratings (from SkqLiao/data-mining-cf).",
    ),
}


def main(data: Path) -> None:
    for judge, (folder, names, credit) in SOURCES.items():
        logs = [data / folder / name for name in names]
        fitted = fit_dataset(Reading(problems=data / folder / "problems.csv").dataset(logs, silent))
        # An id without a title is mostly a twin's second id, and one that nobody solved may not be open.
        offered = np.asarray(fitted.data.catalogue.title != "")
        offered &= (fitted.solvers > 0) | ~np.isnan(fitted.data.catalogue.label)
        path = banks.path_of(judge)
        fitfile.save(banks.distil(fitted, offered=offered, credit=credit), path)
        print(f"{path.name}: {offered.sum():,} of {len(offered):,} problems on offer, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
