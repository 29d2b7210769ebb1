"""What is remembered from one start to the next."""

import os
from pathlib import Path

from PyQt6.QtCore import QSettings, QStandardPaths

RECENT_FILES = 8


def home() -> Path:
    """The folder for preferences and recovery files."""
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("KERNELFLOW_HOME") or Path(data, "kernelflow"))


class Preferences(QSettings):
    def __init__(self) -> None:
        super().__init__(str(home() / "preferences.ini"), QSettings.Format.IniFormat)

    @property
    def snap(self) -> bool:
        return bool(self.value("snap", True, bool))

    @property
    def theme(self) -> str:
        """One of "system", "light" and "dark"."""
        return str(self.value("theme", "system"))

    @property
    def recent_files(self) -> list[Path]:
        return [path for name in self.value("recent", [], list) if (path := Path(name)).is_file()]

    def remember_file(self, file: Path) -> None:
        files = dict.fromkeys([file.absolute(), *self.recent_files])
        self.setValue("recent", [str(path) for path in files][:RECENT_FILES])
