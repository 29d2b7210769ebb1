"""Linear and logistic regression, naive Bayes, and the baseline to beat."""
