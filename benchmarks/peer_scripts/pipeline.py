"""pipeline.yaml in plain pandas."""

import sys

import pandas as pd

folder = sys.argv[1]
rows = pd.read_csv(f"{folder}/rows.csv")
rows = (rows - rows.min()) / (rows.max() - rows.min())
train = rows.sample(frac=0.7, random_state=42).sort_index()
train.to_csv(f"{folder}/train.csv", index=False)
rows.drop(train.index).to_csv(f"{folder}/test.csv", index=False)
