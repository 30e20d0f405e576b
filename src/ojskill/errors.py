"""Failures that a user can mend. The command shows their message without a traceback."""


class OjskillError(Exception):
    """Base of every error whose message names a cause and a remedy."""


class InputError(OjskillError):
    """A file, table, name or option cannot be used as given."""


class ServiceError(OjskillError):
    """A judge did not answer, or answered with something other than data."""


class ConvergenceError(OjskillError):
    """A fit reached its cap before it met its convergence rule."""
