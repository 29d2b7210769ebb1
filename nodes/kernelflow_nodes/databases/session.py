"""One connection to a database, used on a thread of its own so that a node can always stop."""

import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import sqlalchemy as sa

from kernelflow.extend import Context, FileError, NodeError
from kernelflow.extend.provisional import Cancelled, split_file
from kernelflow_nodes.databases.address import how_to_name, password_for, server_url

Result = TypeVar("Result")

_POLL_SECONDS = 0.05
# How long a cancelled node waits for the database to take its work back.
_ROLLBACK_SECONDS = 0.3
# How long to wait for a server to answer, and for another program to let go of an SQLite file.
_CONNECT_SECONDS = 15
_BUSY_SECONDS = 60
# By the module that SQLAlchemy fails to import, where the package has another name.
_PACKAGES = {
    "psycopg": '"psycopg[binary]"',
    "psycopg2": "psycopg2-binary",
    "MySQLdb": "mysqlclient",
    "mysql": "mysql-connector-python",
}


class Session:
    """What `work` does not `commit` is taken back."""

    connection: sa.Connection

    def __init__(self, address: str, context: Context, *, creates_file: bool = False) -> None:
        self._address, self._context, self._password = address, context, None
        if file := split_file(address)[1]:
            self._engine = _file_engine(Path(file).absolute(), creates_file)
        else:
            _require_driver(server_url(address))
            self._password = password_for(address)
            self._engine = _server_engine(server_url(address).set(password=self._password))
        self.is_sqlite = bool(file)
        self.is_postgresql = self._engine.dialect.driver == "psycopg"
        # The driver's own connection, once there is one.
        self.native: Any = None
        self._fraction, self._stopped, self._committing = 0.0, False, False
        self._deciding = threading.Lock()

    def run(self, work: Callable[[], Result]) -> Result:
        """Connect and do the work. Raises `NodeError` for whatever the database refuses."""
        outcome: Future[Result] = Future()
        thread = threading.Thread(target=self._work, args=(work, outcome), daemon=True)
        thread.start()
        try:
            while thread.is_alive():
                self._context.progress(self._fraction)
                thread.join(_POLL_SECONDS)
        except BaseException:
            with self._deciding:
                self._stopped = not self._committing
            if self._stopped:
                threading.Thread(target=self._interrupt, args=(thread,), daemon=True).start()
                thread.join(_ROLLBACK_SECONDS)
                raise
        return outcome.result()

    def progress(self, fraction: float) -> None:
        if self._stopped:
            raise Cancelled
        self._fraction = fraction
        self._context.progress(fraction)

    def commit(self) -> None:
        """From here on it is too late to cancel."""
        with self._deciding:
            self.progress(1.0)
            self._committing = True
        self.connection.commit()

    def _work(self, work: Callable[[], Result], outcome: Future[Result]) -> None:
        try:
            with self._engine.connect() as self.connection:
                self.native = self.connection.connection.driver_connection
                self.progress(0.0)
                result = work()
            outcome.set_result(result)
        except BaseException as error:
            outcome.set_exception(self._worded(error))

    def _interrupt(self, worker: threading.Thread) -> None:
        """Again and again, since it is lost if it comes just before a statement."""
        while worker.is_alive():
            with suppress(Exception):
                if self.is_sqlite:
                    self.native.interrupt()
                else:
                    self.native.cancel_safe()
            worker.join(2 * _POLL_SECONDS)

    def _worded(self, error: BaseException) -> BaseException:
        """A new error without the driver's, which may hold the password."""
        if isinstance(error, NodeError | MemoryError) or not isinstance(error, Exception):
            return error
        cause = getattr(error, "orig", None) or error
        reason = str(getattr(getattr(cause, "diag", None), "message_primary", None) or cause)
        if hint := getattr(getattr(cause, "diag", None), "message_hint", None):
            reason += f". {hint}"
        if self._password:
            reason = reason.replace(self._password, "***")
        reason = " ".join(reason.split()).removesuffix(".")
        if self.native is not None:
            return NodeError(f"The database says: {reason}.")
        cure = f"Set {how_to_name(self._address)}" if "password" in reason else "Check the URL."
        return NodeError(f"Cannot connect to the database: {reason}. {cure}", "connection")


def _file_engine(file: Path, creates: bool) -> sa.Engine:
    if not creates and not file.is_file():
        raise FileError(
            f"The file {file} does not exist. Check the path; in a workflow file it is relative "
            "to that file.",
            "connection",
        )

    def connect() -> sqlite3.Connection:
        if creates:
            file.parent.mkdir(parents=True, exist_ok=True)
        # Not mode=ro, which leaves the files of a write-ahead log behind, and cannot open a
        # database whose last writer crashed. Without an isolation level, we say when to BEGIN.
        uri = f"file:{quote(str(file), safe='')}?mode={'rwc' if creates else 'rw'}"
        return sqlite3.connect(uri, _BUSY_SECONDS, isolation_level=None, uri=True)

    return sa.create_engine("sqlite://", creator=connect, poolclass=sa.NullPool)


def _server_engine(url: sa.URL) -> sa.Engine:
    if url.get_driver_name() == "psycopg":
        url = url.update_query_dict({"connect_timeout": str(_CONNECT_SECONDS), **url.query})
    return sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)


def _require_driver(url: sa.URL) -> None:
    try:
        url.get_dialect().import_dbapi()
    except sa.exc.NoSuchModuleError:
        raise NodeError(
            f"SQLAlchemy knows no database '{url.drivername}'. Check the spelling, or install the "
            "package with its dialect.",
            "connection",
        ) from None
    except ImportError as error:
        module = (error.name or url.get_driver_name()).partition(".")[0]
        raise NodeError(
            f"The driver for {url.get_backend_name()} is not installed. Install it with "
            f"`pip install {_PACKAGES.get(module, module)}`.",
            "connection",
        ) from None
