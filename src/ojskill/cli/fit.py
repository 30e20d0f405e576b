"""The `fit` and `simulate` commands."""

from pathlib import Path
from typing import Any

import click

from ojskill.cli import options
from ojskill.cli.terminal import computing, note
from ojskill.common.options import PRIORS, Model


@click.command()
@options.reading
@options.file_option("-o", "--output", required=True, help="Where to write the fit, such as judge.nc.")
@options.model
@click.option("--priors", type=click.Choice(PRIORS), default="default", help="`published` is for irt and normal.")
@click.option("--from", "from_", metavar="FIT", help="Keep the scale and knowledge of this fit, or of a judge's bank.")
@options.course
@options.seed
def fit(solves: tuple[Path, ...], output: Path, **settings: Any) -> None:
    """Estimate difficulties and skills from tables of solves.

    SOLVES are CSV, TSV or xlsx files, gzipped or not, a judge's JSON, or a SQLite file from `fetch`.

    \b
        ojskill fit solves.csv --problems problems.csv -o judge.nc
        ojskill fit solves.csv --from judge.nc -o judge.nc
    """
    if settings["model"] == "joint" and settings["priors"] == "published":
        raise click.UsageError("--priors published is for --model irt and --model normal only.")
    if settings["model"] != "joint" and settings["course"] is not None:
        raise click.UsageError("--course and --no-course are for --model joint only.")
    import ojskill
    from ojskill.store import fitfile

    fitfile.check_path(output)
    with computing() as progress:
        fitted = ojskill.fit(solves, progress=progress, **settings)
        progress("Saving", None)
        fitted.save(output)
    note(*fitted.notes)
    note(f"The {settings['model']} model converged. Wrote {output}; see it with `ojskill users {output}`.")


def _settings(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name.strip(): float(value) for name, _, value in (setting.partition("=") for setting in given)}
    except ValueError:
        raise click.BadParameter("write a name, = and a number, such as slope=0.01.") from None


@click.command()
@click.option("-o", "--output", required=True, type=options.FILE, metavar="DIR", help="The folder to fill.")
@options.model
@click.option("--users", type=click.IntRange(min=1), default=300, show_default=True, metavar="N")
@click.option("--problems", type=click.IntRange(min=1), default=200, show_default=True, metavar="N")
@options.seed
@click.option(
    "--set",
    "settings",
    multiple=True,
    callback=_settings,
    metavar="PARAMETER=VALUE",
    help="Change a true value.",
)
def simulate(output: Path, model: Model, users: int, problems: int, seed: int, settings: dict[str, float]) -> None:
    """Make up a judge: solves, problems and the true values.

    \b
        ojskill simulate -o judge --users 500 --set label_share=0.1
    """
    import ojskill

    judge = ojskill.simulate(model=model, users=users, problems=problems, seed=seed, settings=settings)
    note(f"Wrote {', '.join(path.name for path in judge.save(output))} in {output}.")
