"""What the tests of scripts share. Each script that runs costs a process, so it does much."""

import json
import socket
from contextlib import contextmanager

from tests.support import WORKFLOWS

READ = {"type": "csv_reader", "settings": {"path": str(WORKFLOWS / "data" / "iris.csv")}}
LEAVES_A_MARK = "open('mark', 'w').close()\noutput = table"


def script(code, table="read", **settings):
    inputs = {"table": table} if isinstance(table, str) else table or {}
    return {"type": "python_script", "inputs": inputs, "settings": {"code": code, **settings}}


def node(kind, inputs, **settings):
    return {"type": kind, "inputs": inputs, "settings": settings}


def write(folder, name="w.yaml", variables=None, **nodes):
    workflow = {"variables": variables or {}, "nodes": {"read": READ, **nodes}}
    (folder / name).write_text(json.dumps(workflow, indent=1, ensure_ascii=False), "utf-8")
    return folder / name


class Family:
    """A script that starts a child and never ends. Both hold a socket, which closes as they die."""

    def __init__(self, server):
        self._server = server
        call = f"import socket; line = socket.create_connection({server.getsockname()})"
        self.code = (
            "import signal, subprocess, sys\n"
            "signal.signal(signal.SIGTERM, signal.SIG_IGN)\n"
            f"subprocess.Popen([sys.executable, '-S', '-c', {call + '; line.recv(1)'!r}])\n"
            f"print('under way')\n{call}\nline.recv(1)"
        )

    def wait_for_start(self):
        self._lines = [self._server.accept()[0] for _ in range(2)]

    def wait_for_end(self):
        for line in self._lines:
            line.settimeout(30)
            with line:
                try:
                    assert line.recv(1) == b""
                except ConnectionResetError:  # As Windows has it.
                    continue


@contextmanager
def family():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        yield Family(server)
