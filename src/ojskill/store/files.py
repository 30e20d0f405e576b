"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ojskill.errors import InputError

FilePath = str | os.PathLike[str]


def check_output(path: FilePath, *, kind: str, signature: bytes) -> None:
    """Refuse a path that cannot be written, or that holds something other than an earlier file of this kind."""
    with _draft(path) as (target, _):
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is a folder or a device. Name a file for the {kind}.")
        if target.exists():
            with target.open("rb") as file:
                opening = file.read(len(signature))
            if opening and opening.lower() != signature.lower():
                raise InputError(f"{path} exists and is not a {kind}, so it was left alone. Choose another name.")


def write_whole(path: FilePath, content: bytes) -> None:
    """Replace the file in one step, so that a kill or a full disk leaves the earlier one as it was."""
    with _draft(path) as (target, draft):
        with draft.open("wb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


@contextmanager
def _draft(path: FilePath) -> Iterator[tuple[Path, Path]]:
    """The file that `path` leads to, and an empty one beside it that lasts as long as the block."""
    try:
        target = Path(path).resolve()
        draft = target.parent / f".ojskill-{secrets.token_hex(6)}.tmp"
        draft.touch(exist_ok=False)
        try:
            yield target, draft
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror
        raise InputError(f"Cannot write {path}: {cause}. Nothing was changed; choose another place.") from None
