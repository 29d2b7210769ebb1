"""The scripts that this user has allowed or written. A workflow's file has no say in it.

Permission is for one text of code in one folder: elsewhere, the same code finds other files.
"""

from pathlib import Path

from PyQt6.QtCore import QSettings

from kernelflow.planning.steps import content_key
from kernelflow_gui.preferences import home


def is_allowed(folder: Path, code: str) -> bool:
    return _store().contains(_fingerprint(folder, code))


def allow(folder: Path, code: str) -> None:
    _store().setValue(_fingerprint(folder, code), True)


def note_typing(folder: Path, before: str, after: str) -> None:
    """The user's own code needs no question. To edit someone else's is not to have read it all."""
    if not before.strip() or is_allowed(folder, before):
        allow(folder, after)


def _store() -> QSettings:
    return QSettings(str(home() / "allowed_scripts.ini"), QSettings.Format.IniFormat)


def _fingerprint(folder: Path, code: str) -> str:
    return content_key(folder.resolve(), code)
