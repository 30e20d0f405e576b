from contextlib import ExitStack, closing

import pytest

from ojskill.fetching.client import Client
from ojskill.judges import JUDGES


@pytest.fixture
def client():
    """`client("aoj")` is a client that shares its pace with nobody."""
    options = {"book_turn": lambda earliest, gap: earliest, "waiting": lambda text: None}
    with ExitStack() as clients:
        yield lambda judge: clients.enter_context(closing(Client(JUDGES[judge], **options)))
