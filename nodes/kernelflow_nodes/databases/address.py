"""The setting `connection`: which URLs a workflow may hold, and what the environment adds."""

import os
import re
from typing import TYPE_CHECKING, Annotated
from urllib.parse import unquote

from pydantic import BeforeValidator, Field

from kernelflow.extend import NodeError
from kernelflow.extend.provisional import DatabaseUrl, split_file, without_password

if TYPE_CHECKING:
    from sqlalchemy import URL

VARIABLE = "KERNELFLOW_DATABASE"
_FORMS = "Write sqlite:///FILE or postgresql://USER@HOST/DATABASE."
# Others, such as hostaddr and service, can lead to another machine.
_LOCAL_OPTIONS = {"host", "port", "user", "sslmode", "connect_timeout", "application_name"}


def _checked(given: object) -> str:
    """No message quotes the URL: one that is malformed may hold a password anywhere."""
    url = given.strip() if isinstance(given, str) else ""
    if without_password(url) != url:
        raise ValueError(
            "The URL holds a password, and a workflow never may. Take it out here, and put the "
            f"whole URL into an environment variable whose name begins with {VARIABLE}."
        )
    if url.startswith("sqlite"):
        file = split_file(url)[1]
        if not file or file == ":memory:" or "?" in file:
            raise ValueError(
                "Name an SQLite file, without options: sqlite:///data/shop.db, with three slashes, "
                "and a fourth if the path begins with one."
            )
    elif _parsed(url) is None:
        raise ValueError(f"This is not a database's URL. {_FORMS}")
    return url


Address = Annotated[
    str,
    BeforeValidator(_checked),
    DatabaseUrl(),
    Field(description=f"The database's SQLAlchemy URL, without a password. {_FORMS}"),
]


def backend_of(address: str) -> str:
    return "sqlite" if split_file(address)[1] else server_url(address).get_backend_name()


def server_url(address: str) -> "URL":
    """With the driver that is meant, but no password."""
    url = _parsed(address)
    assert url is not None
    is_plain = url.drivername in ("postgresql", "postgres")
    return url.set(drivername="postgresql+psycopg") if is_plain else url


def password_for(address: str) -> str | None:
    """That in the variable which has this very URL. Raises if the user has not named the server.

    Anyone may have written the workflow. So it picks no variable, and reaches no other machine by
    itself: drivers would offer that machine PGPASSWORD and the like, and a writer would send rows.
    """
    user, at, place = address.rpartition("@")
    known = [value.strip() for name, value in os.environ.items() if name.startswith(VARIABLE)]
    for url in known:
        if at and (match := re.fullmatch(f"{re.escape(user)}:(.*)@{re.escape(place)}", url)):
            return unquote(match[1])
    if address not in known and not _is_local(server_url(address)):
        raise NodeError(
            "Your environment does not name this database, so nothing was sent to it. If you "
            f"trust it, set {how_to_name(address)}",
            "connection",
        )
    return None


def how_to_name(address: str) -> str:
    """Completes "Set …"."""
    user, at, place = address.rpartition("@")
    url = f"{user}:PASSWORD@{place}" if at else address
    return (
        f"the environment variable {VARIABLE}, or any whose name begins so, to {url} before "
        "you start Kernelflow." + ("" if at else " A password needs USER@ before the host.")
    )


def _is_local(url: "URL") -> bool:
    """Whether it is a PostgreSQL on this machine, or the one that PGHOST names."""
    hosts = [url.host or "", *url.normalized_query.get("host", ())]
    return (
        url.get_backend_name() == "postgresql"
        and url.query.keys() <= _LOCAL_OPTIONS
        and all(re.fullmatch(r"|localhost|127\.0\.0\.1|::1|/(?!/)[^,\\]*", host) for host in hosts)
    )


def _parsed(address: str) -> "URL | None":
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    try:
        return make_url(address)
    except (ArgumentError, ValueError):
        return None
