"""Where a bank lies: bundled, or as the user's own copy, which `update` makes and which is used instead."""

from pathlib import Path

import platformdirs


def bundled_path(judge: str) -> Path:
    return Path(__file__).with_name(f"{judge}.nc")


def copy_path(judge: str) -> Path:
    return platformdirs.user_data_path("ojskill", appauthor=False) / "banks" / f"{judge}.nc"
