"""Running a program to its end, unless the run is cancelled, and passing on what it prints."""

import codecs
import io
import os
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

from kernelflow.node.base import Context
from kernelflow.scripting import lifetime

# Of what a program prints, so many characters from the start are kept, and so many from the end.
KEPT_FIRST, KEPT_LAST = 100_000, 20_000
_POLL_SECONDS = 0.02
# A process that has left the group may hold the pipe open for ever.
_DRAIN_SECONDS = 0.3


def run_process(command: Sequence[str], environment: Mapping[str, str], context: Context) -> int:
    """Gives its exit status. However it ends, all that it has started is ended too."""
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment,
        **lifetime.APART,
    )
    prints = _Prints(context)
    reader = threading.Thread(target=prints.read, args=(process.stdout,), daemon=True)
    try:
        reader.start()
        while process.poll() is None:
            context.progress(0.0)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
    finally:
        lifetime.kill_all(process.pid)
        process.wait()
        reader.join(_DRAIN_SECONDS)
        prints.finish()
    return process.returncode


class _Prints:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._count, self._last = 0, ""

    def read(self, pipe: IO[bytes]) -> None:
        utf8 = codecs.getincrementaldecoder("utf-8")("replace")
        decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
        with pipe:
            while chunk := os.read(pipe.fileno(), 2**16):
                self._add(decoder.decode(chunk))
        self._add(decoder.decode(b"", final=True))

    def finish(self) -> None:
        if (left_out := self._count - KEPT_FIRST - len(self._last)) > 0:
            self._context.printed.append(f"\n[{left_out:,} characters are left out here.]\n")
        self._context.printed.append(self._last)

    def _add(self, text: str) -> None:
        room = max(KEPT_FIRST - self._count, 0)
        self._count += len(text)
        if first := text[:room]:
            self._context.printed.append(first)
        self._last = (self._last + text[room:])[-KEPT_LAST:]
