"""Which of a document's scripts may run."""

from collections.abc import Iterable
from pathlib import Path

from kernelflow.planning.plan import Plan, Step
from kernelflow_gui import permissions


class ScriptPermissions:
    def __init__(self) -> None:
        # The step, code and folder of each script that is not allowed, by its node.
        self.lacking: dict[str, tuple[Step, str, Path]] = {}
        self._asked: dict[str, tuple[Step, str, Path]] = {}
        # Where the document has been since it was opened. Only the user's Save As moves it.
        self._folders: set[Path] = set()

    @property
    def is_asking(self) -> bool:
        return bool(self._asked)

    def follow(self, plan: Plan) -> None:
        self._folders.add(own := plan.workflow.folder.resolve())
        self.lacking = {}
        for name, code in plan.scripts().items():
            folder = plan.folder_of(name)
            former = self._folders - {own} if folder == own else ()
            if any(permissions.is_allowed(one, code) for one in former):
                permissions.allow(folder, code)
            if not permissions.is_allowed(folder, code):
                self.lacking[name] = plan.steps[name], code, folder

    def ask_about(self, node_ids: Iterable[str]) -> list[tuple[Step, str]]:
        """Those of these scripts that need an `answer`, each with its code."""
        self._asked = {name: self.lacking[name] for name in node_ids if name in self.lacking}
        return [(step, code) for step, code, _ in self._asked.values()]

    def answer(self, *, allowed: bool) -> list[str]:
        """It is for the code that was shown, whatever the file holds by now. Gives the nodes."""
        asked, self._asked = self._asked, {}
        for _, code, folder in asked.values() if allowed else ():
            permissions.allow(folder, code)
        return list(asked)
