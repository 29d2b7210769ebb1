"""The two sets of colours."""

from dataclasses import dataclass

from PyQt6.QtGui import QGuiApplication, QPalette


@dataclass(frozen=True)
class Theme:
    """Colours by purpose, as `#rrggbb`."""

    dark: bool
    window: str
    """Bars and headers."""
    surface: str
    """Panels and tables."""
    raised: str
    """Inputs, menus and cards: whatever lies on a surface."""
    canvas: str
    border: str
    strong_border: str
    hover: str
    selection: str
    """A tint of the accent on which `text` stays readable."""
    text: str
    muted: str
    accent: str
    on_accent: str
    warning: str
    error: str
    link: str
    note: str
    """The paper of an annotation."""


LIGHT = Theme(
    dark=False,
    window="#f4f5f8",
    surface="#ffffff",
    raised="#ffffff",
    canvas="#f8f9fb",
    border="#e0e3ea",
    strong_border="#c5cbd6",
    hover="#ebeef3",
    selection="#dde8fd",
    text="#1c2330",
    muted="#626c7c",
    accent="#2563eb",
    on_accent="#ffffff",
    warning="#a85c00",
    error="#cf2632",
    link="#7d8797",
    note="#fdf3c9",
)

DARK = Theme(
    dark=True,
    window="#191c22",
    surface="#1f232b",
    raised="#292e38",
    canvas="#15171c",
    border="#313743",
    strong_border="#474f5e",
    hover="#323845",
    selection="#283d63",
    text="#e6e9ef",
    muted="#9aa3b2",
    accent="#6ea2ff",
    on_accent="#0e1626",
    warning="#f2b445",
    error="#ff7b7f",
    link="#7f8a9c",
    note="#3a3520",
)


def current_theme() -> Theme:
    """The theme that the application wears now."""
    window = QGuiApplication.palette().color(QPalette.ColorRole.Window)
    return DARK if window.lightnessF() < 0.5 else LIGHT
