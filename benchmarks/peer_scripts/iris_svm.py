"""iris_svm.yaml in scikit-learn."""

import sys

import pandas as pd
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

x = pd.read_csv(sys.argv[1])
y = x.pop("species")
x_train, x_test, y_train, y_test = train_test_split(
    x, y, train_size=0.7, stratify=y, random_state=42
)
model = make_pipeline(MinMaxScaler(), OneVsRestClassifier(SVC(gamma=2))).fit(x_train, y_train)
print(confusion_matrix(y_test, model.predict(x_test)))
