"""What must hold for every learner, whatever its settings. Each seed draws other settings."""

import numpy as np
import pandas as pd
import pytest

from kernelflow.model_file import read_model, write_model
from tests.nodes.learning import KERNELS, LEARNERS, mixed_rows
from tests.support import run_node

# A precomputed matrix has a column for each row, and an indefinite kernel many local optima.
KERNELS = [one for one in KERNELS if one["type"] not in ("precomputed", "hypertangent")]
NEW = mixed_rows(15, seed=1000)


def drawn(seed, learner, own):
    """Overlapping rows with ties and weights, and settings for them."""
    random = np.random.default_rng(seed)

    def any_of(*choices):
        return choices[random.integers(len(choices))]

    rows = mixed_rows(36, seed).round(any_of(1, 6))
    rows["class"] = rows["class"].mask(np.arange(36) % 5 == 0, any_of("maybe", "no"))
    rows["w"] = random.integers(0, 4, 36)
    settings = own | {"kernel": KERNELS[seed % len(KERNELS)], "features": ["a", "b"]}
    penalty = {"overlap_penalty": any_of(0.001, 0.3, 10)}
    if learner == "svm_learner":
        settings.pop("overlap_penalty")
        settings |= penalty | {
            "multiclass": any_of("one_vs_one", "one_vs_rest"),
            "class_weights": any_of(None, "balanced"),
            "probabilities": any_of(False, True),
        }
    elif learner == "svr_learner":
        settings |= penalty | any_of({"epsilon": 2}, {"nu": 0.5}, {"nu": 0.13})
    elif learner == "one_class_svm":
        settings["nu"] = any_of(0.001, 0.25, 0.5, 1)
    if learner in WEIGHING:
        settings["tolerance"] = 1e-8
    return rows, settings


def answers(model):
    wanted = {name: getattr(model.spec, f"has_{name}") for name in SCORES}
    return run_node("predictor", wanted, model=model, table=NEW).table.drop(columns=NEW.columns)


def assert_alike(model, other, names=None):
    """`names` has the first model's names for the other's classes."""
    own, others = answers(model), answers(other)
    for old, new in (names or {}).items():
        others.columns = others.columns.str.replace(f"={old})", f"={new})")
    others = others.replace(names or {})
    if "Prediction (Cluster)" in own:  # Clusters are numbered in the order of the rows.
        own, others = (pd.DataFrame(one.iloc[:, 0].factorize()[0]) for one in (own, others))
    pd.testing.assert_frame_equal(own, others, check_like=True, rtol=1e-4, atol=1e-5)


def fitted(learner, settings, rows):
    return run_node(learner, settings, table=rows.reset_index(drop=True)).model


SCORES = ("decision_values", "probabilities")
WEIGHING = {name: own for name, own in LEARNERS if "svm" in name or "svr" in name}


def cases(learners, count):
    """So many seeds for each learner, which between them take every kernel."""
    found = [(n * count + k, *one) for n, one in enumerate(learners) for k in range(count)]
    ids = [f"{learner}-{seed}" for seed, learner, _ in found]
    return pytest.mark.parametrize(("seed", "learner", "own"), found, ids=ids)


@cases(WEIGHING.items(), len(KERNELS) // 3 + 1)
def test_a_weight_is_a_repeat(seed, learner, own):
    rows, settings = drawn(seed, learner, own)
    weighted = fitted(learner, settings | {"weight_column": "w"}, rows)
    assert_alike(weighted, fitted(learner, settings, rows.loc[rows.index.repeat(rows.w)]))


@cases(LEARNERS, 2)
def test_order_and_names_do_not_matter_nor_does_saving(tmp_path, seed, learner, own):
    rows, settings = drawn(seed, learner, own)
    learnt = run_node(learner, settings, table=rows)
    model = learnt.model
    write_model(model, tmp_path / "a")
    assert answers(read_model(tmp_path / "a")).equals(answers(model))
    if (learner, settings["kernel"]["type"]) == ("kernel_pca", "fisher_mixture"):
        assert "is arbitrary" in learnt.warnings  # Its features are white.
        return
    names = {"z": "maybe", "y": "no", "x": "yes"}
    other = rows.replace({"class": {new: old for old, new in names.items()}}).iloc[:, ::-1]
    if learner != "perceptron_learner":  # It goes through the rows in their order.
        other = other.sample(frac=1, random_state=seed)
    if learner == "kernel_nearest_neighbours":  # A tie in the votes goes to the earlier class.
        other, names = other.assign(**{"class": rows["class"]}), {}
    assert_alike(model, fitted(learner, settings | {"features": ["b", "a"]}, other), names)
