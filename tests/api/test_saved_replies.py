"""What a saved reply of Codeforces gives beyond its own submissions."""

import json

import pytest

import ojskill
from tests.tables.test_json import codeforces, reply


@pytest.fixture
def saved(tmp_path):
    rows = [codeforces(1, "A", "OK", "ann"), codeforces(2, "B", "OK", "ann", "bob")]
    path = tmp_path / "status.json"
    path.write_text(json.dumps(reply(*rows, codeforces(3, "A", "OK", "ann", contest=9999))))
    return path


def test_a_teams_solve_counts_for_each_member_and_a_new_problem_joins_the_bank(saved):
    users = ojskill.load("codeforces").users("ann", "bob", solved=saved)
    assert dict(zip(users.user, users.solved, strict=True)) == {"ann": 3, "bob": 1}


def test_a_teams_solve_counts_in_a_fit(saved):
    assert ojskill.fit(saved).users().solved.tolist() == [3]
