import numpy as np
import pandas as pd
import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

from kernelflow.caching.cache import Cache
from kernelflow.errors import NodeError
from kernelflow.planning.planner import make_plan
from kernelflow.running.runner import run_plan
from kernelflow.tables.table import Table
from kernelflow.workflow.examples import examples_folder
from kernelflow.workflow_file import read_workflow
from kernelflow_gui.inspectors.panel import OutputsPanel
from kernelflow_gui.inspectors.tables.copying import tab_separated
from kernelflow_gui.inspectors.tables.query import RowQuery
from kernelflow_gui.inspectors.tables.statistics import table_statistics

LEFT = Qt.MouseButton.LeftButton
ODD = Table(pd.DataFrame({"P (y=a)": [0.1, None, 3.0], "name": ["=1+1", "Ann\tB", None]}))


@pytest.fixture
def show(qtbot):
    plan, cache = make_plan(read_workflow(examples_folder() / "iris_svm.yaml")), Cache()
    results = run_plan(plan, cache=cache)
    panel = OutputsPanel()
    qtbot.addWidget(panel)
    panel.show()

    def show(node_id, executed=True):
        step = plan.steps[node_id]
        inputs = {port: results[node].outputs[out] for port, (node, out) in step.inputs.items()}
        panel.show_node(step, cache.get(step.key) if executed else None, inputs, "Not run.")
        QApplication.processEvents()
        return panel

    return show


def test_a_table_is_filtered_sorted_and_copied(show, qtbot):
    browser = show("read").page.browser
    QTest.keyClicks(browser.filter, "setosa and sepal_length > 5.6")
    qtbot.waitUntil(lambda: browser.extent.text() == "3 of 150 rows")
    QTest.mouseClick(browser.grid.top.viewport(), LEFT, pos=QPoint(40, 10))
    qtbot.waitUntil(lambda: list(browser.grid.cells.positions) == [15, 18, 14])
    QTest.keyClick(browser.grid, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(lambda: QApplication.clipboard().text().endswith("5.8\t4\t1.2\t0.2\tsetosa"))


def test_a_click_in_the_confusion_matrix_lists_the_rows(show, qtbot):
    view = show("score").page
    cell = view.grid.visualRect(view.grid.matrix.index(1, 2))
    QTest.mouseClick(view.grid.viewport(), LEFT, pos=cell.center())
    qtbot.waitUntil(lambda: list(view.browser.grid.cells.table.row_ids) == [70, 77])
    assert view.grid.matrix.index(1, 3).data() == f"{13 / 15:.1%}"


def test_a_model_offers_each_machine(show, qtbot):
    view = show("learn").page
    qtbot.waitUntil(lambda: view.chooser.count() == 4)
    QTest.keyClick(view.chooser, Qt.Key.Key_Down)
    assert "Coefficient" in view.browser.grid.cells.table.schema


def test_without_a_result_the_columns_are_shown_and_a_run_is_offered(show, qtbot):
    panel = show("predict", executed=False)
    assert "Prediction (species)" in panel.page.grid.cells.table.schema
    with qtbot.waitSignal(panel.execute_requested):
        QTest.mouseClick(panel.page.execute_button, LEFT)


def test_vectors_are_shown_briefly_searched_measured_and_copied_in_full(show, qtbot):
    cells = [{"tea": 0.25, "hot": 2, "milk": 0.5, "cup": 1 / 3}, None, {"tea": 1}]
    browser = show("read").page.browser
    browser.show_table(Table(pd.DataFrame({"bag": pd.array(cells, "vector")})), "bags")
    shown = [browser.grid.cells.index(row, 0).data() for row in range(3)]
    assert shown == ["{hot: 2, milk: 0.5, cup: 0.333, +1 more}", "missing", "{tea: 1}"]
    (found,) = table_statistics(browser.grid.cells.table)
    assert found.figures == {"Missing": 1, "Distinct": 2, "Commonest": "tea (2)"}
    QTest.keyClicks(browser.filter, "bag: milk")
    qtbot.waitUntil(lambda: browser.extent.text() == "1 of 3 rows")
    QTest.keyClick(browser.grid, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(
        lambda: '{"cup": 0.3333333333333333, "hot": 2' in QApplication.clipboard().text()
    )
    for query in (RowQuery("bag > 1"), RowQuery(sort_by="bag")):
        with pytest.raises(NodeError, match="'bag' holds vectors"):
            query.positions(browser.grid.cells.table)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("P (y=a) >= 1", [2]),
        ("name = missing", [2]),
        ("=1+1", [0]),
        ("NAME: ann", [1]),
        ("0.1", [0]),
    ],
)
def test_filters(text, rows):
    assert list(RowQuery(text).positions(ODD)) == rows


def test_a_misspelt_column_in_a_filter_is_named():
    with pytest.raises(NodeError, match="Did you mean 'name'"):
        RowQuery("nmae = x").positions(ODD)


def test_copied_text_holds_no_formula_and_keeps_its_cells_apart():
    assert tab_separated(ODD, header=True) == b'P (y=a)\tname\n0.1\t\'=1+1\n\t"Ann\tB"\n3\t'


def test_statistics_agree_with_pandas_and_numpy():
    values = pd.Series(np.random.default_rng(1).normal(size=500))
    (found,) = table_statistics(Table(pd.DataFrame({"x": values})))
    figures = [found.figures[name] for name in ("Mean", "Median", "Deviation")]
    assert figures == pytest.approx([values.mean(), values.median(), values.std()])
    assert list(found.bars.values()) == list(np.histogram(values, 16)[0])
