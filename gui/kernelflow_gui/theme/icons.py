"""Material Design icons."""

from functools import cache
from pathlib import Path
from typing import cast

import qtawesome
from PyQt6.QtGui import QIcon

from kernelflow_gui.theme.colors import current_theme

FALLBACK = "puzzle-outline"


def icon(name: str, color: str | None = None) -> QIcon:
    """The icon of that name, such as "play", in the theme's text colour unless told."""
    theme = current_theme()
    return _icon(name.removeprefix("mdi6."), color or theme.text, theme.strong_border)


@cache
def _icon(name: str, color: str, disabled: str) -> QIcon:
    try:
        return cast(QIcon, qtawesome.icon(f"mdi6.{name}", color=color, color_disabled=disabled))
    except Exception:  # qtawesome's way to refuse a name, which a third party's node may misspell
        return cast(QIcon, qtawesome.icon(f"mdi6.{FALLBACK}", color=color))


def logo() -> QIcon:
    return QIcon(str(Path(__file__).parent / "marks" / "logo.svg"))
