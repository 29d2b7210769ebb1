import os
import socket

import pytest

from tests.databases.servers import Database, own_postgresql

PETS = (
    "CREATE TABLE pets (id INTEGER PRIMARY KEY, name TEXT, weight DOUBLE PRECISION)",
    "INSERT INTO pets VALUES (1, 'Rex', 30.5), (2, 'O''Malley', 4), (3, '50% cat', NULL)",
)


@pytest.fixture(autouse=True)
def no_other_databases(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("PG", "KERNELFLOW_DATABASE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "no.pgpass"))


@pytest.fixture(scope="session")
def server_port():
    with own_postgresql() as port:
        yield port


@pytest.fixture
def sqlite(tmp_path):
    database = Database("sqlite:///shop.db", tmp_path)
    database.sql("PRAGMA synchronous = OFF", *PETS)
    return database


@pytest.fixture
def postgresql(server_port, tmp_path, monkeypatch):
    url = f"postgresql://ann@127.0.0.1:{server_port}/postgres"
    database = Database(url, tmp_path, server_port)
    database.sql("DROP SCHEMA public CASCADE", "CREATE SCHEMA public", *PETS)
    monkeypatch.setenv("KERNELFLOW_DATABASE_SHOP", database.with_password)
    return database


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    return request.getfixturevalue(request.param)


class Doorbell:
    """A port of the test's own that answers nothing, but tells whether anyone has connected."""

    def __init__(self, listener):
        self._listener, self.port = listener, listener.getsockname()[1]
        listener.setblocking(False)

    @property
    def rang(self):
        try:
            self._listener.accept()[0].close()
        except BlockingIOError:
            return False
        return True


@pytest.fixture
def doorbell():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield Doorbell(listener)
