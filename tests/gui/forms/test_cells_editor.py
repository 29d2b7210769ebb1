from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

from tests.gui.user import LEFT


def test_a_table_is_typed_pasted_and_trimmed_in_a_grid(user):
    def click(row, column):
        user.settle()
        at = sheet.visualRect(sheet.cells.index(row, column)).center()
        QTest.mouseClick(sheet.viewport(), LEFT, pos=at)

    def rows():
        return user.workflow.nodes["table_creator"].settings["rows"]

    user.click_button("New workflow")
    user.enter("table creator", after="Ctrl+.")
    user.settle()
    user.type_in(user.setting("columns").input, "x, y")
    sheet = user.setting("rows").sheet
    click(0, 0)
    for key in ("1", ".", "5", "Tab", "a", "Tab", "2", "Return"):
        user.press(key)
    assert rows() == [[1.5, "a"], [2, None]]

    QApplication.clipboard().setText("3\t007\r\n4\t${x}\r\n")
    click(2, 0)
    user.press("Ctrl+V")
    click(1, 0)
    user.press("Shift+Right")
    user.press("Del")
    assert rows() == [[1.5, "a"], [3, "007"], [4, "$${x}"]]

    user.type_in(user.setting("columns").input, "[x, y, z]")
    user.settle()
    user.click_button("Fit the Rows to the Columns")
    click(0, 2)
    user.press("9")
    user.execute_all()  # It takes in the half-typed cell.
    table = user.editor.execution.product("table_creator").outputs["table"]
    assert list(table.column("y")) == ["a", "007", "${x}"]
    assert table.column("z").iloc[0] == 9
