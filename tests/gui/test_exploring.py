"""The Data Explorer in the window."""


def test_long_findings_are_only_named_above_the_picture(user, tmp_path):
    (tmp_path / "odd.csv").write_text("a,b,c\n1,x,\n1,x,\n1,X,2\n")
    user.open_text(
        "nodes:\n"
        "  read: {type: csv_reader, settings: {path: odd.csv}}\n"
        "  look: {type: data_explorer, inputs: {table: read}}\n"
    )
    user.execute_all()
    user.select("look")
    summary = user.window.bench.outputs.summary
    assert summary.text().endswith("Duplicate rows   ·   Missing cells")
    assert "Duplicate Row Filter" in summary.toolTip()
