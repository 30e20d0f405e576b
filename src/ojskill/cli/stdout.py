"""Standard output that is written in full, or else ends the command with the cause."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ojskill.errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def checked_stdout() -> Iterator[None]:
    stdout = sys.stdout
    if isinstance(getattr(stdout, "buffer", None), io.FileIO):
        # Under PYTHONUNBUFFERED, a write that the disk takes only part of raises nothing.
        sys.stdout = os.fdopen(stdout.fileno(), "w", encoding=stdout.encoding, errors=stdout.errors, closefd=False)
    try:
        yield
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        # Python would try what is left again as it exits, and print a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stdout.fileno())
        raise InputError(f"Cannot write the output: {error.strerror}. It is cut short; make room for it.") from None
