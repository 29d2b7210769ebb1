"""What every editor does."""

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QWidget

from kernelflow_gui.forms.field import Field


class SettingEditor(QWidget):
    """Shows one setting, and tells when the user gives it another value.

    Its focus proxy is the input that takes the keys, and that is outlined when it is wrong.
    """

    # The value as it is to be written, or None for the default.
    changed = pyqtSignal(object)  # value
    dragged = pyqtSignal(object, object)  # value, drag

    def show_field(self, field: Field) -> None:
        """Called after every edit anywhere, so it must leave alone what is being typed."""
        raise NotImplementedError
