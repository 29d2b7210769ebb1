"""Dressing the application in a theme."""

from dataclasses import asdict
from pathlib import Path
from string import Template

from PyQt6.QtGui import QColor, QPalette
from PyQt6.QtWidgets import QApplication

from kernelflow_gui.theme.colors import Theme

FOLDER = Path(__file__).parent
Role = QPalette.ColorRole


def apply_theme(app: QApplication, theme: Theme) -> None:
    """Restyle every widget. Widgets that paint themselves get a `PaletteChange` event."""
    if not app.styleSheet():
        app.setStyle("Fusion")
        _choose_font(app)
    app.setPalette(_palette(theme))
    sheet = Template((FOLDER / "style.qss").read_text(encoding="utf-8"))
    marks = (FOLDER / "marks").as_posix()
    shade = "dark" if theme.dark else "light"
    app.setStyleSheet(sheet.substitute(asdict(theme), marks=marks, shade=shade))


def _choose_font(app: QApplication) -> None:
    """The desktop's own font, unless it names none."""
    font = app.font()
    if font.family() == "Sans Serif":
        font.setFamilies(["Inter", "Noto Sans", "Cantarell", "Sans Serif"])
        font.setPointSizeF(9.75)
        app.setFont(font)


def _palette(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.raised), QColor(theme.surface))
    colors = {
        Role.Window: theme.surface,
        Role.WindowText: theme.text,
        Role.Base: theme.surface,
        Role.AlternateBase: theme.window,
        Role.Text: theme.text,
        Role.PlaceholderText: theme.muted,
        Role.Button: theme.raised,
        Role.ButtonText: theme.text,
        Role.Highlight: theme.accent,
        Role.HighlightedText: theme.on_accent,
        Role.Accent: theme.accent,
        Role.Link: theme.accent,
        Role.ToolTipBase: theme.raised,
        Role.ToolTipText: theme.text,
        Role.Mid: theme.border,
    }
    for role, color in colors.items():
        palette.setColor(role, QColor(color))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(theme.link))
    return palette
