"""Small workflows, written as Python values, for the tests of chains."""

import json

import numpy as np
import pandas as pd

from tests.support import data, load_yaml

PENGUINS = data("penguins").iloc[::3].reset_index(drop=True)
PREPARATION = {
    "fill": (
        "missing_value",
        "read",
        {"numbers": "median", "text": "most_frequent", "exclude": ["species"]},
    ),
    "encode": ("one_to_many", "fill", {"columns": ["island", "sex"], "remove_originals": True}),
    "scale": ("normalizer", "encode"),
}
SVM = {"svm": ("svm_learner", "scale", {"target": "species"})}


def entry(type_name, inputs=None, settings=None):
    """A single link goes to the input `table`."""
    inputs = {"table": inputs} if isinstance(inputs, str) else inputs
    return {"type": type_name, "inputs": inputs or {}, "settings": settings or {}}


def study(folder, nodes, **tables):
    """A workflow with these nodes, each `(type, inputs, settings)`, and a reader for each table."""
    options = {name: tables.pop(name) for name in ["variables"] if name in tables}
    readers = {}
    for name, frame in tables.items():
        frame.to_parquet(folder / f"{name}.parquet", index=False)
        readers[name] = ("parquet_reader", None, {"path": f"{name}.parquet"})
    written = {
        name: own if isinstance(own, dict) else entry(*own)
        for name, own in (readers | nodes).items()
    }
    return load_yaml(folder, json.dumps({"format": 1, **options, "nodes": written}, indent=1))


def ran(folder, nodes, **tables):
    run = study(folder, nodes, **tables).run()
    assert run.ok, run
    return run


def frame_of(run, name, port="table"):
    return run[name].outputs[port].to_pandas()


def warnings_of(run, name):
    return " ".join(run[name].warnings)


def predicting(learner="svm", rows="new", **settings):
    return {
        "whole": ("pipeline", {"model": learner}),
        "predict": ("predictor", {"model": "whole", "table": rows}, settings),
    }


def blobs(count=90, seed=0, apart=1.5):
    """Two classes that overlap, on two scales, and a number that depends on both."""
    random = np.random.default_rng(seed)
    second = random.permutation(count) % 2
    x, z = random.normal(apart * second), 100 * random.normal(apart * second / 2)
    price = 500 + 80 * x + z / 2 + random.normal(0, 10, count)
    return pd.DataFrame({"x": x, "z": z, "price": price, "y": np.array(["no", "yes"])[second]})
