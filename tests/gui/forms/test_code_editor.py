"""The editors of several lines, of some words, and of a list of numbers."""

from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QLineEdit

from tests.gui.user import LEFT, tick

WORKFLOW = """\
format: 1
nodes:
  read: {type: csv_reader, settings: {path: data/iris.csv}}
  rules:
    type: rule_engine
    inputs: {table: read}
  parts: {type: date_parts, inputs: {table: read}}
  lag: {type: lag, inputs: {table: read}, settings: {columns: [species]}}
"""


def test_rules_are_typed_line_by_line_and_saved_as_a_block(user):
    def rules():
        return user.workflow.nodes["rules"].settings.get("rules")

    user.open_text(WORKFLOW)
    user.select("rules")
    field = user.setting("rules").input
    QTest.mouseClick(field.viewport(), LEFT)
    user.enter("// By size")
    user.enter('  $petal_length$ < 2 => "small"')
    QTest.keyClicks(field, 'TRUE => "large"')
    assert rules() is None
    user.press("Ctrl+Return")
    user.settle()
    typed = '// By size\n  $petal_length$ < 2 => "small"\n  TRUE => "large"'
    assert rules() == typed
    assert '\n        // By size\n          $petal_length$ < 2 => "small"\n' in user.text
    assert field.hasFocus()
    assert field.textCursor().atEnd()

    # These keys edit the text, though on the canvas they would delete the node.
    for key in ("Backspace", "Left", "Delete"):
        user.press(key)
    user.select("read")
    assert rules() == typed[:-2]
    user.press("Ctrl+Z")
    assert rules() == typed
    user.execute_all()
    user.select("rules")
    assert user.setting("rules").input.toPlainText() == typed


def test_words_are_ticked_and_numbers_listed(user):
    user.open_text(WORKFLOW)
    user.select("parts")
    for word in ("year", "hour"):
        tick(user.setting("parts").boxes[word])
        user.settle()
    assert list(user.workflow.nodes["parts"].settings["parts"]) == [
        "month",
        "day",
        "weekday",
        "hour",
    ]
    user.select("lag")
    user.type_in(user.setting("lags").findChild(QLineEdit), "1, 2,7")
    assert "lags: [1, 2, 7]" in user.text
