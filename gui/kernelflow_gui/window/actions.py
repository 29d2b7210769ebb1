"""Everything that the user can ask for, as a table. Menus, bars and shortcuts are made from it."""

from collections.abc import Callable
from dataclasses import dataclass

from kernelflow.diagram.colors import NOTE_COLORS
from kernelflow_gui.canvas.viewport import ZOOM_STEP
from kernelflow_gui.common import dialogs
from kernelflow_gui.common.widgets import present
from kernelflow_gui.editing.replayers import comparable, is_learner
from kernelflow_gui.window import opening, saving
from kernelflow_gui.window.editor import Editor
from kernelflow_gui.window.tabbed_window import TabbedWindow

Condition = Callable[[TabbedWindow], object]


@dataclass(frozen=True)
class Action:
    title: str
    run: Callable[[TabbedWindow], object]
    # Shortcuts, with "; " between them.
    keys: str = ""
    icon: str = ""
    enabled: Condition = lambda _: True
    checked: Condition | None = None
    # Its keys work only while the canvas has the focus, since panels have their own use for them.
    on_canvas: bool = False


def editing(
    title: str,
    run: Callable[[Editor], object],
    keys: str = "",
    icon: str = "",
    when: Callable[[Editor], object] = lambda _: True,
    on_canvas: bool = False,
) -> Action:
    """An action on the open workflow."""
    return Action(
        title,
        lambda window: window.editor and run(window.editor),
        keys,
        icon,
        lambda window: window.editor and when(window.editor),
        on_canvas=on_canvas,
    )


def on_file(title: str, run: Callable[[TabbedWindow, Editor], object], keys: str = "") -> Action:
    return Action(title, lambda w: w.editor and run(w, w.editor), keys, enabled=is_open)


def panel(title: str, name: str, keys: str) -> Action:
    return Action(
        title,
        lambda w: getattr(w.bench, name).setVisible(getattr(w.bench, name).isHidden()),
        keys,
        enabled=is_open,
        checked=lambda w: not getattr(w.bench, name).isHidden(),
    )


def theme(title: str, name: str) -> Action:
    return Action(
        title, lambda w: w.choose_theme(name), checked=lambda w: w.preferences.theme == name
    )


def note_color(name: str) -> Action:
    return editing(
        name.capitalize(), lambda e: e.commands.color_notes(name), when=lambda e: e.selection.notes
    )


def is_open(window: TabbedWindow) -> bool:
    return window.editor is not None


def has_nodes(editor: Editor) -> bool:
    return bool(editor.document.shown.nodes)


def nodes_selected(editor: Editor) -> bool:
    return bool(editor.selection.nodes)


def things_selected(editor: Editor) -> bool:
    return bool(editor.selection.nodes or editor.selection.notes)


def one_selected(editor: Editor) -> bool:
    return editor.selection.only_node is not None


def learner_selected(editor: Editor) -> bool:
    return is_learner(editor.scene.diagram.classes.get(editor.selection.only_node or ""))


def tune(editor: Editor) -> None:
    from kernelflow_gui.window.tune_dialog import ask_and_tune

    ask_and_tune(editor)


def models_selected(editor: Editor) -> bool:
    return bool(comparable(editor.scene.diagram, editor.selection.nodes))


def compare(editor: Editor) -> None:
    from kernelflow_gui.window.compare_dialog import ask_and_compare

    ask_and_compare(editor)


def component_selected(editor: Editor) -> bool:
    return editor.components.selected is not None


def iteration(title: str, step: int, keys: str) -> Action:
    return editing(
        title,
        lambda e: e.scene.loops.step(e.scene.loops.steppable(e.selection.nodes), step),
        keys,
        when=lambda e: e.scene.loops.steppable(e.selection.nodes),
        on_canvas=True,
    )


def is_running(editor: Editor) -> bool:
    return editor.execution.running


# fmt: off
ACTIONS: dict[str, Action] = {
    "new": Action("&New", opening.new, "Ctrl+N", "plus"),
    "open": Action("&Open…", opening.browse, "Ctrl+O"),
    "start_page": Action(
        "Start Page and E&xamples", lambda w: w.show_editor(None), icon="home-outline"),
    "save": on_file("&Save", saving.save, "Ctrl+S"),
    "save_as": on_file("Save &As…", saving.save_as, "Ctrl+Shift+S"),
    "export_svg": on_file("Export as S&VG…", lambda w, e: saving.export(w, e, "svg")),
    "export_png": on_file("Export as &PNG…", lambda w, e: saving.export(w, e, "png")),
    "report": on_file("Write Repor&t…", saving.report, "Ctrl+R"),
    "close": on_file("&Close", saving.close, "Ctrl+W"),
    "quit": Action("&Quit", lambda w: w.close(), "Ctrl+Q"),

    "undo": editing(
        "&Undo", lambda e: e.document.history.undo(), "Ctrl+Z", "undo",
        lambda e: e.document.history.canUndo()),
    "redo": editing(
        "&Redo", lambda e: e.document.history.redo(), "Ctrl+Shift+Z; Ctrl+Y", "redo",
        lambda e: e.document.history.canRedo()),
    "cut": editing("Cu&t", Editor.cut, "Ctrl+X", when=things_selected, on_canvas=True),
    "copy": editing("&Copy", Editor.copy, "Ctrl+C", when=things_selected, on_canvas=True),
    "paste": editing("&Paste", Editor.paste, "Ctrl+V", on_canvas=True),
    "duplicate": editing(
        "Dup&licate", lambda e: e.commands.duplicate(), "Ctrl+D", when=things_selected),
    "delete": editing(
        "&Delete", lambda e: e.commands.delete(), "Del; Backspace",
        when=lambda e: e.selection, on_canvas=True),
    "select_all": editing("Select &All", Editor.select_all, "Ctrl+A", on_canvas=True),
    "next_node": editing(
        "Select &Next Node", lambda e: e.select_next(1), "Ctrl+Right",
        when=has_nodes, on_canvas=True),
    "previous_node": editing(
        "Select Pre&vious Node", lambda e: e.select_next(-1), "Ctrl+Left",
        when=has_nodes, on_canvas=True),
    "annotate": editing(
        "Add Ann&otation", lambda e: e.view.prompts.annotate(), "Ctrl+T", "note-text-outline"),
    **{f"color_{name}": note_color(name) for name in NOTE_COLORS},
    "arrange": editing("Arrange Auto&matically", Editor.arrange, "Ctrl+L", "auto-fix", has_nodes),
    "snap": Action(
        "Snap to &Grid", lambda w: w.toggle_snap(), checked=lambda w: w.preferences.snap),

    "quick_add": editing(
        "&Add Node…", lambda e: e.view.prompts.quick_add(), "Ctrl+.", "plus-box-outline"),
    "search": Action(
        "&Search the Library", lambda w: w.bench.search_library(), "Ctrl+K", enabled=is_open),
    "configure": Action(
        "&Configure", lambda w: w.bench.configure(), "F6", "tune-variant", is_open),
    "view": Action(
        "&View Outputs", lambda w: w.bench.view_outputs(), "F10", "table-eye", is_open),
    "rename": editing(
        "&Rename", lambda e: e.view.prompts.rename(), "F2",
        when=lambda e: one_selected(e) or e.selection.notes),
    "change_id": editing(
        "Change &Id", lambda e: e.view.prompts.change_id(), "Shift+F2", when=one_selected),
    "tune": editing("&Tune…", tune, "Ctrl+U", when=learner_selected),
    "compare": editing("Co&mpare…", compare, "Ctrl+E", when=models_selected),

    "collapse": editing(
        "Co&llapse into Component", lambda e: e.components.collapse(), "Ctrl+G",
        when=nodes_selected),
    "expand": editing(
        "E&xpand Component", lambda e: e.components.expand(), "Ctrl+Shift+G",
        when=component_selected),
    "enter": editing(
        "&Open Component", lambda e: e.components.open(), "Ctrl+Down",
        when=component_selected, on_canvas=True),
    "leave": editing(
        "L&eave Component", lambda e: e.components.leave(), "Ctrl+Up",
        when=lambda e: e.document.scope, on_canvas=True),
    "save_component": editing(
        "Save Com&ponent As…", lambda e: e.components.save(), when=component_selected),
    "add_component": editing("Add Component from &File…", lambda e: e.components.browse()),

    "execute": editing(
        "&Execute", lambda e: e.execution.execute(e.selected_ids), "F7", "play-outline",
        nodes_selected),
    "reset": editing(
        "&Reset", lambda e: e.execution.reset(e.selected_ids), "F8", "restore", nodes_selected),
    "cancel": editing(
        "&Cancel", lambda e: e.execution.cancel(e.selected_ids or e.node_ids), "F9",
        "stop-circle-outline", is_running),
    "execute_all": editing(
        "Execute &All", lambda e: e.execution.execute(e.node_ids), "Shift+F7", "play", has_nodes),
    "reset_all": editing(
        "Re&set All", lambda e: e.execution.reset(e.node_ids), "Shift+F8", "restore", has_nodes),
    "cancel_all": editing(
        "Ca&ncel All", lambda e: e.execution.cancel(e.node_ids), "Shift+F9", "stop", is_running),
    "live": Action(
        "&Live Mode", lambda w: present(w.editor).execution.toggle_live(), "Ctrl+F7",
        "lightning-bolt-outline", is_open, lambda w: w.editor and w.editor.execution.live),
    "next_iteration": iteration("Show Ne&xt Iteration", 1, "]"),
    "previous_iteration": iteration("Show &Previous Iteration", -1, "["),
    "clear_cache": Action("Clear Stored Res&ults…", lambda w: w.clear_cache()),

    "zoom_in": editing("Zoom &In", lambda e: e.view.zoom_by(ZOOM_STEP), "Ctrl++; Ctrl+=", "plus"),
    "zoom_out": editing("Zoom &Out", lambda e: e.view.zoom_by(1 / ZOOM_STEP), "Ctrl+-", "minus"),
    "actual_size": editing("&Actual Size", lambda e: e.view.zoom_by(1 / e.view.zoom), "Ctrl+0"),
    "fit": editing("&Fit to Window", lambda e: e.view.fit(), "Ctrl+2", "fit-to-screen-outline"),
    "library": panel("Node &Library", "library", "Ctrl+B"),
    "outputs": panel("Out&puts", "outputs", "Ctrl+J"),
    "settings": panel("&Settings", "settings", "Ctrl+I"),
    "next_tab": Action("&Next Tab", lambda w: w.step_tab(1), "Ctrl+PgDown; Ctrl+Tab"),
    "previous_tab": Action("P&revious Tab", lambda w: w.step_tab(-1), "Ctrl+PgUp; Ctrl+Shift+Tab"),
    "theme_system": theme("As the &System", "system"),
    "theme_light": theme("&Light", "light"),
    "theme_dark": theme("&Dark", "dark"),
    "about": Action("&About Kernelflow", dialogs.about),
}
# fmt: on

# In these lists, "-" is a separator, and a name with a capital letter is one of the submenus.
SUBMENUS = {
    "Recent": ("Open &Recent", ""),
    "Color": ("Annotation Colour", " ".join(f"color_{name}" for name in NOTE_COLORS)),
    "Theme": ("&Theme", "theme_system theme_light theme_dark"),
}
MENUS = {
    "&File": "new open Recent start_page - save save_as - export_svg export_png report"
    " - close quit",
    "&Edit": "undo redo - cut copy paste duplicate delete - select_all next_node previous_node"
    " - annotate Color - arrange snap",
    "&Node": "quick_add search - configure view tune compare - rename change_id"
    " - collapse expand enter leave save_component add_component",
    "&Run": "execute reset cancel - execute_all reset_all cancel_all - live"
    " - next_iteration previous_iteration - clear_cache",
    "&View": "zoom_in zoom_out actual_size fit - library outputs settings - next_tab previous_tab"
    " - Theme",
    "&Help": "about",
}
NODE_MENU = (
    "enter configure tune compare execute cancel reset view - quick_add rename change_id"
    " - collapse expand save_component - cut copy duplicate delete"
)
# A context menu leaves these out where they do not apply.
SPECIAL = ("enter", "tune", "compare", "expand", "save_component", "leave")
LINK_MENU = "quick_add delete"
NOTE_MENU = "rename Color - cut copy duplicate delete"
CANVAS_MENU = (
    "leave quick_add add_component annotate paste - execute_all reset_all - select_all arrange fit"
)
