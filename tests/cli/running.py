"""Running the command in this process."""

import io

import pandas as pd
from click.testing import CliRunner

from ojskill.cli import main


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def rows(*arguments):
    return pd.read_csv(io.StringIO(run(*arguments, "--format", "csv").stdout))
