"""SVMs as PMML files."""
