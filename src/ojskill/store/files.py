"""Writing a file whole or not at all."""

import os
import secrets
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ojskill.errors import InputError

FilePath = str | os.PathLike[str]

# Windows has no SIGHUP.
_STOP_SIGNALS = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def check_output(path: FilePath, *, kind: str, signature: bytes) -> None:
    """`check_replaceable` for a kind of file that always begins with the same bytes."""

    def is_ours(target: Path) -> bool:
        with target.open("rb") as file:
            return file.read(len(signature)).lower() == signature.lower()

    check_replaceable(path, kind=kind, is_ours=is_ours)


def check_replaceable(path: FilePath, *, kind: str, is_ours: Callable[[Path], bool]) -> None:
    """Refuse a path that cannot be written, or that holds something other than an earlier file of this kind."""
    with _draft(path) as (target, _):
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is a folder or a device. Name a file for the {kind}.")
        if target.exists() and target.stat().st_size and not is_ours(target):
            raise InputError(f"{path} exists and is not a {kind}, so it was left alone. Choose another name.")


def write_whole(path: FilePath, content: bytes) -> None:
    """Replace the file in one step, so that a kill or a full disk leaves the earlier one as it was."""
    write_together({path: content})


def write_together(contents: Mapping[FilePath, bytes]) -> None:
    """Write every file in full before replacing any."""
    with ExitStack() as drafts:
        written = []
        for path, content in contents.items():
            target, draft = drafts.enter_context(_draft(path))
            if target.is_dir():
                raise InputError(f"Cannot write {path}: it is a folder. Nothing was changed; choose another place.")
            with draft.open("wb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            written.append((draft, target))
        for draft, target in written:
            draft.replace(target)


@contextmanager
def folder_for_output(folder: FilePath) -> Iterator[None]:
    """Make the folder and its parents. Those that are new and still empty after the block are removed."""
    made: list[Path] = []
    try:
        try:
            made = [path for path in (Path(folder), *Path(folder).parents) if not path.exists()]
            Path(folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Choose another.") from None
        yield
    finally:
        for path in made:
            with suppress(OSError):
                path.rmdir()


@contextmanager
def _draft(path: FilePath) -> Iterator[tuple[Path, Path]]:
    """Yield the file that `path` resolves to, and an empty temporary file beside it that is removed afterwards."""
    try:
        target = Path(path).resolve()
        draft = target.parent / f".ojskill-{secrets.token_hex(6)}.tmp"
        with _signals_deferred():
            draft.touch(exist_ok=False)
            try:
                yield target, draft
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        cause = "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror
        raise InputError(f"Cannot write {path}: {cause}. Nothing was changed; choose another place.") from None


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Hold back any signal to stop until the block ends. SIGTERM would otherwise leave a temporary file behind."""
    received: list[int] = []
    # Only the main thread may set a handler, and one that was not set from Python could not be put back.
    is_main = threading.current_thread() is threading.main_thread()
    earlier = {stop: handler for stop in _STOP_SIGNALS if is_main and (handler := signal.getsignal(stop)) is not None}
    for stop in earlier:
        signal.signal(stop, lambda number, frame: received.append(number))
    try:
        yield
    finally:
        for stop, handler in earlier.items():
            signal.signal(stop, handler)
        for number in received:
            signal.raise_signal(number)
