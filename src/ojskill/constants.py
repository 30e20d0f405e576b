"""What every layer agrees on. It needs no NumPy, so `--help` and `fetch` start without it."""

ACCEPTED, FAILED, UNJUDGED = 1, 0, -1
"""Outcomes of a submission. An unjudged one, such as a compile error, shows a try and no more."""

DAY = 86_400  # seconds
