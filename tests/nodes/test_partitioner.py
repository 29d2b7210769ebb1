import json

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from kernelflow_nodes.prepare.java_random import JavaRandom
from tests.support import data, knime_reference, run_node


def test_the_generator_is_javas():
    # From `new java.util.Random(seed)`, for a bound that is a power of two and two that are not.
    draws = {
        (42, 10): [0, 3, 8, 4, 0],
        (-7, 64): [17, 57, 43, 60, 33],
        (1678807467440, 2**30 + 1): [927509399, 639271679, 736118734, 62535369, 609701556],
    }
    for (seed, bound), expected in draws.items():
        generator = JavaRandom(seed)
        assert [generator.next_int(bound) for _ in expected] == expected


def test_the_rows_are_those_that_knime_picked():
    cases = json.loads(knime_reference("partition-vectors.json").read_text())
    cases = [case for case in cases if case["node"] == "Partitioning"]
    assert len(cases) == 9
    for case in cases:
        stored = case["settings"]
        settings = {
            "sampling": case["mode"],
            "fraction": stored.get("fraction") or stored["percentage"] / 100,
            "seed": stored.get("seed", stored.get("random_seed")),
            "column": "class" if case["classes"] else None,
        }
        table = pd.DataFrame({"class": case["classes"] or [0] * case["n"]})
        assert (
            list(run_node("partitioner", settings, table=table).train.index) == case["first_output"]
        )


@given(
    st.lists(st.sampled_from(["a", "b", "c", None]), min_size=1, max_size=60),
    st.floats(0, 1),
    st.sampled_from(["random", "stratified", "linear", "first"]),
)
def test_the_parts_share_out_all_rows_in_order(labels, fraction, sampling):
    table = pd.DataFrame({"class": pd.array(labels, dtype="str")})
    split = run_node("partitioner", {"fraction": fraction, "sampling": sampling}, table=table)
    assert len(split.train) == int(fraction * len(labels))
    assert sorted([*split.train.index, *split.test.index]) == list(range(len(labels)))
    assert split.train.index.is_monotonic_increasing
    assert split.test.index.is_monotonic_increasing


def test_stratified_sampling_keeps_the_shares():
    split = run_node("partitioner", {"sampling": "stratified"}, table=data("iris"))
    assert list(split.train["species"].value_counts()) == [35, 35, 35]


def test_more_rows_than_there_are_is_not_capped_silently():
    split = run_node("partitioner", {"rows": 200}, table=data("iris"))
    assert (len(split.train), len(split.test)) == (150, 0)
    assert "200 rows were asked for" in split.warnings
