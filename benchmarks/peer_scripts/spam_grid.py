"""spam_tuning.yaml in scikit-learn."""

import sys

import pandas as pd
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

x = pd.read_csv(sys.argv[1])
y = x.pop("type")
x_train, x_test, y_train, y_test = train_test_split(x, y, train_size=4000, random_state=42)
grid = {"svc__C": [0.25, 1, 4, 16, 64, 256], "svc__gamma": [0.0005, 0.002, 0.005, 0.02, 0.08]}
folds = StratifiedKFold(5, shuffle=True, random_state=42)
search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=folds, n_jobs=2)
print(search.fit(x_train, y_train).best_score_, search.score(x_test, y_test))
