"""The lines between the judges' scales, which scripts/learn_lines.py learns."""

import json
from pathlib import Path

from ojskill.errors import InputError
from ojskill.model.tracker.elsewhere import Line


def line_between(judge: str, other: str) -> Line:
    """How the level on `other` follows the skill on `judge`."""
    lines = json.loads(Path(__file__).with_name("lines.json").read_bytes()).get(judge, {})
    if other not in lines:
        raise InputError(
            f"Nothing is known of how a level on {other} compares with one on {judge}, so a history there cannot "
            f"count. Leave {other} out."
        )
    return Line(**lines[other])
