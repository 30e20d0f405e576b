"""The user's own copy of a bank, which `update` makes and which stands in for the bundled one.

A copy is a fit file with two digests after it, which netCDF readers pass over: that of the bundled bank that it was
made from, and its own. They are in the file so that one rename replaces all three.
"""

from hashlib import sha256
from pathlib import Path

import platformdirs

from ojskill.errors import InputError

_DIGEST_BYTES = sha256().digest_size


def bundled_path(judge: str) -> Path:
    return Path(__file__).with_name(f"{judge}.nc")


def copy_path(judge: str) -> Path:
    return platformdirs.user_data_path("ojskill", appauthor=False) / "banks" / f"{judge}.nc"


def sealed(fit_file: bytes, judge: str) -> bytes:
    """The content of a copy that was made from the bank that is bundled now."""
    content = fit_file + _bundled_digest(judge)
    return content + sha256(content).digest()


def path_in_use(judge: str) -> Path:
    """The copy if there is one. One that cannot be trusted is an error, since going without it changes the answers."""
    path = copy_path(judge)
    try:
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return bundled_path(judge)
    except OSError as error:
        raise _unusable(judge, f"cannot be read ({error.strerror})") from None
    content, digest = content[:-_DIGEST_BYTES], content[-_DIGEST_BYTES:]
    if sha256(content).digest() != digest:
        raise _unusable(judge, "is damaged")
    if not (bundled_path(judge).exists() and content.endswith(_bundled_digest(judge))):
        raise _unusable(judge, "was made from the bank of another version of ojskill")
    return path


def _bundled_digest(judge: str) -> bytes:
    return sha256(bundled_path(judge).read_bytes()).digest()


def _unusable(judge: str, fault: str) -> InputError:
    return InputError(
        f"Your copy of the {judge} bank, {copy_path(judge)}, {fault}. Make it again with `ojskill update {judge}`, "
        f"or go back to the bundled bank with `ojskill update {judge} --reset`."
    )
