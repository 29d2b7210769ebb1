"""A learner that chooses its own target says which."""

from tests.modelling.studies import blobs, study
from tests.support import command


def test_the_node_the_terminal_and_the_report_name_the_target_that_was_chosen(tmp_path):
    nodes = {
        "guessed": ("svm_learner", "read"),
        "numeric": ("svr_learner", "read"),
        "told": ("svm_learner", "read", {"target": "y"}),
    }
    run = study(tmp_path, nodes, read=blobs(20).assign(city=["Oslo", "Rome"] * 10)).run()
    assert [run[name].metrics.get("target") for name in nodes] == ["city", "price", None]
    assert "guessed: Learnt 'city'" in command("run", tmp_path / "w.yaml").output
    command("report", tmp_path / "w.yaml", "-o", tmp_path / "r.html")
    assert "Learnt &#39;city&#39;" in (tmp_path / "r.html").read_text(encoding="utf-8")
