"""The online judges that ojskill can fetch from. Each is one module, which ends in its `JUDGE`."""

from collections.abc import Mapping

from ojskill.judges import aoj, atcoder, codeforces
from ojskill.judges.judge import Judge

JUDGES: Mapping[str, Judge] = {site.JUDGE.name: site.JUDGE for site in (aoj, atcoder, codeforces)}
