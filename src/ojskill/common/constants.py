"""The codes and units that every layer agrees on."""

ACCEPTED, FAILED, UNJUDGED = 1, 0, -1
"""Outcomes of a submission. An unjudged one, such as a compile error, shows a try and no more."""

DAY = 86_400  # seconds
WEEK = 7 * DAY
YEAR = 365.25 * DAY

STARTED, GAVE_UP, HELPED, SKIP = 2, 3, 4, 5
"""What a person can say of a problem themselves. A mark is a row of a history, with one of these as its outcome."""

MARKS = {"started": STARTED, "gave-up": GAVE_UP, "helped": HELPED, "skip": SKIP}

ATTEMPT_MINUTES = 120  # the time that `chance` allows for a solve; about the length of a contest

NUMBERED = "group "  # opens the name of a contest that a bank knows by number alone
