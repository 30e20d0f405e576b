"""The `serve` command."""

from ipaddress import ip_address
from pathlib import Path

import click

from ojskill.cli import options
from ojskill.cli.report import open_option
from ojskill.cli.terminal import note


def exposure(host: str, fits: tuple[Path, ...]) -> str:
    shown = f" They can see every handle, solve and estimate in {', '.join(fit.name for fit in fits)}." * bool(fits)
    return (
        f"Anyone who can reach {host} can use this server: it has no login and no encryption.{shown} They can have "
        "it fetch any handle from a judge, in this machine's name and at the judge's pace, and read what it has "
        "fetched. Stored marks are not used: each visitor's stay in their browser."
    )


@click.command(epilog=options.JUDGES_EPILOG)
@click.argument("fits", metavar="[FIT]...", nargs=-1, type=options.FILE)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback makes the server public.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="8000, or 0 for any free one.")
@click.option("--allow-host", "hosts", multiple=True, metavar="NAME", help="Another name of this server, as a proxy's.")
@click.option("--allow-origin", "origins", multiple=True, metavar="URL", help="A site whose scripts may call it.")
@options.file_option("--db", help="The SQLite file that keeps what is fetched.")
@open_option
def serve(
    fits: tuple[Path, ...],
    host: str,
    port: int,
    hosts: tuple[str, ...],
    origins: tuple[str, ...],
    db: Path | None,
    show: bool,
) -> None:
    """Run the web app: type a handle, see its progress and today's problems.

    It always has every judge, and serves each FIT under its file's name.

    \b
        ojskill serve --open
        ojskill serve club.nc --port 8080
    """
    import webbrowser

    from ojskill import web

    if not all(map(web.host_name, hosts)):
        raise click.BadParameter("give a name alone, such as judge.example.org.", param_hint="--allow-host")
    with web.listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        name = "localhost" if ip_address(bound).is_unspecified else f"[{host}]" if ":" in host else host
        public = [*hosts, *origins] if ip_address(bound).is_loopback else [f"this machine's port {port}"]
        app = web.create_app(fits, db=db, name=name, hosts=hosts, origins=origins, exposed=bool(public))
        if public:
            note(exposure(" or ".join(public), fits))
        note(f"Serving at http://{name}:{port}/ until Ctrl-C.")
        if show:
            webbrowser.open(f"http://{name}:{port}/")
        web.run(app, listener)
