"""Nothing that a script starts outlives it, and no script outlives Kernelflow.

On Linux and macOS its process leads a group, which is killed as a whole. On Windows it holds a
job, whose members the system ends along with it.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

if sys.platform == "win32":
    import _winapi
    import ctypes
    from ctypes import wintypes

    # Options for `Popen`. They also keep Ctrl-C away, which is for Kernelflow to act on.
    APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}
    _EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000

    def kill_all(pid: int) -> None:
        with suppress(OSError):
            os.kill(pid, signal.SIGTERM)

    def hold_children() -> None:
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = wintypes.HANDLE
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
        # A JOBOBJECT_EXTENDED_LIMIT_INFORMATION of 64-bit Windows, with only its LimitFlags set.
        limits = (wintypes.DWORD * 36)(0, 0, 0, 0, _KILL_ON_CLOSE)
        if not (
            kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
            and kernel.AssignProcessToJobObject(job, wintypes.HANDLE(_winapi.GetCurrentProcess()))
        ):
            raise ctypes.WinError(ctypes.get_last_error())

    def wait_for_end_of(parent: int) -> None:
        with suppress(OSError):
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
            _winapi.WaitForSingleObject(handle, _winapi.INFINITE)

else:
    APART: dict[str, Any] = {"start_new_session": True}

    def kill_all(pid: int) -> None:
        """End a script's process, and all that it has started."""
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)

    def hold_children() -> None:
        """Called in the script's process, before it can start any."""

    def wait_for_end_of(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
