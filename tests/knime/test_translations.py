"""Each KNIME node in each of its layouts does what its settings say."""

import numpy as np
import pandas as pd
import pytest

from kernelflow_nodes.knime.translations import TRANSLATIONS
from tests.knime.building import (
    CELL,
    Flow,
    by_name,
    chooser,
    csv_settings,
    learn_and_predict,
    reading,
    spec,
)
from tests.support import ROOT, data

ROWS = pd.DataFrame({"n": [4, 1, 3, 2], "x": [0.5, np.nan, 2.0, 3.5], "t": ["a", "B", "a", None]})
SEMICOLONS = "title\nid;n;code;t\n#note\nr1;1,5;07; a\nr2;2,5;08;NA\nr3;3,5;09;c\n"


def file_columns(*columns):
    listed = {
        place: {
            "external_spec": {"name": old},
            "name": new or old,
            "keep": new is not None,
            "position": place,
            "production_path": {"_converter": f"{CELL}{cell}${cell}Factory.create(String)"},
        }
        for place, (old, new, cell) in enumerate(columns)
    }
    return {"table_spec_config_Internals": {"table_transformation": {"columns": listed}}}


COLUMNS = [("n", "${v}", "DoubleCell"), ("code", None, "IntCell"), ("t", "t", "StringCell")]
CSV_LAYOUTS = {
    "CSVTableReaderNodeFactory": {
        **csv_settings("a.csv", column_delimiter=";", has_row_id=True, comment_char="#"),
        "advanced_settings": {"decimal_separator": ",", "thousands_separator": "\0"},
        "limit_rows": {
            **{"skip_lines": True, "number_of_lines_to_skip": 1, "limit_data_rows": True},
            **{"max_rows": 2, "skip_data_rows": False, "number_of_rows_to_skip": 1},
        },
        **file_columns(*COLUMNS),
    },
    "CSVTableReaderNodeFactory2": {
        "csvReaderParameters": {
            "multiFileSelectionParams": {"source": chooser("a.csv")},
            "csvFormatParams": {
                "columnDelimiter": ";",
                "decimalSeparator": ",",
                "commentLineCharacter": "#",
            },
            "firstColumnContainsRowIdsParams": {"firstColumnContainsRowIds": True},
            "skipFirstLinesParams": {"skipFirstLines": 1},
            "maxNumberOfRowsParams": {
                "maximumNumberOfRows_is_present": True,
                "maximumNumberOfRows": 2,
            },
        },
        "transformationParameters": {
            "columnTransformation": [
                {
                    "columnName": old,
                    "columnRename": new,
                    "includeInOutput": bool(new),
                    "productionPath": cell,
                }
                for old, new, cell in COLUMNS
            ]
        },
    },
    "FileReaderNodeFactory": {
        "DataURL": "knime://knime.workflow/../a.csv",
        "Delimiters": {"Delim0": {"pattern": "\n"}, "Delim1": {"pattern": ";"}},
        "Comments": {"Comment0": {"left": "#"}},
        **{"hasColHdr": True, "hasRowHdr": True, "DecimalSeparator": ","},
        **{"SkipFirstLines": 1, "MaxNumOfRows": 2},
        "ColumnProperties": {
            place: {
                "ColumnName": new or old,
                "ColumnClass": {"cell_class": CELL + cell},
                "SkipThisColumn": not new,
            }
            for place, (old, new, cell) in enumerate(COLUMNS)
        },
    },
}


@pytest.mark.parametrize("factory", CSV_LAYOUTS)
def test_readers_skip_trim_rename_and_drop(tmp_path, factory):
    (tmp_path / "a.csv").write_text(SEMICOLONS)
    flow = Flow()
    read = flow.add(factory, CSV_LAYOUTS[factory])
    assert flow.imported(tmp_path).table(read).to_dict("list") == {
        "${v}": [1.5, 2.5],
        "t": ["a", "NA"],
    }


def test_the_old_csv_reader_names_columns_in_its_own_way(tmp_path):
    (tmp_path / "a b.csv").write_text("1,?\n2,3\n")
    flow = Flow()
    settings = {"url": "file:/C:/a%20b.csv", "colDelimiter": ",", "hasColHeader": False}
    read = flow.add("CSVReaderNodeFactory", settings | {"hasRowHeader": False})
    assert flow.imported(tmp_path).table(read).to_dict("list") == {
        "Col0": [1, 2],
        "Col1": [None, 3],
    }


@pytest.mark.parametrize("is_old", [False, True])
def test_excel_readers_take_the_sheet_and_drop_the_row_ids(tmp_path, is_old):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        ROWS[["t"]].to_excel(book, sheet_name="Other")
        ROWS[["n", "x"]].to_excel(book, sheet_name="Rows")
    flow = Flow()
    if is_old:
        settings = {
            "XLS_LOCATION": "/a.xlsx",
            "SHEET_NAME": "Rows",
            "XLS_DataTableSpec": spec(ROWS[["n", "x"]]),
        }
        headers = {"HAS_COL_HDRS": True, "COL_HDR_ROW": 1, "HAS_ROW_HDRS": True, "ROW_HDR_COL": "A"}
        read = flow.add("XLSReaderNodeFactory", settings | headers)
    else:
        settings = {
            "file_selection": chooser("/a.xlsx"),
            "sheet_selection": "INDEX",
            "sheet_index": 1,
        }
        headers = {"table_contains_column_names": True, "row_id": "COLUMN"}
        read = flow.add("ExcelTableReaderNodeFactory", {"settings": settings | headers})
    pd.testing.assert_frame_equal(flow.imported(tmp_path).table(read), ROWS[["n", "x"]])


def handler(name, **settings):
    return {"factoryID": f"org.knime.{name}MissingCellHandlerFactory", "settings": settings}


def bound(value):
    return {"datacell": CELL + "IntCell", CELL + "IntCell": {"IntCell": value}}


def old_filter(kind, **settings):
    return {"rowFilter": {"RowFilter_TypeID": f"{kind}_RowFilter", "include": True, **settings}}


def criterion(column, operator, value=None):
    return {
        "column": {"selected": column},
        "operator": operator,
        "predicateValues": {"values": [{"value": value}]},
    }


MANUAL = {"manuallySelected": ["n"], "manuallyDeselected": [], "includeUnknownColumns": False}
PATTERN = {"pattern": "[NT]", "type": "Regex", "caseSensitive": False}
TEXT_TEST = {"Pattern": "b", "CaseSensitive": False, "hasWildCards": False, "isRegExpr": False}
FILTER = "DataColumnSpecFilterNodeFactory"
# The factory, its settings, and either the columns that come out or some columns' cells.
CASES = [
    (FILTER, {"column-filter": by_name(["n"], ["t", "gone"])}, ["n", "x"]),
    (FILTER, {"column-filter": by_name(["t", "n"], [], "EnforceInclusion")}, ["n", "t"]),
    (
        FILTER,
        {"column-filter": {"filter-type": "name_pattern", "name_pattern": PATTERN}},
        ["n", "t"],
    ),
    (
        FILTER,
        {"column-filter": {"mode": "TYPE", "typeFilter": {"selectedTypes": ["a.IntValue"]}}},
        ["n"],
    ),
    (FILTER, {"column-filter": {"mode": "MANUAL", "manualFilter": MANUAL}}, ["n"]),
    (
        "ColumnRenamerNodeFactory",
        {"renamings": [{"oldName": "n", "newName": "m"}]},
        ["m", "x", "t"],
    ),
    (
        "RenameNodeFactory",
        {"all_columns": [{"old_column_name": "t", "new_column_name": "u"}]},
        ["n", "x", "u"],
    ),
    ("NumberToString2NodeFactory", {"include": by_name(["n"], ["x"])}, {"n": ["4", "1", "3", "2"]}),
    ("StringToNumber2NodeFactory", {"include": by_name(["t"])}, {"t": [None] * 4}),
    (
        "JEPNodeFactory",
        {"expression": "log(10^$n$) + ($n$ > 2)", "replaced_column": "y", "append_column": True},
        {"y": [5, 1, 4, 2]},
    ),
    (
        "Normalizer3NodeFactory",
        {
            "mode": "MINMAX",
            "new-max": 3.0,
            "dataColumnFilterConfig": {"mode": "MANUAL", "manualFilter": MANUAL},
        },
        {"n": [3, 0, 2, 1], "x": [0.5, None, 2, 3.5]},
    ),
    ("Normalizer2NodeFactory", {"mode": 3, "columns": ["n"]}, {"n": [0.4, 0.1, 0.1 * 3, 0.2]}),
    (
        "MissingValueHandlerNodeFactory",
        {
            "dataTypeSettings": {
                CELL + "IntCell": handler("Max"),
                CELL + "DoubleCell": handler("DoubleMean"),
            },
            "columnSettings": {
                "0": {
                    "colNames": ["t"],
                    "settings": handler("FixedStringValue", fixStringValue="?"),
                }
            },
        },
        {"x": [0.5, 2, 2, 3.5], "t": ["a", "B", "a", "?"]},
    ),
    ("One2ManyCol2NodeFactory", {"columns2Btransformed": by_name(["t"])}, {"a": [1, 0, 1, 0]}),
    (
        "RowFilterNodeFactory",
        old_filter("MissingVal", ColumnName="x", include=False),
        {"n": [4, 3, 2]},
    ),
    (
        "RowFilterNodeFactory",
        old_filter("RangeVal", ColumnName="n", lowerBound=bound(3)),
        {"n": [4, 3]},
    ),
    ("RowFilterNodeFactory", old_filter("StringComp", ColumnName="t", **TEXT_TEST), {"n": [1]}),
    (
        "RowFilterNodeFactory",
        old_filter("RowNumber", RowRangeStart=1, RowRangeEnd=2, RowRangeInclude=True),
        {"n": [1, 3]},
    ),
    (
        "RowSplitterNodeFactory",
        {
            "predicates": [criterion("t", "EQ", "B"), criterion("x", "GT", 3.0)],
            **{"matchCriteria": "OR", "outputMode": "NON_MATCHING"},
        },
        {"n": [4, 3]},
    ),
    ("SorterNodeFactory", {"incllist": ["x"], "sortOrder": [True]}, {"n": [1, 4, 3, 2]}),
    (
        "SorterNodeFactory",
        {"sortingCriteria": [{"columnV2": {"regularChoice": "x"}, "sortingOrder": "DESCENDING"}]},
        {"n": [2, 3, 4, 1]},
    ),
    (
        "GroupByNodeFactory",
        {
            "grouByColumns": {"InclList": ["t"]},
            "columnNamePolicy": "Aggregation method (column name)",
            "aggregationColumn": {
                "columnNames": ["n", "x"],
                "aggregationMethods": ["Sum_V2.5.2", "Count"],
                "inclMissingVals": [False, True],
            },
        },
        {"Sum(n)": [1, 7, 2], "Count(x)": [1, 2, 1]},
    ),
    ("PartitionNodeFactory", {"partitioningMode": "RELATIVE", "mode": "FIRST_ROWS"}, {"n": [4, 1]}),
    (
        "SamplingNodeFactory",
        {"method": "Absolute", "count": 3, "samplingMethod": "First"},
        {"n": [4, 1, 3]},
    ),
    ("ShapeManagerNodeFactory", {}, ["n", "x", "t"]),
]


def cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def typed_reading(folder):
    ROWS.to_csv(folder / "iris.csv", index=False)
    flow = Flow()
    types = file_columns(("n", "n", "IntCell"), ("x", "x", "DoubleCell"), ("t", "t", "StringCell"))
    return flow, flow.add("CSVTableReaderNodeFactory", csv_settings() | types)


@pytest.mark.parametrize(
    ("factory", "settings", "expected"), CASES, ids=[case[0] for case in CASES]
)
def test_a_data_node(tmp_path, factory, settings, expected):
    flow, read = typed_reading(tmp_path)
    node = flow.add(factory, settings, read)
    table = flow.imported(tmp_path).table(node)
    assert (list(table) if isinstance(expected, list) else cells(table[list(expected)])) == expected


@pytest.mark.parametrize(
    ("factory", "settings", "reason"),
    [
        ("JEPNodeFactory", {"expression": "round($x$)"}, "'round'"),
        ("RowFilterNodeFactory", old_filter("RowID"), "row ids"),
        (
            "MissingValueHandlerNodeFactory",
            {"dataTypeSettings": {CELL + "IntCell": handler("Next")}},
            "'Next'",
        ),
        ("CSVWriter2NodeFactory", {"settings": {"write_row_header": True}}, "write_row_header"),
        ("EqualSizeSamplingNodeFactory", {"samplingMethod": "Approximate"}, "Approximate"),
    ],
)
def test_a_setting_that_we_lack_is_not_guessed(tmp_path, factory, settings, reason):
    flow, read = typed_reading(tmp_path)
    node = flow.add(factory, settings, read)
    assert reason in flow.imported(tmp_path).entry(node).settings["reason"]


@pytest.mark.parametrize("factory", [name for name in TRANSLATIONS if "Manager" not in name][::4])
def test_settings_in_an_unknown_layout_never_stop_the_import(tmp_path, factory):
    flow, read = typed_reading(tmp_path)
    flow.add(
        factory,
        {"settings": 3, "mode": {"a": []}, "predicates": ["x"], "columnProperties": {"0": 1}},
        read,
        read,
    )
    assert flow.imported(tmp_path)[read].state == "executed"


OLD_JOIN = {
    **{"joinMode": "LeftOuterJoin", "duplicateHandling": "AppendSuffixAutomatic"},
    **{"leftIncludeAll": True, "rightIncludeAll": False, "rightIncludeCols": ["n", "x"]},
    **{"rmLeftJoinCols": False, "rmRightJoinCols": True},
}
NEW_JOIN = {
    **{"includeLeftUnmatchedInOutput": True, "includeRightUnmatchedInOutput": False},
    **{
        "leftColumnSelectionConfig": by_name(),
        "rightColumnSelectionConfig": by_name([], ["n", "t"]),
    },
}
ON_N = {"leftTableJoinPredicate": ["n"], "rightTableJoinPredicate": ["n"]}
ON_IDS = {"matchingCriteria": [{"leftTableColumn": "<row-keys>", "rightTableColumn": "<row-keys>"}]}


@pytest.mark.parametrize(
    ("factory", "settings"),
    [
        ("Joiner2NodeFactory", OLD_JOIN | ON_N),
        ("Joiner3NodeFactory", NEW_JOIN | ON_N),
        ("Joiner3NodeFactory", NEW_JOIN | ON_IDS),
    ],
)
def test_joiners(tmp_path, factory, settings):
    flow, read = typed_reading(tmp_path)
    some = flow.add(
        "RowFilterNodeFactory", old_filter("RangeVal", ColumnName="n", lowerBound=bound(3)), read
    )
    node = flow.add(factory, settings, read, some)
    assert cells(flow.imported(tmp_path).table(node)) == cells(ROWS) | {
        "x (#1)": [0.5, None, 2, None]
    }


def test_one_to_many_tells_shared_categories_apart_as_knime_does(tmp_path):
    flow, read = reading(tmp_path, pd.DataFrame({"a": ["N", "Y"], "b": ["Y", "Z"]}))
    settings = {"columns2Btransformed": by_name(), "removeSources": True}
    node = flow.add("One2ManyCol2NodeFactory", settings, read)
    assert list(flow.imported(tmp_path).table(node)) == ["N_a", "Y_a", "Y_b", "Z_b"]


def test_row_ids_that_we_do_not_keep_are_not_joined_by_position(tmp_path):
    flow = Flow()
    readers = [flow.add("CSVTableReaderNodeFactory", csv_settings()) for _ in range(2)]
    for reader, ids in zip(readers, ("abcd", "dcba"), strict=True):
        flow.store(reader, ROWS.set_axis(list(ids)))
    node = flow.add("Joiner3NodeFactory", NEW_JOIN | ON_IDS, *readers)
    assert "row ids" in flow.imported(tmp_path).entry(node).settings["reason"]


def test_concatenate_takes_any_number_of_tables(tmp_path):
    flow, read = typed_reading(tmp_path)
    typed = {
        "columnProperties": {
            "0": {"ColumnName": "n", "ColumnClass": {"cell_class": CELL + "IntCell"}}
        },
        **{"rowIndices": [0], "columnIndices": [0], "values": ["9"]},
    }
    created = flow.add("TableCreator2NodeFactory", typed)
    node = flow.add(
        "AppendedRowsNodeFactory", {"intersection_of_columns": True}, read, created, read
    )
    assert cells(flow.imported(tmp_path).table(node)) == {"n": [4, 1, 3, 2, 9, 4, 1, 3, 2]}


def test_a_normalizers_model_is_applied_and_undone_and_numbers_are_scored(tmp_path):
    flow, read = typed_reading(tmp_path)
    fit = flow.add(
        "Normalizer3NodeFactory", {"mode": "Z_SCORE", "data-column-filter": by_name()}, read
    )
    applied = flow.add("NormalizerApplyNodeFactory", {}, (fit, 2), read)
    undone = flow.add("NormalizerDeNodeFactory", {}, (fit, 2), applied)
    columns = {"reference": {"columnName": "n"}, "predicted": {"columnName": "x"}}
    scorer = flow.add("NumericScorer2NodeFactory", columns, undone)
    flow.store(scorer, pd.DataFrame({"x": [0.25, 2.0]}, ["R^2", "mean absolute error"]))
    done = flow.imported(tmp_path)
    np.testing.assert_allclose(done.table(applied).n, (ROWS.n - 2.5) / ROWS.n.std())
    figures = done[scorer].metrics
    assert (figures["mae"], figures["knime_mae"], figures["knime_r2"]) == pytest.approx(
        (2, 2, 0.25)
    )


def test_probabilities_keep_their_names_for_the_roc_curve_and_plots_are_drawn(tmp_path):
    flow, read = reading(tmp_path, data("iris"))
    kernel = {"kernel_type": "RBF", "kernel_param_sigma": 2.0, "classcol": "species"}
    learn = flow.add("SVMLearnerNodeFactory2", kernel, read)
    extras = {"add probabilities": True, "class probability suffix": "_SV"}
    predict = flow.add("SVMPredictorNodeFactory", extras, learn, read)
    scores = by_name(["P (species=setosa)_SV"], enforce="EnforceInclusion")
    view = {
        "targetColumn": {"selected": "species"},
        "positiveClassValue": "setosa",
        "predictionColumns": scores,
    }
    roc = flow.add("ROCCurveNodeFactory", {}, predict, view=view)
    plot = flow.add("ScatterPlotNodeFactory", {"xCol": "petal_width", "yCol": "sepal_width"}, read)
    done = flow.imported(tmp_path)
    assert done[roc].metrics["auc"] == 1
    assert done.entry(learn).settings["kernel"] == {"type": "rbf", "sigma": 2}
    assert (done.entry(plot).settings["x"], done[plot].state) == ("petal_width", "executed")


def test_writers_write_inside_the_folder(tmp_path):
    flow, read = reading(tmp_path, data("iris"))
    outside = tmp_path / "outside.csv"
    learner = learn_and_predict(flow, read, read) - 1
    flow.add("CSVWriterNodeFactory", {"filename": str(outside), "separator": ";"}, read)
    up = chooser("../../outside.csv", "RELATIVE", "knime.workflow")
    flow.add("CSVWriter2NodeFactory", {"settings": {"file_chooser_settings": up}}, read)
    flow.add("ExcelTableWriterNodeFactory", {"file_selection": chooser("D:\\${x}.xls")}, read)
    flow.add("PMMLWriterNodeFactory2", {"filechooser": chooser("/models/..")}, learner)
    done = flow.imported(tmp_path)
    written = sorted(path.name for path in (done.folder / "output").iterdir())
    assert written == ["__x_.xlsx", "file", "outside.csv", "outside_2.csv"]
    assert not outside.exists()


def test_the_pmml_reader_finds_its_file(tmp_path):
    (tmp_path / "m.pmml").write_bytes((ROOT / "tests/nodes/exchange/line.pmml").read_bytes())
    flow, read = reading(tmp_path, pd.DataFrame({"x1": [0.5], "x2": [1.0]}))
    model = flow.add("PMMLReaderNodeFactory3", {"filechooser": chooser("C:\\m.pmml")})
    predict = flow.add("PMMLPredictorNodeFactory3", {}, model, read)
    assert list(flow.imported(tmp_path).table(predict)["Prediction (y)"]) == [10 * (0.25 - 3) + 1]


@pytest.mark.parametrize("is_old", [False, True])
def test_the_line_plot_draws_the_chosen_columns_in_order(tmp_path, is_old):
    flow, read = reading(tmp_path, ROWS.assign(z=1.5))
    lines = by_name(["x"], ["n", "z"], "EnforceInclusion")
    view = {"xAxisColumn": {"selected": "n"}, "yAxisColumns": lines}
    model, config = ({"xCol": "n", "yCols": lines}, {}) if is_old else ({}, {"view": view})
    node = flow.add("LinePlotNodeFactory", model, read, **config)
    done = flow.imported(tmp_path)
    assert done.entry(node).settings == {"x": "n", "y": ["x"]}
    assert cells(done.table(node)[["n", "x"]]) == {"n": [1, 2, 3, 4], "x": [None, 3.5, 2, 0.5]}


def test_the_histogram_counts_the_chosen_column_in_knimes_bins(tmp_path):
    flow, read = reading(tmp_path, iris := data("iris"))
    view = {"dimension": "petal_width", "nBins": 4}
    node = flow.add("HistogramNodeFactory", {}, read, view=view)
    counts = flow.imported(tmp_path).table(node).iloc[:, 2:].sum(axis=1)
    assert list(counts) == list(np.histogram(iris.petal_width, 4)[0])


def test_statistics_are_computed_unless_knimes_own_table_is_in_use(tmp_path):
    flow, read = typed_reading(tmp_path)
    shown, used = (flow.add("ExtendedStatisticsNodeFactory", {}, read) for _ in range(2))
    flow.add("CacheNodeFactory", {}, used)
    done = flow.imported(tmp_path)
    assert list(done.table(shown)["Mean"][:2]) == [2.5, 2]
    assert "lacks its output 1" in done[used].error


def test_parquet_is_read_with_its_changes_and_written(tmp_path):
    ROWS.to_parquet(tmp_path / "a.parquet")
    flow = Flow()
    changes = file_columns(("n", "m", "IntCell"), ("x", "x", "DoubleCell"), ("t", None, "Cell"))
    settings = {"settings": {"file_selection": chooser("/a.parquet")}, **changes}
    read = flow.add("ParquetTableReaderNodeFactory", settings)
    flow.add("ParquetWriter2NodeFactory", {"settings": {"file": chooser("/b.parquet")}}, read)
    written = pd.read_parquet(flow.imported(tmp_path).folder / "output" / "b.parquet")
    pd.testing.assert_frame_equal(written, ROWS[["n", "x"]].rename(columns={"n": "m"}))
