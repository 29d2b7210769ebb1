"""Box Plot, Bar Chart and Scatter Matrix, and the pictures of Correlation and the Data Explorer."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from kernelflow.extend import Scene, Table
from kernelflow.registry import node_class
from kernelflow.views.view import draw_view, linked_rows, plot_style
from tests.modelling.studies import ran, warnings_of
from tests.support import data, run_node

PENGUINS = data("penguins")


def drawn(type_name, rows, **settings):
    result = run_node(type_name, settings, table=rows)
    node = node_class(type_name).model_validate(settings)
    (view,) = node.views.values()
    with plot_style():
        result.figure = Figure((6.4, 4.4))
        scene = Scene(node, {"table": Table(rows)}, result.outputs, result.metrics)
        draw_view(view, result.figure, scene)
    result.words = " ".join(text.get_text() for text in result.figure.findobj(Text))
    return result


def pickable(axes):
    """The places of each set of points, with their rows."""
    found = ((dots.get_offsets(), linked_rows(dots)) for dots in axes.collections)
    return [(np.ma.filled(at, np.nan), rows.to_pandas()) for at, rows in found if rows is not None]


@pytest.mark.parametrize(
    ("values", "figures"),
    [
        ([1, 2, 3, 4, 5, 6, 7, 30], [8, 1, 1, 2.5, 4.5, 6.5, 7, 30, 1]),
        # A value on the fence is still inside.
        ([-9, 2, 3, 4, 7, np.nan], [5, -9, 2, 2, 3, 4, 7, 7, 1]),
        ([5], [1, 5, 5, 5, 5, 5, 5, 5, 0]),
    ],
)
def test_a_box_worked_out_by_hand(values, figures):
    boxes = run_node("box_plot", table=pd.DataFrame({"x": values})).boxes
    assert boxes.iloc[0, 2:].tolist() == figures


def test_each_class_has_its_box_and_its_outliers_can_be_picked():
    result = drawn("box_plot", PENGUINS, columns=["flipper_length_mm"], color="species")
    groups = PENGUINS.groupby("species")["flipper_length_mm"]
    assert result.boxes["Median"].tolist() == groups.median().tolist()
    assert result.boxes["Rows"].tolist() == groups.count().tolist()
    ((places, rows),) = pickable(result.figure.axes[0])
    assert places.tolist() == [[172, 0], [210, 0]]
    pd.testing.assert_frame_equal(rows, result.outliers)
    assert "2 cells" in result.words
    assert len(run_node("box_plot", {"by_class": False}, table=PENGUINS).boxes) == 5


def test_thinned_outliers_keep_the_furthest():
    values = np.random.default_rng(0).standard_cauchy(5000)
    result = drawn("box_plot", pd.DataFrame({"x": values}))
    ((places, _),) = pickable(result.figure.axes[0])
    assert len(places) < len(result.outliers)
    assert places[[0, -1], 0].tolist() == [values.min(), values.max()]
    assert "Thinned" in result.words


def test_counts_are_stacked_by_class_with_the_longest_bar_first():
    result = drawn("bar_chart", PENGUINS, category="sex", color="species")
    counts = pd.crosstab(PENGUINS["sex"].fillna("-"), PENGUINS["species"]).loc[
        ["male", "female", "-"]
    ]
    assert result.bars.iloc[:, 1:].values.tolist() == counts.values.tolist()
    ends = [bar.get_x() + bar.get_width() for bar in result.figure.axes[0].patches]
    assert ends == counts.cumsum(axis=1).T.values.ravel().tolist()
    assert "male female missing" in result.words


def test_bars_of_numbers_are_in_their_order():
    settings = {"category": "year", "columns": ["body_mass_g"], "aggregation": "median"}
    bars = run_node("bar_chart", settings, table=PENGUINS).bars
    expected = PENGUINS.groupby("year")["body_mass_g"].median().reset_index()
    assert bars.values.tolist() == expected.values.tolist()


def test_of_too_many_bars_the_longest_are_drawn():
    rows = pd.DataFrame({"name": [f"n{row}" for row in range(100)], "x": [-500, *range(99)]})
    result = drawn("bar_chart", rows, columns=["x"])
    lengths = [bar.get_width() for bar in result.figure.axes[0].patches]
    assert (len(result.bars), lengths[0], lengths[-1]) == (100, 98, -500)
    assert f"the {len(lengths)} largest of 100" in result.words


def test_each_panel_of_a_scatter_matrix_has_its_pair_of_columns():
    names = ["bill_length_mm", "body_mass_g", "year"]
    result = drawn("scatter_matrix", PENGUINS, columns=names, max_points=100)
    panels = [axes for axes in result.figure.axes if pickable(axes)]
    assert len({(axes.get_xlabel(), axes.get_ylabel()) for axes in panels}) == 3
    for axes in panels:
        places, rows = zip(*pickable(axes), strict=True)
        expected = pd.concat(rows)[[axes.get_xlabel(), axes.get_ylabel()]]
        assert len(expected) == len(result.table)
        whole = expected.notna().all(axis=1).to_numpy()
        np.testing.assert_equal(np.vstack(places)[whole], expected[whole].to_numpy())
    assert f"Thinned: {len(result.table)} of 344" in result.words


def test_the_heat_map_keeps_names_and_values_together():
    rows = PENGUINS[["species", "year", "island", "body_mass_g"]]
    result = drawn("correlation", rows)
    axes = result.figure.axes[0]
    names = list(map(axes.yaxis.get_major_formatter(), range(4)))
    assert names == ["year", "body_mass_g", "species", "island"]
    expected = result.matrix.set_index("Column").loc[names, names].to_numpy()
    np.testing.assert_equal(axes.images[0].get_array().filled(np.nan), expected)


@pytest.mark.parametrize("count", [60, 130])
def test_sixty_columns_get_a_tile_each_and_of_more_the_troubled_ones_do(count):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(30, count - 1))).add_prefix("x")
    words = drawn("data_explorer", rows.assign(flat=1)).words
    assert "flat" in words
    assert {f"x{number}" for number in range(59)} <= set(words.split())
    assert ("Drawn:" in words) == (count > 60)


@pytest.mark.parametrize(("most", "warned"), [(100, True), (150, False)])
def test_a_learner_behind_a_plot_is_told_of_the_sample(tmp_path, most, warned):
    nodes = {"plot": ("scatter_plot", "read", {"max_points": most}), "svm": ("svm_learner", "plot")}
    run = ran(tmp_path, nodes, read=data("iris"))
    assert ("of 150 rows that it draws" in warnings_of(run, "svm")) == warned
