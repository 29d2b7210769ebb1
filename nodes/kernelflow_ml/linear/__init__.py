"""Linear and logistic regression, a block of rows at a time, with standard errors."""
