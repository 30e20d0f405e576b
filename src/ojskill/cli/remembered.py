"""What `today --remember` keeps: the source, the person and the filters. Only `today` uses the filters."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import platformdirs

from ojskill.errors import InputError


def location() -> Path:
    return platformdirs.user_config_path("ojskill", appauthor=False) / "today.json"


def keep(parameters: Mapping[str, Any]) -> None:
    """Store a command's parameters by name. Paths become absolute, so that they hold in any folder."""
    from ojskill.store.files import folder_for_output, write_whole

    with folder_for_output(location().parent):
        write_whole(location(), json.dumps(parameters, indent=2, default=lambda path: str(path.resolve())).encode())


def recall() -> dict[str, Any]:
    """Read the stored parameters. There are none until something is remembered."""
    try:
        return dict(json.loads(location().read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"Cannot read {location()}: {error}. Drop it with `ojskill today --forget`.") from None


def forget() -> None:
    try:
        location().unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot remove {location()}: {error.strerror}. Remove it yourself.") from None
