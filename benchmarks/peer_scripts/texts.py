"""text.yaml with scikit-learn, at its defaults."""

import sys

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

folder, ngram = sys.argv[1], int(sys.argv[2])
train, test = (pd.read_csv(f"{folder}/{name}.csv") for name in ("train", "test"))
model = make_pipeline(TfidfVectorizer(ngram_range=(1, ngram)), LinearSVC())
model.fit(train["text"], train["label"])
test["prediction"] = model.predict(test["text"])
test[["label", "prediction"]].to_csv(f"{folder}/theirs.csv", index=False)
