"""The web app: pages for people, and JSON routes for other sites. Both answer through `api.served`."""

from ojskill.web.app import create_app
from ojskill.web.guard import host_name
from ojskill.web.server import listen, run

__all__ = ["create_app", "host_name", "listen", "run"]
