"""The look of the application: colours, the style sheet and icons."""

from kernelflow_gui.theme.colors import DARK, LIGHT, Theme, current_theme
from kernelflow_gui.theme.icons import icon
from kernelflow_gui.theme.styling import apply_theme

__all__ = ["DARK", "LIGHT", "Theme", "apply_theme", "current_theme", "icon"]
