"""The databases that the tests use: a file, and a PostgreSQL that lives for one test run."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest

from kernelflow.yaml_text.writing import write_inline
from tests.support import load_yaml

PASSWORD = "Tr0ub4dor p@ss:/#%41"
# The parts of it that no encoding changes.
SECRET = "Tr0ub4dor"


@dataclass
class Database:
    url: str
    folder: Path
    port: int | None = None

    @property
    def with_password(self):
        return self.url.replace("@", f":{quote(PASSWORD, safe='')}@")

    def connect(self):
        """With the driver alone, so that nothing of ours is between the test and the rows."""
        if self.port:
            return psycopg.connect(self.url, password=PASSWORD, autocommit=True)
        return sqlite3.connect(self.folder / "shop.db", isolation_level=None)

    def sql(self, *statements):
        with closing(self.connect()) as connection:
            for statement in statements:
                cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def tables(self):
        listed = "SELECT name FROM sqlite_master"
        if self.port:
            listed = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
        return sorted(name for (name,) in self.sql(listed))

    def reader(self, query, more="", variables=None, **options):
        settings = write_inline({"connection": self.url, "query": query})
        text = f"variables: {write_inline(variables or {})}\nnodes:\n"
        text += f"  read: {{type: sql_reader, settings: {settings}}}\n{more}"
        return load_yaml(self.folder, text, **options)

    def read(self, query, **variables):
        return self.reader(query, variables=dict.fromkeys(variables)).run(variables)["read"]

    def frame(self, query, **variables):
        return self.read(query, **variables).outputs["table"].to_pandas()

    def rows(self, query, **variables):
        return list(self.frame(query, **variables).itertuples(index=False, name=None))

    def write(self, frame, **settings):
        settings = write_inline({"connection": self.url, "table_name": "pets", **settings})
        text = "nodes:\n  rows: {type: data_generator}\n"
        text += f"  write: {{type: sql_writer, inputs: {{table: rows}}, settings: {settings}}}\n"
        return load_yaml(self.folder, text).run(tables={"rows": frame})["write"]


@contextmanager
def own_postgresql():
    """Yields the port of a new server, whose user `ann` has `PASSWORD`."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    if not found[0]:
        pytest.skip("PostgreSQL is not installed; on Debian, scripts/test installs it")
    programs = Path(found[0]).resolve().parent
    # PostgreSQL refuses to run as root, and nobody else can enter root's folder of pytest.
    owner = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="kernelflow-pg-") as folder:

        def call(program, *arguments):
            command = [programs / program, "--pgdata", Path(folder, "data"), *arguments]
            clean = {name: value for name, value in os.environ.items() if name[:2] != "PG"}
            subprocess.run(
                command, cwd=folder, user=owner, env=clean, check=True, stdout=subprocess.DEVNULL
            )

        Path(folder, "password").write_text(PASSWORD)
        if owner:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, owner)
        login = ("--username=ann", "--pwfile=password", "--auth=password")
        call("initdb", *login, "--no-sync", "--no-locale", "--encoding=UTF8")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with Path(folder, "data", "postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n"
                "fsync = off\njit = off\ntimezone = 'Europe/Berlin'\n"
            )
        # This fails if another program has taken the port meanwhile.
        call("pg_ctl", "start", "--wait", "--log=log")
        try:
            yield port
        finally:
            call("pg_ctl", "stop", "--wait", "--mode=immediate")
