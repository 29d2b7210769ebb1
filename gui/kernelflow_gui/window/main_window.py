"""The main window: tabs of workflows on one workbench, or the start page."""

from functools import partial
from pathlib import Path
from typing import cast

from PyQt6.QtCore import QByteArray, QSignalBlocker, QSize, Qt, QTimer
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PyQt6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from kernelflow.caching.disk_cache import DiskCache
from kernelflow_gui.canvas.dropping import accept_as_copy, dropped_files
from kernelflow_gui.document.caching import cache_folder
from kernelflow_gui.document.document import Document
from kernelflow_gui.document.places import current_folder
from kernelflow_gui.document.watching import FileWatch
from kernelflow_gui.parts import dialogs
from kernelflow_gui.parts.background import Job
from kernelflow_gui.parts.layouts import column, holding
from kernelflow_gui.parts.plain_text import tooltip, window_title, without_mnemonic
from kernelflow_gui.preferences import Preferences
from kernelflow_gui.theme import DARK, LIGHT, apply_theme, current_theme
from kernelflow_gui.theme.icons import logo
from kernelflow_gui.window.bars import StatusBar, TopBar
from kernelflow_gui.window.editor import Editor
from kernelflow_gui.window.menus import Menus
from kernelflow_gui.window.notices import Notices
from kernelflow_gui.window.opening import Opener
from kernelflow_gui.window.saving import Saver
from kernelflow_gui.window.start_page import StartPage
from kernelflow_gui.window.workbench import Workbench

MESSAGE_MILLISECONDS = 10_000
FIRST_SIZE = QSize(1440, 900)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences: Preferences = Preferences()
        self._wear_theme()
        self.opener: Opener = Opener(self)
        self.saver: Saver = Saver(self)
        self.notices = Notices()
        self.start_page = StartPage(self.preferences)
        self.bench: Workbench = Workbench()
        self.menus = Menus(self)
        self.top_bar = TopBar(self.menus.actions)
        self.status_bar = StatusBar(self.menus.actions)
        self._tabs = self.top_bar.tabs
        self._pages = QStackedWidget()
        self._folder_watch = FileWatch()
        self._assemble()
        self._connect()
        self._restore_layout()
        self.refresh()
        self.opener.offer_recovery()
        self._painted = False

    @property
    def editor(self) -> Editor | None:
        """The tab in view. None while the start page is."""
        return self.bench.editor

    @property
    def editors(self) -> list[Editor]:
        return [self._tabs.tabData(index) for index in range(self._tabs.count())]

    def editor_of(self, path: Path) -> Editor | None:
        files = ((editor, editor.document.file) for editor in self.editors)
        return next((one for one, file in files if file and file.resolve() == path.resolve()), None)

    def set_size(self, width: int, height: int) -> None:
        self.setWindowState(Qt.WindowState.WindowNoState)
        self.resize(width, height)

    def add_editor(self, document: Document) -> Editor:
        editor = Editor(document)
        editor.commands.snap = self.preferences.snap
        editor.changed.connect(self.refresh)
        editor.said.connect(self.say)
        editor.view.zoomed.connect(lambda: self.status_bar.refresh(self.editor))
        editor.view.pressed.connect(self.bench.commit_pending)
        editor.view.configure_requested.connect(self.bench.configure)
        editor.view.port_clicked.connect(self.bench.show_port)
        editor.view.menu_requested.connect(self.menus.show_context_menu)
        editor.view.open_requested.connect(self.opener.open_all)
        self.bench.canvases.addWidget(editor)
        with QSignalBlocker(self._tabs):
            self._tabs.setTabData(self._tabs.addTab(""), editor)
        self.show_editor(editor)
        return editor

    def remove_editor(self, editor: Editor) -> None:
        with QSignalBlocker(self._tabs):
            self._tabs.removeTab(self.editors.index(editor))
        if editor is self.editor:
            self._show_tab(self._tabs.currentIndex())
        editor.shut_down()
        self.bench.canvases.removeWidget(editor)
        editor.deleteLater()

    def show_editor(self, editor: Editor | None) -> None:
        self.bench.show_editor(editor)
        if editor:
            with QSignalBlocker(self._tabs):
                self._tabs.setCurrentIndex(self.editors.index(editor))
        self._pages.setCurrentWidget(self.bench if editor else self.start_page)
        (editor or self.start_page).setFocus()
        self.status_bar.clearMessage()
        self.refresh()

    def step_tab(self, step: int) -> None:
        if self._tabs.count():
            self._show_tab((self._tabs.currentIndex() + step) % self._tabs.count())

    def say(self, text: str) -> None:
        self.status_bar.showMessage(text, MESSAGE_MILLISECONDS)

    def refresh(self) -> None:
        self.bench.refresh_soon()
        self.menus.refresh()
        self.top_bar.refresh()
        self.status_bar.refresh(self.editor)
        for index, editor in enumerate(self.editors):
            document = editor.document
            title = document.title + (" •" if document.modified else "")
            self._tabs.setTabText(index, without_mnemonic(title))
            self._tabs.setTabToolTip(index, tooltip(str(document.file or "Not saved yet")))
            if editor is self.editor:
                self.setWindowTitle(window_title(f"{title} – Kernelflow"))
        if self.editor is None:
            self.setWindowTitle("Kernelflow")

    def choose_theme(self, name: str) -> None:
        self.preferences.setValue("theme", name)
        self._follow_theme()

    def toggle_live(self) -> None:
        if self.editor:
            self.editor.execution.toggle_live()

    def toggle_snap(self) -> None:
        self.preferences.setValue("snap", not self.preferences.snap)
        for editor in self.editors:
            editor.commands.snap = self.preferences.snap

    def clear_cache(self) -> None:
        def tell(freed: int) -> None:
            self.say(f"Deleted {freed / 2**20:,.1f} MiB of stored results.")

        folder = cache_folder()
        text = f"Delete the results of all workflows from {folder}?\n\nOpen tabs keep theirs."
        if dialogs.ask(self, text, ["Delete"]):
            job = Job(self)
            job.failed.connect(
                lambda why: self.notices.post("cache", f"Cannot clear {folder}. {why}")
            )
            job.start(DiskCache(folder).clear, tell)

    def paintEvent(self, a0: QPaintEvent | None) -> None:
        super().paintEvent(a0)
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self.bench.load_library)

    def closeEvent(self, a0: QCloseEvent | None) -> None:
        assert a0
        a0.ignore()  # First, so that not even an exception closes the window on unsaved work.
        if not all(self.saver.may_close(editor) for editor in self.editors):
            return
        a0.accept()
        self.preferences.setValue("geometry", self.saveGeometry())
        self.preferences.setValue("columns", self.bench.saveState())
        self.preferences.setValue("rows", self.bench.middle.saveState())
        self.preferences.sync()
        for editor in self.editors:
            self.remove_editor(editor)

    def dragEnterEvent(self, a0: QDragEnterEvent | None) -> None:
        if a0 and dropped_files(a0):
            accept_as_copy(a0)

    def dropEvent(self, a0: QDropEvent | None) -> None:
        assert a0
        accept_as_copy(a0)
        self.opener.open_all(dropped_files(a0))

    def _assemble(self) -> None:
        self._pages.addWidget(self.start_page)
        self._pages.addWidget(self.bench)
        layout = column(self.notices, spacing=0)
        layout.addWidget(self._pages, 1)
        self.setCentralWidget(holding(layout))
        self.setMenuBar(self.menus.bar)
        self.addToolBar(self.top_bar)
        self.setStatusBar(self.status_bar)
        self.setWindowIcon(logo())
        self.setAcceptDrops(True)

    def _connect(self) -> None:
        self._tabs.currentChanged.connect(self._show_tab)
        self._tabs.tabBarClicked.connect(self._show_tab)
        self._tabs.tabCloseRequested.connect(lambda index: self.saver.close(self.editors[index]))
        self.start_page.new_requested.connect(self.opener.new)
        self.start_page.browse_requested.connect(self.opener.browse)
        self.start_page.open_requested.connect(self.opener.open)
        self.bench.packages_failed.connect(partial(self.notices.post, "packages"))
        # An unsaved workflow is planned from the current folder, so there must always be one.
        self._folder_watch.watch([current_folder()])
        self._folder_watch.changed.connect(current_folder)
        if hints := QApplication.styleHints():
            hints.colorSchemeChanged.connect(self._follow_theme)

    def _restore_layout(self) -> None:
        def stored(name: str) -> QByteArray:
            return cast(QByteArray, self.preferences.value(name, QByteArray(), QByteArray))

        if not self.restoreGeometry(stored("geometry")) and (screen := self.screen()):
            room = screen.availableSize()
            self.resize(FIRST_SIZE.boundedTo(room * 0.9))
            if self.size() != FIRST_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.bench.restoreState(stored("columns"))
        self.bench.middle.restoreState(stored("rows"))

    def _show_tab(self, index: int) -> None:
        if index >= 0 or not self._tabs.count():
            self.show_editor(self._tabs.tabData(index))

    def _follow_theme(self) -> None:
        self._wear_theme()
        self.menus.restyle()
        self.refresh()

    def _wear_theme(self) -> None:
        app, hints = cast(QApplication, QApplication.instance()), QApplication.styleHints()
        system = DARK if hints and hints.colorScheme() == Qt.ColorScheme.Dark else LIGHT
        theme = {"light": LIGHT, "dark": DARK}.get(self.preferences.theme, system)
        if theme is not current_theme() or not app.styleSheet():
            apply_theme(app, theme)
