"""The `kernelflow` command."""

import gc
import os
import sys
from enum import IntEnum

from kernelflow.files import remove_drafts

# Python's own 700 has it search all of numba, again and again, while that loads.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


class Status(IntEnum):
    DONE = 0
    NODE_FAILED = 1
    INVALID = 2
    INTERRUPTED = 130


def main() -> None:
    if sys.platform == "linux":
        # Arrow's own allocator is no faster, and keeps tens of megabytes that NumPy cannot use.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    try:
        gc.disable()
        from kernelflow.cli.app import build_app

        # What the imports made stays to the end, so that searching it for garbage only costs time.
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()
        # Or on Windows, typer would expand *, $NAME and %NAME% in all arguments, even quoted ones.
        build_app()(prog_name="kernelflow", windows_expand_args=False)
    except (KeyboardInterrupt, SystemExit) as stop:
        if isinstance(stop, SystemExit) and stop.code != Status.INTERRUPTED:
            raise
        remove_drafts()
        # An ordinary exit would wait for a node that is stuck in a call that cannot be cancelled.
        os._exit(Status.INTERRUPTED)
    except Exception as error:
        if "--debug" in sys.argv:
            raise
        sys.exit(f"error: Unexpected {error!r}. With --debug, Kernelflow shows where.")
    finally:
        gc.freeze()  # Python would otherwise search every result for garbage as it ends.
