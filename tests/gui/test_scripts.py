"""Writing, allowing and running scripts in the window."""

from pathlib import Path

import pytest
from PyQt6.QtTest import QTest

from kernelflow_gui import application, permissions
from kernelflow_gui.document.status import Light
from kernelflow_gui.forms.editors.code import CodeInput
from kernelflow_gui.window.permission_dialog import PermissionDialog
from tests.gui.user import LEFT, press
from tests.scripts.scripting import family, node, script, write

THEIRS = "open('runs', 'a').write('x')\nprint('<b>hello</b>')\noutput = table  # \u202e"


def opened(user, code=THEIRS):
    after = node("normalizer", {"table": "own"})
    user.open(path := write(Path.cwd(), own=script(code), after=after))
    return path


def runs():
    return len(Path("runs").read_text()) if Path("runs").exists() else 0


def question(user):
    def shown():
        return [one for one in user.window.findChildren(PermissionDialog) if one.isVisible()]

    user.qtbot.waitUntil(lambda: bool(shown()))
    return shown()[0]


def is_asked_for(user, name="own"):
    user.settle()
    return user.status(name).caption == "Needs your permission"


def editor_of(user, name="own"):
    user.select(name)
    field = user.setting("code").input
    QTest.mouseClick(field.viewport(), LEFT)
    return field


def keys(user, field, *parts):
    """Texts, and in tuples shortcuts."""
    for part in parts:
        if isinstance(part, str):
            QTest.keyClicks(field, part)
        for one in part if isinstance(part, tuple) else ():
            user.press(one)


def prints(user):
    tabs = user.window.bench.outputs.tabs
    QTest.mouseClick(tabs, LEFT, pos=tabs.tabRect(1).center())
    return user.window.bench.outputs.page.toPlainText()


def test_the_question_shows_the_code_and_comes_again_only_after_anothers_edit(user):
    path = opened(user)
    text = path.read_text("utf-8")
    assert is_asked_for(user)
    user.press("Shift+F7")
    dialog = question(user)
    assert dialog.findChild(CodeInput).toPlainText() == THEIRS.replace("\u202e", "\\u202e")
    QTest.keyClicks(dialog, "\r")
    user.activate()
    assert is_asked_for(user)
    assert (user.lights(Light.DONE), runs()) == ({"read"}, 0)

    user.press("Shift+F7")
    press(question(user), "Allow and Execute")
    user.activate()
    user.select("own")
    assert (user.lights(Light.DONE), runs()) == ({"read", "own", "after"}, 1)
    assert prints(user) == "<b>hello</b>\n"
    assert user.text == text

    user.press("Ctrl+W")
    user.open(path)
    user.select("own")
    assert prints(user) == "<b>hello</b>\n"  # From the disk.
    user.press("F8")
    assert not is_asked_for(user)

    opened(user, THEIRS + "1")
    user.qtbot.waitUntil(lambda: is_asked_for(user))
    user.press("Shift+F7")
    dialog = question(user)
    opened_meanwhile = write(Path.cwd(), own=script(THEIRS + "22"))
    user.qtbot.waitUntil(lambda: user.text == opened_meanwhile.read_text("utf-8"))
    press(dialog, "Allow and Execute")
    assert question(user).findChild(CodeInput).toPlainText().endswith("22")
    press(question(user), "Cancel")
    user.settle()
    assert runs() == 1


def test_even_an_allowed_script_never_runs_unasked(user, monkeypatch):
    permissions.allow(Path.cwd(), THEIRS)
    assert not permissions.is_allowed(Path("data"), THEIRS)
    path = write(
        Path.cwd(),
        learn=node("svm_learner", {"table": "read"}),
        own=script(THEIRS, "learn.support_vectors"),
        after=node("normalizer", {"table": "own"}),
    )
    user.open(path)
    user.select("own")
    user.press("Ctrl+F7")
    user.select("learn")
    track = user.setting("overlap_penalty").track
    QTest.mouseClick(track, LEFT)
    user.settle()
    assert "overlap_penalty" in user.text
    assert user.lights(Light.DONE) == {"read", "learn"}
    assert user.lights(Light.READY) == {"own", "after"}

    monkeypatch.setattr(application, "open_window", lambda _: user.window)
    monkeypatch.setattr(application, "qInstallMessageHandler", lambda _: None)
    assert not application.take_screenshot(path, Path("window.png"))
    assert runs() == 0


def test_typed_code_runs_without_a_question_and_its_error_is_marked(user):
    user.open(write(Path.cwd()))
    user.select("read")
    user.enter("python", after="Ctrl+.")
    user.activate()
    assert user.inputs("python_script") == {"table": "read"}
    field = editor_of(user, "python_script")
    keys(user, field, "for n in (1, 0):", ("Return",), "print(n)", ("Return",), "1 / n")
    keys(user, field, ("Return", "Backspace"), "output = table", ("F7",))
    user.settle()
    assert field.toPlainText() == "for n in (1, 0):\n    print(n)\n    1 / n\noutput = table"
    row = user.window.bench.settings.page.form.rows["code"]
    assert row.error.text() == "Line 3: ZeroDivisionError: division by zero."
    assert not row.variable_button.isVisible()
    assert [one.cursor.selectedText().strip() for one in field.extraSelections()] == ["1 / n"]
    assert prints(user).startswith("1\n0\nTraceback")

    QTest.mouseClick(field.viewport(), LEFT)
    keys(user, field, ("Ctrl+End",), " +")
    assert field.extraSelections() == []
    user.press("Escape")
    user.settle()
    assert not field.hasFocus()
    assert field.marked_line == 4
    QTest.mouseClick(field.viewport(), LEFT)
    keys(user, field, ("Ctrl+End",), " 1")
    typed = field.toPlainText()
    Path("elsewhere").mkdir()
    with user.answering(Path("elsewhere", "w.yaml").absolute()):
        user.press("Ctrl+Shift+S")
    assert not is_asked_for(user, "python_script")
    assert permissions.is_allowed(Path("elsewhere"), typed)


@pytest.mark.parametrize(
    ("typed", "is_own"),
    [
        ([("Ctrl+End",), "1"], False),
        ([("Ctrl+A", "Tab", "Shift+Tab", "Ctrl+End"), "1"], False),
        ([("Ctrl+A", "Delete", "Ctrl+Z", "Ctrl+End"), "1"], False),
        ([("Ctrl+A",), "output = table"], True),
    ],
)
def test_anothers_code_is_not_allowed_by_typing_in_it(user, typed, is_own):
    opened(user)
    keys(user, editor_of(user), *typed, ("Ctrl+Return",))
    assert is_asked_for(user) is not is_own
    assert user.workflow.nodes["own"].settings["code"] != THEIRS


def test_prints_show_while_it_runs_and_cancel_ends_it(user):
    with family() as running:
        permissions.allow(Path.cwd(), running.code)
        opened(user, running.code)
        user.select("own")
        user.press("F7")
        user.qtbot.waitUntil(lambda: prints(user) == "under way\n", timeout=60_000)
        running.wait_for_start()
        user.press("F9")
        running.wait_for_end()
    user.settle()
    assert user.status("own").light is Light.READY
    assert prints(user) == "under way\n"


def test_python_is_colored_and_indented(user):
    opened(user, "if x:  # if\n'''\U0001f600\nif''' if '\\'#' else 10")
    field = editor_of(user)

    def colored(line):
        block = field.document().findBlockByNumber(line)
        return [block.text()[one.start :][: one.length] for one in block.layout().formats()]

    assert colored(0) == ["if", "# if"]
    assert colored(2) == ["if'''", "if", "'\\'#'", "else", "10"]
    keys(user, field, ("Ctrl+A",), "def f():", ("Return",), "return 1", ("Return",), "x")
    width = field.width()
    user.click_button("Enlarge")
    user.qtbot.waitUntil(field.hasFocus)
    assert field.width() > 2 * width
    keys(user, field, ("Ctrl+A", "Tab", "Tab", "Shift+Tab"))
    press(field.window(), "Done")
    assert field.window() is user.window
    assert user.workflow.nodes["own"].settings["code"] == "    def f():\n        return 1\n    x"
