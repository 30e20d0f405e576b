import gc
import io
import os
import pickle
import signal
import socket
import uuid
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import asdict
from functools import cache, wraps
from pathlib import Path

import pytest
from hypothesis import settings

from ojskill.banks import copies
from ojskill.common.progress import silent
from ojskill.judges import JUDGES
from ojskill.model.joint import fitting
from ojskill.store import fitfile
from ojskill.store.marks import location
from tests.judges.fake import FAKES

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# A run in the background ignores Ctrl-C, and the processes that tests start and interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# A sweep for garbage goes through all that the libraries and the collected tests hold, so sweeps are made rare.
gc.set_threshold(100_000)

# The longest files start first, so that no worker is left with one at the end.
_LONGEST = ("test_inference", "test_recovery", "/report/", "/web/", "/api/", "/evaluation/", "test_docs", "/cli/")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [part not in item.nodeid.partition("::")[0] for part in _LONGEST])


@pytest.fixture(scope="session")
def require():
    """Skip a test whose outside material is absent, except in CI, where that is a failure."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def real_data(require):
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    require(folder.is_dir(), "the real data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _nothing_real(tmp_path_factory):
    """Keep every test, and every process that it starts, from the real judges and the user's own data."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))  # ours for the whole run, and not listening, so it refuses at once
        for judge in JUDGES.values():
            patch.setenv(judge.url_variable, f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setenv("OJSKILL_PAUSE_SCALE", "0.001")
        folder = tmp_path_factory.mktemp("user-data")
        patch.setenv("XDG_DATA_HOME", str(folder))
        patch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
        patch.setenv("OJSKILL_DB", str(folder / "judges.sqlite"))
        yield


@pytest.fixture(scope="session", autouse=True)
def _one_core():
    """The workers fill the cores already. The tests that compare numbers of cores set their own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ojskill.model.parallel.cores", lambda: 1)
        yield


@pytest.fixture(scope="session", autouse=True)
def _bundled_banks_are_read_once():
    bundled, read = set(map(copies.bundled_path, JUDGES)), fitfile.load
    read_once = cache(read)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitfile, "load", lambda path: (read_once if path in bundled else read)(path))
        yield


def _shared(fit):
    """Wrap the joint model's fit, so that the very same data and options are fitted once."""
    made = {}

    @wraps(fit)
    def fit_once(data, *, course=None, seed=0, progress=silent):
        pickler = pickle.Pickler(key := io.BytesIO())
        pickler.fast = True  # so that equal values give equal bytes, whichever objects they share
        pickler.dump((asdict(data.catalogue), asdict(data.history), course, seed))
        progress("Fitting", None)
        if key.getvalue() not in made:
            made[key.getvalue()] = fit(data, course=course, seed=seed, progress=progress)
        return deepcopy(made[key.getvalue()])

    return fit_once


@pytest.fixture(scope="module")
def quick_fits():
    """For a module that tests what is done with fits, and not the accuracy of the model.

    Each observation meets fewer draws, as in a larger log. Otherwise a small judge would save hardly any time.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ojskill.model.joint.likelihood._FEW_EVALUATIONS", 40_000)
        patch.setattr(fitting, "fit", _shared(fitting.fit))
        yield


@pytest.fixture(autouse=True)
def default_db(_nothing_real, tmp_path_factory):
    """The default database, which each test gets afresh. It does not exist until something is fetched."""
    path = tmp_path_factory.getbasetemp() / "default-databases" / f"{uuid.uuid4().hex}.sqlite"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OJSKILL_DB", str(path))
        yield path


@pytest.fixture(autouse=True)
def marks_file(_nothing_real):
    """The file of stored marks, which no test leaves to the next."""
    yield location()
    location().unlink(missing_ok=True)


@pytest.fixture
def serve(monkeypatch):
    """`serve("aoj")` starts a synthetic judge on loopback, and points ojskill at it."""
    with ExitStack() as servers:

        def start(judge):
            fake = servers.enter_context(FAKES[judge]())
            monkeypatch.setenv(JUDGES[judge].url_variable, fake.url)
            return fake

        yield start
