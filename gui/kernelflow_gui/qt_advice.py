"""What to tell a user whose Qt does not start."""

import sys
from importlib.metadata import requires


def qt_advice() -> str:
    if sys.platform in ("win32", "darwin"):
        qt = next(one for one in requires("kernelflow") or () if one.lower().startswith("pyqt6"))
        return f'Install Qt again with:\n  python -m pip install --force-reinstall "{qt}"'
    return (
        "On Debian or Ubuntu, install what Qt needs with:\n"
        "  sudo apt install libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 "
        "fonts-dejavu-core libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 "
        "libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1"
    )
