"""One row through a saved pipeline of three steps and an SVM, beside scikit-learn's Pipeline.

python benchmarks/serving.py
"""

import statistics
import time
from pathlib import Path

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder
from sklearn.svm import SVC

import kernelflow

WORKFLOWS = Path(__file__).parents[1] / "workflows"
TEXTS = ["island", "sex"]

penguins = pd.read_csv(WORKFLOWS / "data" / "penguins.csv")
rows = penguins.drop(columns="species")
# With the others this weak, the SVM is the model that Test & Score gives.
weak = {"logistic.regularization": 1e9, "neighbours.neighbours": 300}
run = kernelflow.load(WORKFLOWS / "penguins.yaml").run(weak, only=["compare"])
assert run["compare"].metrics["best"] == "svm"
ours = kernelflow.load_model(run["compare"].outputs["model"])
encoding = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
columns = make_column_transformer((encoding, TEXTS), remainder=SimpleImputer(strategy="median"))
theirs = make_pipeline(columns, MinMaxScaler(), SVC()).fit(rows, penguins["species"])

print("| row | ms (ours / scikit-learn's) |\n|---|---|")
for name, place in {"complete": 0, "with five missing cells": 3}.items():
    row, times = rows.iloc[[place]], ([], [])
    for _ in range(500):
        for model, own in zip((ours, theirs), times, strict=True):
            started = time.perf_counter()
            model.predict(row)
            own.append(1000 * (time.perf_counter() - started))
    print(f"| {name} | {' / '.join(f'{statistics.median(own):.1f}' for own in times)} |")
