import math

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from kernelflow.yaml_text.patching import lost_comments, patch_yaml, same
from kernelflow.yaml_text.reading import YamlError, locate_yaml, read_yaml
from kernelflow.yaml_text.writing import write_inline, write_yaml

texts = st.text(st.characters(exclude_categories=["Cs"]), max_size=8) | st.sampled_from(
    [
        "1e-3",
        "no",
        "true",
        "Null",
        "tRUE",
        "007",
        "~",
        "a: b",
        "# x",
        "${x}",
        ".INF",
        "a\nb\n\n",
        "\xa0a",
    ]
)
keys = texts.filter(lambda key: key != "<<")
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | texts
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3)
)
documents = st.dictionaries(st.sampled_from("abcd") | keys, values, min_size=1, max_size=4)


def shallow(path):
    return len(path) < 3


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e-3", 0.001),
        ("1E5", 100000.0),
        (".5", 0.5),
        ("-3", -3),
        ("10_000", 10000),
        (".inf", math.inf),
        ("-.Inf", -math.inf),
        ("no", "no"),
        ("on", "on"),
        ("True", True),
        ("007", "007"),
        ("1:30", "1:30"),
        ("2024-01-31", "2024-01-31"),
        ("'12'", "12"),
        ("!!str 12", "12"),
        ("~", None),
    ],
)
def test_scalars_read_as_people_mean_them(text, value):
    found = read_yaml(f"key: {text}")["key"]
    assert found == value
    assert isinstance(found, type(value))


@pytest.mark.parametrize("text", ["1e-5", "0.005", "682.478", "3.0", "1.50", ".inf"])
def test_a_number_keeps_its_spelling(text):
    assert write_inline(read_yaml(text)) == text


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a: 1\nb: 2\na: 3", 3, "'a' is repeated; it is on line 1"),
        ("a:\n\tb: 1", 2, "not tabs"),
        ("a: 1\nb: {c: 1\nd: 2\ne: 3", 2, "brackets"),
        ("a: {c: ${x}}", 1, "put a variable in quotes"),
        ('a: "C:\\Users\\me"', 1, "single quotes"),
        ("a: !!python/object/apply:os.getcwd []", 1, "Tags"),
        ("```yaml\na: 1\n```", 1, "backticks"),
        ("a: 1\nb:\xa02\nc: 3", 2, "no-break space"),
        ("a:\n\xa0\xa0b: 2", 2, "no-break space"),
        ("a: *nothing", 1, "has no '&nothing'"),
        ("a: &self [*self]", 1, "has no '&self'"),
        ("a: 1\n---\nb: 2", 3, "second document"),
        ("a: 1\nb: \x00", 2, "control character"),
        ("a: " + "[" * 200 + "]" * 200, 1, "nested"),
    ],
)
def test_broken_yaml_is_explained_with_its_line(text, line, words):
    with pytest.raises(YamlError, match=words) as caught:
        read_yaml(text)
    assert caught.value.line == line


@pytest.mark.parametrize("merged", ["*x", "[*x, *y]"])
def test_aliases_and_merges_mean_what_they_do_elsewhere(merged):
    text = f"a: &x {{p: 1, q: 1}}\nc: &y {{p: 3, r: 3}}\nb: {{<<: {merged}, q: 2}}\nd: *y"
    assert read_yaml(text) == yaml.safe_load(text)


@given(documents)
def test_what_is_written_reads_back_here_and_elsewhere(document):
    text = write_yaml(document, shallow)
    assert read_yaml(text) == document
    assert yaml.safe_load(text) == document


@given(documents, documents)
def test_a_patch_always_holds_what_was_wanted(before, after):
    text = write_yaml(before, shallow)
    wanted = read_yaml(write_yaml(after, shallow))
    assert same(read_yaml(patch_yaml(text, locate_yaml(text), wanted, shallow)), wanted)


@given(st.text("ab:-[]{},'\"#&*!|> \n1", max_size=25))
def test_any_text_is_read_or_refused_with_a_line(text):
    try:
        line = locate_yaml(text).line
    except YamlError as error:
        line = error.line
    assert 1 <= line <= text.count("\n") + 2


def test_a_hash_inside_text_is_no_comment():
    assert lost_comments("a: '# not'  # real\n# also\nb: x#y\n", "b: 1\n") == ["# real", "# also"]
